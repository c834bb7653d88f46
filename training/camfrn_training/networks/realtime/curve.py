"""The physics of each cell as one tone curve, which is all that full resolution has to apply."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from camfrn_training.networks.deployed import WHITE, spread
from camfrn_training.networks.layers import enlarge, ramp
from camfrn_training.networks.realtime.physics import CLIPPED_FLOOR, DARKEST, Physics, unflared

CORE_CELLS = 5
STEEPER_FOR_LAMP = 1.0
# Keeps some contrast where haze is undone down to black.
TOE = 0.15


class Cells(NamedTuple):
    """The mean, the least and the most of each channel in each 4x4 cell, as [N, 3, h, w]."""

    mean: Tensor
    darkest: Tensor
    brightest: Tensor

    @classmethod
    def of(cls, image: Tensor) -> "Cells":
        # Reducing rows and then columns is quicker than pooling, in PyTorch and in ONNX Runtime.
        rows = image.unflatten(2, (-1, 4))
        reductions = torch.mean, torch.amin, torch.amax
        return cls(*(each(each(rows, 3).unflatten(3, (-1, 4)), 4) for each in reductions))


class Trim(NamedTuple):
    """Bounded freedom, for where the physics has no answer or would only amplify noise."""

    kept: Tensor  # [N, 1, h, w]: the share of the flare that a clipped cell keeps
    shift: Tensor  # [N, 3, h, w]: added to the level where the sensor clipped or the haze is thick
    contrast: Tensor  # [N, 1, h, w]: multiplies the curve's slope


class Curve(NamedTuple):
    """A straight line in linear light: restored² = slope x camera² + offset.

    The slope is positive and the maps are smooth, so it has little room to draw or erase an object.
    """

    slope: Tensor  # [N, 3, h, w]
    offset: Tensor  # [N, 3, h, w]

    def faded(self, share: Tensor) -> "Curve":
        return Curve(1 + (self.slope - 1) * share, self.offset * share)

    def restore(self, image: Tensor) -> Tensor:
        """[N, 3, H, W] in 0 to 1. The result is not clipped."""
        light = image * image * enlarge(self.slope, image) + enlarge(self.offset, image)
        return light.clamp(min=DARKEST).sqrt()

    def restore_frame(self, levels: Tensor) -> Tensor:
        """[1, H, W, 3] in grey levels, to bytes, with the fewest passes over the pixels."""
        size = levels.shape[1:3]
        slope, offset = spread(self.slope, *size), spread(self.offset * WHITE**2, *size)
        light = (levels * levels * slope + offset).clamp(0, WHITE**2)
        return (light.sqrt() + 0.5).to(torch.uint8)


def centres(white: Tensor) -> Tensor:
    """The middle of each white light, without the rim and the spikes that flare adds to it."""
    width = functional.avg_pool2d(white, CORE_CELLS, 1, CORE_CELLS // 2)
    widest = functional.max_pool2d(width, CORE_CELLS, 1, CORE_CELLS // 2)
    return white * ramp(width / (widest + 1e-3), 0.75, 0.9)


def coloured_lamps(cells: Cells, white: Tensor) -> Tensor:
    """1 for each channel that a coloured lamp clips, in its cells and their neighbours."""
    # Beside a white light a pale colour is a tinted flare's, and would leave a coloured rim.
    doubt = 0.17 * functional.max_pool2d(white, CORE_CELLS, 1, CORE_CELLS // 2)

    def clipped(rgb: Tensor) -> Tensor:
        return ramp(rgb, 0.92, 0.97) * ramp(rgb.amin(1, keepdim=True) + doubt, 0.85, 0.77)

    # Against a dark ground a lamp is its cell's brightest, and against the sky its darkest.
    lamps = torch.maximum(clipped(cells.brightest), clipped(cells.darkest))
    return functional.max_pool2d(lamps, 3, 1, 1)


def curve_of(physics: Physics, trim: Trim, cells: Cells) -> Curve:
    """Undo flare and then haze at each cell's mean level, and take the tangent there."""
    (flare, gain, airlight), mean = physics, cells.mean
    light, hazy = mean * mean, unflared(mean, flare)
    clear = (hazy - airlight) * gain + airlight + trim.shift * (1 - 1 / gain)
    slope = gain * (clear.relu() + TOE) / (hazy + TOE) * trim.contrast
    wanted = clear * clear.abs() + (light - flare).clamp(max=0)

    # A clipped cell is dimmed as a whole. Channel by channel, a pinkish white would turn purple.
    top, white = mean.amax(1, keepdim=True), ramp(mean.amin(1, keepdim=True), 0.92, 0.97)
    level, core = clear.amax(1, keepdim=True) / top.clamp(min=TOE), centres(white)
    level = level + (1 - level) * torch.maximum(trim.kept, core * CLIPPED_FLOOR)
    dimmed = mean * level + trim.shift * (1 - white / 2)
    dimmed = torch.maximum(dimmed, core * CLIPPED_FLOOR)
    wanted = wanted + (dimmed * dimmed - wanted) * ramp(top, 0.88, 0.98)

    # A steeper curve holds a lamp up without touching its surroundings; a lift does the rest.
    lamps, headroom = coloured_lamps(cells, white), 1 - light
    slope = torch.maximum(slope, lamps.amax(1, keepdim=True))
    lack = (CLIPPED_FLOOR**2 - wanted - slope * headroom).relu() * lamps
    steeper = (lack / (headroom + 1e-3)).clamp(max=STEEPER_FOR_LAMP)
    slope = slope + steeper
    return Curve(slope, wanted + lack - steeper * headroom - slope * light)
