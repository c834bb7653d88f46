"""A frame's light levels, which a pretrained encoder has learnt to ignore."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from camfrn_training.networks.layers import normalised


class Levels(NamedTuple):
    """The mean and the darkest RGB near each point, normalised, at three strides.

    Flare and haze only add light, so the darkest pixels bound them. The darkest level is stored
    negated, as max pooling gives it.
    """

    at4: Tensor
    at8: Tensor
    at32: Tensor

    @classmethod
    def of(cls, mean: Tensor, darkest: Tensor) -> "Levels":
        """Both are at stride 4, in 0 to 1."""
        mean4, dark4 = normalised(mean), -normalised(darkest)
        mean8, dark8 = functional.avg_pool2d(mean4, 2), functional.max_pool2d(dark4, 6, 2, 2)
        mean32, dark32 = functional.avg_pool2d(mean8, 4), functional.max_pool2d(dark8, 8, 4, 2)
        pairs = (mean4, dark4), (mean8, dark8), (mean32, dark32)
        return cls(*(torch.cat(pair, 1) for pair in pairs))
