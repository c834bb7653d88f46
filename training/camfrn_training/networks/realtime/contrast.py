"""Local contrast for the encoder, which knows objects only at the contrast of photographs.

Under a veil, a person in shadow differs from the wall behind by a few grey levels.
"""

from torch import Tensor
from torch.nn import functional

from camfrn_training.networks.deployed import with_rows
from camfrn_training.networks.layers import DEVIATION, normalised
from camfrn_training.networks.realtime.curve import Cells

# The range within a cell that textured daylight has, and the least that is taken for detail.
USUAL_RANGE, NOISE = 0.13, 0.005
MAX_GAIN = 10


def smoothed(maps: Tensor) -> Tensor:
    return functional.avg_pool2d(maps, 3, 1, 1, count_include_pad=False)


def enlarged(maps: Tensor, like: Tensor) -> Tensor:
    """`enlarge`, several times as quick in ONNX Runtime."""
    height, width = like.shape[2:]
    wide = functional.interpolate(maps, (maps.shape[2], width), mode="bilinear")
    return with_rows(wide.flatten(0, 1)[..., None], height).reshape(*maps.shape[:2], height, width)


def equalised(image: Tensor, cells: Cells) -> Tensor:
    """`normalised`, with the detail of flat regions amplified and their level drawn to grey."""
    mean = smoothed(functional.avg_pool2d(cells.mean, 4))
    green_range = functional.avg_pool2d(cells.brightest[:, 1:2] - cells.darkest[:, 1:2], 4)
    gain = (USUAL_RANGE / (smoothed(smoothed(green_range)) + NOISE)).clamp(1, MAX_GAIN)
    slope = gain / DEVIATION
    offset = normalised(mean) * (0.5 + 0.5 / gain) - mean * slope
    return image * enlarged(slope, image) + enlarged(offset, image)
