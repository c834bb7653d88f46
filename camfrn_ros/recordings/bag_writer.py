"""Writes the node's topics to a ROS 2 bag, with no ROS installed."""

from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import Writer

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import RecordingError
from camfrn_ros.recordings.bag import CAMERA_INFO, IMAGE, TYPES
from camfrn_ros.recordings.recording import NANOSECONDS, Frame
from camfrn_ros.topics import image_fields

# The last version whose metadata Humble parses. SQLite is the one storage that it has by default.
VERSION: Final = 8
MESSAGES: Any = TYPES.types


def header_of(frame: Frame) -> Any:
    stamp = MESSAGES["builtin_interfaces/msg/Time"](*divmod(frame.stamp, NANOSECONDS))
    return MESSAGES["std_msgs/msg/Header"](stamp, frame.frame_id)


class BagWriter:
    """Each message gets the header and the time of the frame that it belongs to."""

    def __init__(self, path: Path) -> None:
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
        if path.exists():
            raise RecordingError(f"{path} exists, and a bag is only written to a new folder")
        self.writer = Writer(path, version=VERSION)
        self.writer.open()
        self.connections: dict[str, Connection] = {}

    def write(self, topic: str, frame: Frame, kind: str, **fields: Any) -> None:
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, kind, typestore=TYPES)
        data = TYPES.serialize_cdr(MESSAGES[kind](**fields), kind)
        self.writer.write(self.connections[topic], frame.time, data)

    def write_image(self, topic: str, frame: Frame, pixels: Bytes) -> None:
        fields = image_fields(pixels) | {"data": pixels.reshape(-1)}
        self.write(topic, frame, IMAGE, header=header_of(frame), **fields)

    def write_info(self, topic: str, frame: Frame) -> None:
        # ROS 1 names the matrices in capitals.
        fields = {name.lower(): value for name, value in vars(frame.info).items()}
        self.write(topic, frame, CAMERA_INFO, **fields | {"header": header_of(frame)})

    def close(self) -> None:
        self.writer.close()
