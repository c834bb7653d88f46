"""Image files as RGB arrays."""

import io
import re
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from camfrn_ros.arrays import Bytes
from camfrn_ros.atomic import replacing
from camfrn_ros.errors import FrameError
from camfrn_ros.imaging.encodings import Decoder, check_file

IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
)


def natural_key(path: Path) -> list[int | str]:
    """Sorts frame2 before frame10."""
    parts = re.split(r"([0-9]+)", str(path))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def list_images(folder: Path, pattern: str = "*") -> list[Path]:
    """The image files in a folder, in natural order. Hidden and other files are passed over."""
    paths = (path for path in folder.glob(pattern) if path.suffix.lower() in IMAGE_SUFFIXES)
    return sorted((p for p in paths if p.is_file() and not p.name.startswith(".")), key=natural_key)


def read_rgb(path: Path, decoder: Decoder | None = None) -> Bytes:
    """Read a file upright. Files from one camera should share a `decoder`."""
    try:
        return (decoder or Decoder()).decode_compressed(path.read_bytes(), upright=True)
    except (FrameError, OSError) as error:
        raise FrameError(f"{path}: {error}") from error


def read_label_image(path: Path) -> Bytes:
    """The values as stored: for a palette image, its indices."""
    try:
        check_file(data := path.read_bytes())
        with PIL.Image.open(io.BytesIO(data)) as image:
            return np.asarray(image)
    except (FrameError, OSError) as error:
        raise FrameError(f"{path}: {error}") from error


def is_grey(stored: Bytes) -> bool:
    if stored.ndim == 2 or stored.shape[2] == 2:
        return True
    return bool((stored[..., 1:3] == stored[..., :1]).all())


def ids_of(stored: Bytes) -> Bytes:
    """A label map's class ids. 255 is void, as is anything larger."""
    if not is_grey(stored):
        raise FrameError("it is in colour, but a label's pixels must be class ids")
    return np.minimum(stored if stored.ndim == 2 else stored[..., 0], np.uint8(255)).astype("u1")


def read_ids(path: Path) -> Bytes:
    return ids_of(read_label_image(path))


def write_png(path: Path, pixels: Bytes) -> None:
    """Write an RGB frame or a one-channel map, making its folder if need be."""
    stored = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    with replacing(path) as scratch:
        scratch.write_bytes(cv2.imencode(".png", stored)[1].data)
