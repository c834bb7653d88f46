"""Pictures in each camera encoding, made with NumPy so that OpenCV's names are checked too."""

import io
from types import SimpleNamespace

import numpy as np
import PIL.Image

COLOURS = [(220, 30, 40), (30, 200, 50), (40, 50, 210), (128, 128, 128)]
BAYER = [f"bayer_{order}{bits}" for order in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)]
PLAIN = [f"{order}{bits}" for order in ("rgb", "bgr", "rgba", "bgra") for bits in (8, 16)]
YUV = ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"]
COLOUR_ENCODINGS = [*PLAIN, "8UC3", *BAYER, *YUV]
COMPRESSED_FORMATS = [
    "jpeg",
    "png",
    "rgb8; jpeg compressed bgr8",
    "bgr8; png compressed bgr8",
    "bayer_rggb8; jpeg compressed ",
]


def bars(height=48, width=64):
    """Red, green, blue and grey, side by side."""
    return np.array(COLOURS, np.uint8)[np.arange(width) * 4 // width][None].repeat(height, 0)


def bar_colours(rgb):
    return rgb[len(rgb) // 2, (np.arange(4) * 2 + 1) * rgb.shape[1] // 8].astype(int)


def yuv(rgb, encoding):
    """BT.601 with limited range."""
    matrix = [[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]]
    y, u, v = np.moveaxis(np.uint8(rgb / 255 @ np.transpose(matrix) + (16.5, 128.5, 128.5)), 2, 0)
    if encoding.startswith("nv"):
        chroma = np.stack([u[::2, ::2], v[::2, ::2]][:: 1 if encoding == "nv12" else -1], 2)
        return np.vstack([y, chroma.reshape(len(y) // 2, -1)])
    chroma = np.stack([u[:, ::2], v[:, ::2]], 2).reshape(y.shape)
    return np.stack([chroma, y] if encoding in ("yuv422", "uyvy") else [y, chroma], 2)


def samples(rgb, encoding):
    if encoding in YUV:
        return yuv(rgb, encoding)
    family = "bgr" if encoding == "8UC3" else encoding.rstrip("168")
    if family == "mono":
        stored = rgb[..., 1]
    elif family.startswith("bayer"):
        rows, columns = np.indices(rgb.shape[:2])
        channels = np.array(["rgb".index(letter) for letter in family[-4:]]).reshape(2, 2)
        stored = rgb[rows, columns, channels[rows % 2, columns % 2]]
    else:
        rgba = np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])
        stored = rgba[..., ["rgba".index(letter) for letter in family]]
    return stored.astype(np.uint16) * 257 if encoding.endswith("16") else stored


def raw(rgb, encoding="rgb8", *, padding=0, big_endian=False, stored=None):
    """An Image's fields."""
    stored = samples(rgb, encoding) if stored is None else stored
    ordered = np.ascontiguousarray(stored, stored.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(ordered.reshape(len(ordered), -1).view(np.uint8), ((0, 0), (0, padding)))
    return SimpleNamespace(
        height=rgb.shape[0],
        width=rgb.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.tobytes(),
    )


def compressed(rgb, description="jpeg"):
    """A CompressedImage's fields."""
    pixels = samples(rgb, description.split(";")[0]) if "bayer" in description else rgb
    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, "PNG" if "png" in description else "JPEG", quality=98)
    return SimpleNamespace(format=description, data=file.getvalue())


def altered(message, **fields):
    return SimpleNamespace(**vars(message) | fields)
