"""Reads ROS 1 and ROS 2 bags, with no ROS installed."""

from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore

from camfrn_ros.errors import FrameError, RecordingError
from camfrn_ros.imaging.encodings import Decoder
from camfrn_ros.imaging.files import natural_key
from camfrn_ros.recordings.recording import BAG_SUFFIXES, Frame, Recording, stamp_of
from camfrn_ros.topics import camera_info_topic

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
# For bags that do not define their types, as Humble's do not.
TYPES = get_typestore(Stores.ROS2_HUMBLE)


def open_reader(path: Path) -> AnyReader:
    try:
        reader = AnyReader([path], default_typestore=TYPES)
        reader.open()
    except Exception as error:  # Each storage and compression library has errors of its own.
        repair = BAG_SUFFIXES.get(path.suffix)
        advice = f"; if its recording was cut off, `{repair}` may mend it" if repair else ""
        raise RecordingError(f"{path} is not a readable bag ({error}){advice}") from error
    return reader


class Bag(Recording):
    kind = "bag"
    topic: str

    def __init__(self, path: Path, topic: str | None, others: Collection[str | None] = ()) -> None:
        super().__init__(path)
        is_loose = path.is_dir() and not (path / "metadata.yaml").exists()
        loose = (file for file in path.glob("*") if file.suffix in BAG_SUFFIXES)
        self.parts: list[Path] = []
        self.faults: list[str] = []
        counts: dict[str, int] = {}
        for part in sorted(loose, key=natural_key) if is_loose else [path]:
            try:
                with closing(open_reader(part)) as reader:
                    for each in reader.connections:
                        if each.msgtype in (IMAGE, COMPRESSED_IMAGE) and each.msgcount:
                            counts[each.topic] = counts.get(each.topic, 0) + each.msgcount
                self.parts.append(part)
            except RecordingError as error:
                self.faults.append(str(error))
        if not self.parts:
            raise RecordingError("\n".join(self.faults))
        self.topic = self.choose(list(counts), topic, others)
        self.count = counts[self.topic]

    def choose(self, cameras: list[str], topic: str | None, others: Collection[str | None]) -> str:
        if not cameras:
            raise RecordingError(f"{self.path} has no Image or CompressedImage messages")
        if topic:
            matches = [name for name in cameras if name.lstrip("/") == topic.lstrip("/")]
        else:
            taken = {name.lstrip("/") for name in others if name}
            matches = [name for name in cameras if name.lstrip("/") not in taken]
        if len(matches) != 1:
            fault = f"no images on {topic}" if topic else "no single camera, so give --topic"
            raise RecordingError(f"{self.path} has {fault}; images are on {', '.join(cameras)}")
        return matches[0]

    def frames(self) -> Iterator[Frame]:
        decoder, info, number = Decoder(), None, -1
        for reader, connection, time, data in self.messages():
            number += connection.topic == self.topic
            try:
                message: Any = reader.deserialize(data, connection.msgtype)
                if connection.topic != self.topic:
                    info = message
                    continue
                rgb = decoder.decode(message)
            except (FrameError, AnyReaderError) as error:
                self.skip(f"message {number} of {connection.topic}: {error}")
                continue
            header = message.header
            yield Frame(f"{number:06d}", time, rgb, stamp_of(message), header.frame_id, info)
        for fault in self.faults:
            self.skip(f"a file: {fault}")

    def messages(self) -> Iterator[tuple[AnyReader, Connection, int, bytes]]:
        """The camera's images and calibrations."""
        info_topic = camera_info_topic(self.topic)
        wanted = {(self.topic, IMAGE), (self.topic, COMPRESSED_IMAGE), (info_topic, CAMERA_INFO)}
        for part in self.parts:
            with closing(open_reader(part)) as reader:
                chosen = [c for c in reader.connections if (c.topic, c.msgtype) in wanted]
                try:
                    for message in reader.messages(chosen) if chosen else ():
                        yield reader, *message
                except Exception as error:
                    self.skip(f"the rest of {part}, which is damaged: {error}")
