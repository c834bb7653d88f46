"""The physical correction of `camfrn-rt`, applied to the camera's own pixels."""

from typing import NamedTuple

import torch
from torch import Tensor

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


class Correction(NamedTuple):
    """A frame's degradation, estimated at low resolution."""

    flare: Tensor  # [N, 3, h, w]: light to subtract, in linear light, 0 to 1
    gain: Tensor  # [N, 1, h, w]: one over the haze's transmission, at least 1
    airlight: Tensor  # [N, 3, 1, 1]: the haze's colour


def restore(image: Tensor, correction: Correction, white: float = 1) -> Tensor:
    """Undo flare (CAM-FRN's Eq. 6, in linear light) and then haze, on [N, 3, H, W] up to `white`.

    Each channel rises with its input and the maps are smooth, so the correction
    has little room to draw or erase an object. It is not clipped.
    """
    flare, gain, airlight = correction
    flare, airlight = flare * white**2, airlight * white
    unflared = (image * image - enlarge(flare, image)).clamp(min=DARKEST * white**2).sqrt()
    clear = (unflared - airlight) * enlarge(gain, image) + airlight
    lift = image.amax(1, keepdim=True) * (CLIPPED_SLOPE - CHROMA_GAIN)
    floor = image * CHROMA_GAIN + (lift + (CLIPPED_FLOOR - CLIPPED_SLOPE) * white)
    return torch.maximum(clear, floor)
