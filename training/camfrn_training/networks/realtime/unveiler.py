"""A first, rough estimate of flare, under which what remains of it stands out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.networks.layers import average, double, exactly, plain
from camfrn_training.networks.realtime.levels import Levels

WIDTH = 32


class Unveiler(nn.Module):
    """A small U-Net on light levels alone. It gives the veil's logits, at stride 4."""

    def __init__(self) -> None:
        super().__init__()
        self.down8, self.down16 = plain(6, WIDTH // 2, 3), plain(WIDTH // 2, WIDTH, 3)
        self.down32 = nn.Sequential(plain(WIDTH, WIDTH, 3), plain(WIDTH, WIDTH, 3))
        self.scene = nn.Sequential(plain(WIDTH + 6, 2 * WIDTH), nn.Conv2d(2 * WIDTH, WIDTH, 1))
        self.up32 = nn.Sequential(plain(WIDTH, WIDTH, 3), plain(WIDTH, WIDTH, 3))
        self.up16 = nn.Sequential(plain(WIDTH, WIDTH, 3), nn.Conv2d(WIDTH, WIDTH // 2, 1))
        self.up8, self.veil = plain(WIDTH // 2, WIDTH // 2, 3), nn.Conv2d(WIDTH // 2, 3, 1)
        nn.init.zeros_(self.veil.weight)

    def forward(self, levels: Levels) -> Tensor:
        at8 = self.down8(levels.at8)
        at16 = self.down16(functional.avg_pool2d(at8, 2))
        at32 = self.down32(functional.avg_pool2d(at16, 2))
        extremes = levels.at32.amax((2, 3), keepdim=True)
        at32 = self.up32(at32 + self.scene(torch.cat([average(at32), extremes], 1)))
        at8 = self.up8(double(self.up16(double(at32) + at16)) + at8)
        return double(exactly(self.veil, at8))
