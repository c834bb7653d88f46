"""An image file, or a folder of them."""

from collections.abc import Iterator
from pathlib import Path

from camfrn_ros.errors import FrameError, RecordingError
from camfrn_ros.imaging.encodings import Decoder
from camfrn_ros.imaging.files import IMAGE_SUFFIXES, list_images, read_rgb
from camfrn_ros.recordings.recording import DEFAULT_RATE, NANOSECONDS, Frame, Recording


class Images(Recording):
    kind = "images"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.files = list_images(path) if path.is_dir() else [path]
        if not self.files:
            raise RecordingError(f"{path} holds no images ({', '.join(sorted(IMAGE_SUFFIXES))})")
        self.count = len(self.files)

    def frames(self) -> Iterator[Frame]:
        decoder = Decoder()
        for number, path in enumerate(self.files):
            try:
                rgb = read_rgb(path, decoder)
            except FrameError as error:
                self.skip(str(error))
            else:
                yield Frame(path.stem, number * NANOSECONDS // DEFAULT_RATE, rgb)
