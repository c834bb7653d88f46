"""Video files, through FFmpeg."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import RecordingError
from camfrn_ros.imaging.limits import check_size
from camfrn_ros.recordings.recording import DEFAULT_RATE, NANOSECONDS, Frame, Recording

TICKS = 90_000  # a second, in a written video
QUALITY = {"crf": "18", "preset": "veryfast"}
BT601 = 6  # FFmpeg's id of the matrix that it converts RGB with


def file_url(path: Path) -> str:
    """FFmpeg would take the part of a bare name before a colon for a protocol."""
    return f"file:{path}"


class Video(Recording):
    kind = "video"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with self.open() as container:
            if not container.streams.video:
                raise RecordingError(f"{path} has no video stream")
            stream = container.streams.video[0]
            self.count = stream.frames or None
            self.rate = float(stream.average_rate or stream.guessed_rate or DEFAULT_RATE)
            check_size(stream.codec_context.height, stream.codec_context.width)

    def open(self) -> av.container.InputContainer:
        try:
            return av.open(file_url(self.path))
        except av.FFmpegError as error:
            raise RecordingError(
                f"{self.path} is not a readable video, image or bag ({error.strerror}); "
                "if it is a video, its recording may have been cut off"
            ) from error

    def frames(self) -> Iterator[Frame]:
        with self.open() as container:
            for number, picture in enumerate(self.decode(container)):
                seconds = number / self.rate if picture.time is None else picture.time
                # Phones store portrait video sideways, with a note of the turn.
                rgb = np.rot90(picture.to_ndarray(format="rgb24"), round(picture.rotation / 90))
                yield Frame(
                    f"{number:06d}", round(seconds * NANOSECONDS), np.ascontiguousarray(rgb)
                )

    def decode(self, container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
        stream = container.streams.video[0]
        try:
            for number, packet in enumerate(container.demux(stream)):
                try:
                    yield from stream.decode(packet)
                except av.FFmpegError as error:
                    self.skip(f"{self.path}, packet {number}: {error.strerror}")
        except av.FFmpegError as error:
            self.skip(f"the rest of {self.path}: {error.strerror}")


class VideoWriter:
    """Writes H.264 that browsers play, at the first frame's size and each frame's own time."""

    def __init__(self, path: Path, rate: float) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.container = av.open(file_url(path), "w")
        self.stream: Any = self.container.add_stream(
            "libx264", Fraction(rate).limit_denominator(1001), QUALITY
        )
        self.stream.codec_context.pix_fmt = "yuv420p"
        # Unmarked, a large video would be played with BT.709's colours.
        self.stream.codec_context.colorspace = BT601
        self.stream.codec_context.time_base = Fraction(1, TICKS)
        self.start: int | None = None
        self.tick = -1

    def write(self, rgb: Bytes, time: int) -> None:
        # H.264's shared colour samples need even sides.
        rgb = cv2.copyMakeBorder(
            rgb, 0, rgb.shape[0] % 2, 0, rgb.shape[1] % 2, cv2.BORDER_REPLICATE
        )
        if self.start is None:
            self.start = time
            codec = self.stream.codec_context
            codec.height, codec.width = rgb.shape[:2]
        self.tick = max(self.tick + 1, round((time - self.start) * TICKS / NANOSECONDS))
        picture = av.VideoFrame.from_ndarray(np.asarray(rgb, np.uint8), format="rgb24")
        picture.pts, picture.time_base = self.tick, Fraction(1, TICKS)
        self.container.mux(self.stream.encode(picture))

    def close(self) -> None:
        if self.start is not None:
            self.container.mux(self.stream.encode())
        self.container.close()
