"""The largest frame that the package takes."""

from camfrn_ros.errors import FrameError

MAX_SIDE = 8192
MAX_PIXELS = 4096 * 4096


def check_size(
    height: int, width: int, max_side: int = MAX_SIDE, max_pixels: int = MAX_PIXELS
) -> None:
    if min(height, width) < 1:
        raise FrameError(f"the frame is empty ({width}x{height})")
    if max(height, width) > max_side or height * width > max_pixels:
        raise FrameError(
            f"the frame is {width}x{height}; the limit is {max_side} pixels a side "
            f"and {max_pixels:,} in all"
        )
