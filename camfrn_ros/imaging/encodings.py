"""The pixels of sensor_msgs' Image and CompressedImage, as RGB arrays."""

import io
import re
from typing import Any, NamedTuple

import cv2
import numpy as np
import PIL.Image

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import FrameError
from camfrn_ros.imaging.limits import MAX_PIXELS, check_size


class Encoding(NamedTuple):
    channels: int
    sample_bytes: int
    to_rgb: int | None
    # Sides must be multiples of these, where pixels share their colour samples.
    block: tuple[int, int] = (1, 1)
    # The rows stored for each two rows of the picture.
    rows_per_two: int = 2


# The encodings that come in 8 and 16 bits. OpenCV names a Bayer pattern by its second row.
FAMILIES = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
ENCODINGS = {
    f"{family}{8 * size}": Encoding(channels, size, to_rgb)
    for family, (channels, to_rgb) in FAMILIES.items()
    for size in (1, 2)
} | {
    "uyvy": Encoding(2, 1, cv2.COLOR_YUV2RGB_UYVY, (1, 2)),
    "yuyv": Encoding(2, 1, cv2.COLOR_YUV2RGB_YUY2, (1, 2)),
    "nv12": Encoding(1, 1, cv2.COLOR_YUV2RGB_NV12, (2, 2), 3),
    "nv21": Encoding(1, 1, cv2.COLOR_YUV2RGB_NV21, (2, 2), 3),
}
# OpenCV's type names carry no colour order; whoever uses them has OpenCV's.
ALIASES = {
    "yuv422": "uyvy",
    "yuv422_yuy2": "yuyv",
    "8UC1": "mono8",
    "8UC3": "bgr8",
    "8UC4": "bgra8",
}
FILE_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
JPEG_END = b"\xff\xd9"
SENSOR_DEPTHS = (10, 12, 14, 16)


class Decoder:
    """Decodes one camera's frames.

    A 16-bit message does not say how many of its bits the sensor fills. Unless `bit_depth` does,
    the decoder takes the smallest usual depth that holds every value it has seen so far, so
    brightness does not pump from frame to frame.
    """

    def __init__(self, bit_depth: int = 0) -> None:
        self.bit_depth = bit_depth
        self.brightest = 0

    def decode(self, message: Any) -> Bytes:
        """Take an Image or a CompressedImage, from rclpy or from a bag."""
        if hasattr(message, "format"):
            return self.decode_compressed(message.data, message.format)
        return self.decode_raw(message)

    def decode_raw(self, image: Any) -> Bytes:
        name, height, width, step = image.encoding, image.height, image.width, image.step
        encoding = ENCODINGS.get(ALIASES.get(name, name))
        if encoding is None:
            depth = " (it looks like a depth image)" if name in ("32FC1", "16UC1") else ""
            raise FrameError(
                f"the encoding {name[:40]!r} is not one of a colour or grey camera{depth}"
            )
        check_size(height, width)
        if height % encoding.block[0] or width % encoding.block[1]:
            raise FrameError(f"{name} needs even sides, but the frame is {width}x{height}")
        size = encoding.sample_bytes
        rows, pixel = height * encoding.rows_per_two // 2, encoding.channels * size
        if step < width * pixel:
            raise FrameError(
                f"step is {step}, but a row of {width} {name} pixels takes {width * pixel} bytes"
            )
        if len(image.data) < (needed := step * (rows - 1) + width * pixel):
            raise FrameError(
                f"data has {len(image.data)} bytes, but {width}x{height} {name} needs {needed}"
            )
        dtype = np.dtype(f"{'>' if image.is_bigendian else '<'}u{size}")
        shape = rows, width, encoding.channels
        stored: Bytes = np.ndarray(shape, dtype, image.data, 0, (step, pixel, size))
        return self.convert(stored, encoding.to_rgb)

    def decode_compressed(
        self, data: Any, description: str = "", *, upright: bool = False
    ) -> Bytes:
        """`description` is CompressedImage's `format`. `upright` applies an EXIF rotation."""
        if "compressedDepth" in description:
            raise FrameError("the format compressedDepth is a depth image, not a camera's")
        check_file(data)
        flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
        flags |= 0 if upright else cv2.IMREAD_IGNORE_ORIENTATION
        stored = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
        if stored is None:
            raise FrameError("the compressed image is corrupt or cut short")
        if stored.dtype not in (np.uint8, np.uint16):
            raise FrameError(f"the image holds {stored.dtype} samples, not 8- or 16-bit ones")
        if stored.ndim == 3:
            family = "rgb" if "compressed rgb" in description else "bgr"
        else:
            bayer = re.match("bayer_(rggb|bggr|gbrg|grbg)", description)
            family = bayer[0] if bayer else "mono"
        return self.convert(stored, FAMILIES[family][1])

    def convert(self, stored: Bytes, to_rgb: int | None) -> Bytes:
        if stored.itemsize == 2:
            stored = np.ascontiguousarray(stored, np.uint16)
            if stored.shape[2:] == (4,) and to_rgb is not None:
                # Alpha goes first, as it says nothing of the sensor's depth.
                stored, to_rgb = cv2.cvtColor(stored, to_rgb), None
            stored = self.narrow(stored)
        return np.ascontiguousarray(stored) if to_rgb is None else cv2.cvtColor(stored, to_rgb)

    def narrow(self, samples: Bytes) -> Bytes:
        depth = self.bit_depth
        if not depth:
            self.brightest = max(self.brightest, int(samples.max()))
            depth = next(bits for bits in SENSOR_DEPTHS if self.brightest < 2**bits)
        return cv2.convertScaleAbs(samples, alpha=255 / (2**depth - 1))


def check_file(data: Any) -> None:
    """Refuse a huge picture from its header, before any memory is spent on it."""
    file = io.BytesIO(data)
    try:
        with PIL.Image.open(file, formats=FILE_FORMATS) as header:
            (width, height), is_jpeg = header.size, header.format in ("JPEG", "MPO")
            # OpenCV 4 would make up the missing part.
            is_cut = is_jpeg and file.getvalue().rfind(JPEG_END) < file.tell()
    except PIL.Image.DecompressionBombError as error:
        raise FrameError(
            f"the image declares far more than the limit of {MAX_PIXELS:,} pixels"
        ) from error
    except (OSError, ValueError) as error:
        raise FrameError(f"the data is corrupt, or not one of {', '.join(FILE_FORMATS)}") from error
    check_size(height, width)
    if is_cut:
        raise FrameError("the JPEG is cut short")
