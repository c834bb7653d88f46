"""ROS 1 and ROS 2 bags, with no ROS installed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import FrameError, RecordingError
from camfrn_ros.imaging.encodings import Decoder
from camfrn_ros.recordings.recording import NANOSECONDS, Frame, Recording
from camfrn_ros.topics import image_fields

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
# For bags that do not define their types, as Humble's do not.
TYPES = get_typestore(Stores.ROS2_HUMBLE)


class Bag(Recording):
    kind = "bag"

    def __init__(self, path: Path, topic: str | None) -> None:
        super().__init__(path)
        if path.is_dir() and not (path / "metadata.yaml").exists():
            raise RecordingError(
                f"{path} has no metadata.yaml, as when recording is cut off: "
                "run `ros2 bag reindex` on it, or name one of its files"
            )
        with self.open() as reader:
            counts = {
                name: info.msgcount
                for name, info in reader.topics.items()
                if info.msgtype in (IMAGE, COMPRESSED_IMAGE) and info.msgcount
            }
        self.topic = self.choose(list(counts), topic)
        self.count = counts[self.topic]

    def choose(self, cameras: list[str], topic: str | None) -> str:
        if not cameras:
            raise RecordingError(f"{self.path} has no Image or CompressedImage messages")
        matches = [name for name in cameras if not topic or name.lstrip("/") == topic.lstrip("/")]
        if len(matches) != 1:
            fault = f"no images on {topic}" if topic else "several image topics"
            raise RecordingError(
                f"{self.path} has {fault}; give --topic one of {', '.join(cameras)}"
            )
        return matches[0]

    @contextmanager
    def open(self) -> Iterator[AnyReader]:
        try:
            reader = AnyReader([self.path], default_typestore=TYPES)
            reader.open()
        except Exception as error:  # Each storage and compression library has errors of its own.
            raise RecordingError(
                f"{self.path} is not a readable bag, or was cut off: {error}"
            ) from error
        try:
            yield reader
        finally:
            reader.close()

    def __iter__(self) -> Iterator[Frame]:
        decoder = Decoder()
        with self.open() as reader:
            for number, (connection, time, data) in enumerate(self.messages(reader)):
                try:
                    message: Any = reader.deserialize(data, connection.msgtype)
                    rgb = decoder.decode(message)
                except (FrameError, AnyReaderError) as error:
                    self.skip(f"message {number} of {self.topic}: {error}")
                    continue
                stamp = message.header.stamp.sec * NANOSECONDS + message.header.stamp.nanosec
                yield Frame(f"{number:06d}", time, rgb, stamp, message.header.frame_id)

    def messages(self, reader: AnyReader) -> Iterator[tuple[Connection, int, bytes]]:
        try:
            yield from reader.messages(
                [each for each in reader.connections if each.topic == self.topic]
            )
        except Exception as error:
            self.skip(f"the rest of {self.path}, which is damaged: {error}")


class BagWriter:
    """Writes images to a ROS 2 bag in SQLite, the one storage that Humble has by default."""

    def __init__(self, path: Path) -> None:
        self.writer = Writer(path, version=8)
        self.writer.open()
        self.connections: dict[str, Connection] = {}

    def write(self, topic: str, frame: Frame, pixels: Bytes) -> None:
        """Store `pixels` with the header and time of `frame`."""
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, IMAGE, typestore=TYPES)
        types: Any = TYPES.types
        stamp = types["builtin_interfaces/msg/Time"](*divmod(frame.stamp, NANOSECONDS))
        header = types["std_msgs/msg/Header"](stamp, frame.frame_id)
        message = types[IMAGE](header=header, data=pixels.reshape(-1), **image_fields(pixels))
        self.writer.write(self.connections[topic], frame.time, TYPES.serialize_cdr(message, IMAGE))

    def close(self) -> None:
        self.writer.close()
