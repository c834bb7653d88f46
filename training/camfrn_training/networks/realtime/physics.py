"""Flare and haze as physics has them, and how to undo them pixel by pixel."""

from typing import NamedTuple

import torch
from torch import Tensor

from camfrn_training.networks import deployed
from camfrn_training.networks.layers import enlarge

# The least that a channel clipped at 1 can become, and how fast that floor falls below clipping.
# The sensor lost how bright such a lamp was, so subtracting all the flare would put it out.
CLIPPED_FLOOR = 0.82
CLIPPED_SLOPE = 5.0
# The floor holds up a pixel's other channels too, or a pinkish white would turn purple: their gaps
# to the brightest can grow by this factor at most.
CHROMA_GAIN = 1.2
# Keeps the gradient of the square root finite. Its root is under half a grey level.
DARKEST = 2e-6
# Keeps the flare's share of a black pixel's light finite.
DARK = 0.01
# The gain that any cell may have.
FREE_GAIN = 1.05


def flare_share(flare: Tensor, levels: Tensor) -> Tensor:
    """How much of each cell's light is flare."""
    return flare.mean(1, True) / (levels.square().mean(1, True) + DARK)


def unflared(levels: Tensor, flare: Tensor) -> Tensor:
    """CAM-FRN's Eq. 6, in linear light."""
    return (levels * levels - flare).clamp(min=DARKEST).sqrt()


class Physics(NamedTuple):
    """A frame's degradation, estimated for each cell of a coarse grid."""

    flare: Tensor  # [N, 3, h, w]: light to subtract, in linear light, 0 to 1
    gain: Tensor  # [N, 1, h, w]: one over the haze's transmission, at least 1
    airlight: Tensor  # [N, 3, 1, 1]: the haze's colour

    def faded(self, share: Tensor) -> "Physics":
        return Physics(self.flare * share, 1 + (self.gain - 1) * share, self.airlight)

    def bounded(self, levels: Tensor, haze: Tensor) -> "Physics":
        """Where `haze` is 0, allow gain only as far as there is flare: it would stain a wall."""
        modest = self.gain.minimum(FREE_GAIN + flare_share(self.flare, levels))
        return self._replace(gain=modest + (self.gain - modest) * haze)

    def restore(self, image: Tensor) -> Tensor:
        """Undo flare and then haze, on [N, 3, H, W] in 0 to 1. The result is not clipped."""
        hazy = unflared(image, enlarge(self.flare, image))
        clear = (hazy - self.airlight) * enlarge(self.gain, image) + self.airlight
        lift = image.amax(1, keepdim=True) * (CLIPPED_SLOPE - CHROMA_GAIN)
        return torch.maximum(clear, image * CHROMA_GAIN + (lift + CLIPPED_FLOOR - CLIPPED_SLOPE))

    def restore_frame(self, levels: Tensor) -> Tensor:
        """[1, H, W, 3] in grey levels, to bytes."""
        image = levels.permute(0, 3, 1, 2) / deployed.WHITE
        return deployed.to_frame(self.restore(image) * deployed.WHITE)
