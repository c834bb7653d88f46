"""Networks as a bundle runs them: camera bytes in, `Result`'s fields out.

Every cast from or to uint8 is first or last, as TensorRT requires.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.networks.layers import enlarge

# Whole frames stay in grey levels, as scaling them would cost two more passes over every pixel.
WHITE = 255
# Working widths, in pixels. Each network's coarsest maps stay wider than their padding.
NARROWEST = 128
# Labels are chosen at a frame's own size until it is this much larger than the working size.
LABEL_MARGIN = 32


class Deployed(nn.Module):
    """A bundle's graph: uint8 [1, H, W, 3] in, and the fields of `Result` in `outputs` out."""

    outputs: tuple[str, ...]
    # A regular expression for the start of the names of the layers that may run in INT8.
    int8_layers = ""


@torch.library.custom_op("camfrn::resize_interleaved", mutates_args=())
def resize_interleaved(frames: Tensor, height: int, width: int) -> Tensor:
    """Resize [N, H, W, C] bilinearly. It exports as one operator, with no transposes around it."""
    planes = functional.interpolate(frames.permute(0, 3, 1, 2), (height, width), mode="bilinear")
    return planes.permute(0, 2, 3, 1).contiguous()


@resize_interleaved.register_fake
def _(frames: Tensor, height: int, width: int) -> Tensor:
    return frames.new_empty(len(frames), height, width, frames.shape[3])


def with_rows(frames: Tensor, height: int) -> Tensor:
    """Resize [N, H, W, C] in height alone. As one wide pixel, a row is several times as quick."""
    count, rows, columns, channels = frames.shape
    resized = resize_interleaved(frames.reshape(count, rows, 1, -1), height, 1)
    return resized.reshape(count, height, columns, channels)


def spread(maps: Tensor, height: int, width: int) -> Tensor:
    """Enlarge [1, C, h, w] to [1, H, W, C], turning each side to where the rows were."""
    wide = with_rows(maps.permute(0, 3, 1, 2), width)
    return with_rows(wide.permute(0, 3, 1, 2), height)


def to_levels(frames: Tensor) -> Tensor:
    """uint8 [N, H, W, 3] to float [N, 3, H, W], channels last in memory."""
    return frames.float().permute(0, 3, 1, 2)


def to_floats(frames: Tensor) -> Tensor:
    """As `to_levels`, in 0 to 1."""
    return to_levels(frames) / WHITE


def to_bytes(levels: Tensor) -> Tensor:
    """The cast truncates, hence the half."""
    return (levels + 0.5).clamp(0, WHITE).to(torch.uint8)


def to_frame(levels: Tensor) -> Tensor:
    return to_bytes(levels.permute(0, 2, 3, 1))


def to_map(values: Tensor, frame: Tensor) -> Tensor:
    """[1, 1, h, w] in 0 to 1, as bytes at the frame's size."""
    return to_bytes(enlarge(values * WHITE, frame).squeeze(1))


def at_work_size(levels: Tensor, height: int, step: int, widest: int) -> Tensor:
    """[1, H, W, 3] to planes in 0 to 1, at `height` and the multiple of `step` that fits best."""
    rows, columns = levels.shape[1:3]
    cells: Any = (2 * columns * height + rows * step) // (2 * rows * step)
    cells = torch.sym_min(torch.sym_max(cells, NARROWEST // step), widest // step)
    # Each turn of the axes brings the next one to where the rows were.
    turned = with_rows(levels, height).permute(0, 2, 3, 1)
    return with_rows(turned, cells * step).permute(0, 2, 3, 1) / WHITE


def to_labels(logits: Tensor, work: Tensor, frame: Tensor) -> Tensor:
    """Choose classes at about the working size: at 4K, every class's map would be too dear."""
    size: Any = [
        torch.sym_min(frame.shape[axis], work.shape[axis] + LABEL_MARGIN) for axis in (2, 3)
    ]
    labels = spread(logits, *size).argmax(3)[:, None]
    enlarged = functional.interpolate(labels.float(), frame.shape[2:], mode="nearest-exact")
    return enlarged.squeeze(1).to(torch.uint8)


def to_confidence(logits: Tensor, light: Tensor, frame: Tensor) -> Tensor:
    """The best class's probability. `light` is the camera's frame at the size of `logits`."""
    # A sensor that is saturated in all three channels saw nothing there.
    seen = ((1 - light.amin(1, keepdim=True)) * 32 + 0.25).clamp(max=1)
    return to_map(logits.softmax(1).amax(1, keepdim=True) * seen, frame)
