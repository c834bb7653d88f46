"""What every recording gives."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import cv2

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import RecordingError

log = logging.getLogger(__name__)
NANOSECONDS = 10**9
# Frames a second, for recordings that do not say.
DEFAULT_RATE = 30
# A bag's files, each with what mends one whose recording was cut off before its index was written.
BAG_SUFFIXES = {".mcap": "mcap recover", ".db3": "sqlite3 .recover", ".bag": "rosbag reindex"}


def stamp_of(message: Any) -> int:
    """In nanoseconds."""
    return int(message.header.stamp.sec * NANOSECONDS + message.header.stamp.nanosec)


class Frame(NamedTuple):
    name: str  # an image's stem, or the frame's number
    time: int  # nanoseconds, on the recording's own clock
    rgb: Bytes
    stamp: int = 0  # a message's header, in nanoseconds
    frame_id: str = "camera"
    info: Any = None  # a bag's latest CameraInfo

    def resized(self, size: tuple[int, int]) -> "Frame":
        """`size` is width and height."""
        # Averaging areas is slow, and needless until pixels would be skipped.
        method = cv2.INTER_AREA if self.rgb.shape[1] > 2 * size[0] else cv2.INTER_LINEAR
        return self._replace(rgb=cv2.resize(self.rgb, size, interpolation=method))


class Recording(ABC):
    """Streams frames from the start each time that it is iterated."""

    kind: Literal["images", "video", "bag"]
    rate: float = DEFAULT_RATE
    count: int | None = None
    topic: str | None = None

    def __init__(self, path: Path) -> None:
        self.path = path
        self.skipped = 0

    @abstractmethod
    def frames(self) -> Iterator[Frame]: ...

    def __iter__(self) -> Iterator[Frame]:
        self.skipped, frames = 0, self.frames()
        if (first := next(frames, None)) is None:
            raise RecordingError(f"no frame of {self.path} could be read")
        yield first
        yield from frames

    def skip(self, cause: str) -> None:
        """Name and count a broken frame."""
        self.skipped += 1
        log.warning("skipped %s", cause)
