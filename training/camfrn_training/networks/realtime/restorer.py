"""The head of `camfrn-rt` that estimates flare and haze."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.networks.layers import average, double, plain
from camfrn_training.networks.realtime.correction import Correction

MAX_GAIN = 8.0


class Levels(NamedTuple):
    """The mean and the darkest RGB near each point, at three strides.

    Flare and haze only add light, so the darkest pixels bound them. A pretrained encoder has
    learnt to ignore such levels.
    """

    at4: Tensor
    at8: Tensor
    at32: Tensor

    @classmethod
    def of(cls, image: Tensor) -> "Levels":
        """`image` is normalised. The darkest level is stored negated, as max pooling gives it."""
        mean4, dark4 = functional.avg_pool2d(image, 4), functional.max_pool2d(-image, 4)
        mean8, dark8 = functional.avg_pool2d(mean4, 2), functional.max_pool2d(dark4, 6, 2, 2)
        mean32, dark32 = functional.avg_pool2d(mean8, 4), functional.max_pool2d(dark8, 8, 4, 2)
        pairs = (mean4, dark4), (mean8, dark8), (mean32, dark32)
        return cls(*(torch.cat(pair, 1) for pair in pairs))


class Restorer(nn.Module):
    """A narrow decoder. It takes features at strides 32, 16, 8 and 4, whose widths are given."""

    def __init__(self, in32: int, in16: int, in8: int, in4: int) -> None:
        super().__init__()
        self.from32, self.from16 = nn.Conv2d(in32, 32, 1), nn.Conv2d(in16, 32, 1)
        self.mix16 = plain(32, 32, 3)
        self.from8, self.levels8 = nn.Conv2d(in8, 32, 1), plain(6, 32, 3)
        self.mix8 = nn.Sequential(plain(32, 32, 3), plain(32, 32, 3))
        self.narrow = nn.Conv2d(32, 16, 1)
        self.from4, self.levels4 = nn.Conv2d(in4, 16, 1), plain(6, 16, 3)
        self.mix4 = plain(16, 16, 3)
        self.maps8, self.maps4 = nn.Conv2d(32, 4, 1), nn.Conv2d(16, 4, 1)
        self.airlight = nn.Conv2d(in32, 3, 1)
        for layer in (self.maps8, self.maps4, self.airlight):
            nn.init.zeros_(layer.weight)

    def forward(
        self, levels: Levels, in32: Tensor, in16: Tensor, in8: Tensor, in4: Tensor
    ) -> Correction:
        at16 = self.mix16(double(self.from32(in32)) + self.from16(in16))
        at8 = self.mix8(double(at16) + self.from8(in8) + self.levels8(levels.at8))
        at4 = self.mix4(double(self.narrow(at8)) + self.from4(in4) + self.levels4(levels.at4))
        maps = (double(self.maps8(at8)) + self.maps4(at4)).float()
        # The offsets start training near no correction, under a pale sky.
        veil, haze = (maps / 2 - 2).sigmoid().split([3, 1], 1)
        airlight = (self.airlight(average(in32)).float() / 2 + 1.5).sigmoid()
        return Correction(veil * veil, 1 + (MAX_GAIN - 1) * haze * haze, airlight)
