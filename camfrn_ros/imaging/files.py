"""Image files as RGB arrays."""

import re
from pathlib import Path

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import FrameError

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"})


def natural_key(path: Path) -> list[int | str]:
    """Sorts frame2 before frame10."""
    parts = re.split(r"([0-9]+)", str(path))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def list_images(folder: Path, pattern: str = "*") -> list[Path]:
    """The image files in a folder, in natural order. Hidden and other files are passed over."""
    paths = (path for path in folder.glob(pattern) if path.suffix.lower() in IMAGE_SUFFIXES)
    return sorted((p for p in paths if p.is_file() and not p.name.startswith(".")), key=natural_key)


def read_rgb(path: Path) -> Bytes:
    bgr = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    if bgr is None:
        raise FrameError(f"{path} is not a readable image")
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)


def write_png(path: Path, pixels: Bytes) -> None:
    """Write an RGB frame or a one-channel map, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    stored = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    path.write_bytes(cv2.imencode(".png", stored)[1].tobytes())
