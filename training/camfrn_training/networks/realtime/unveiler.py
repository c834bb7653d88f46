"""A first, rough estimate of flare, under which what remains of it stands out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.networks.layers import average, double, exactly, plain, summary
from camfrn_training.networks.realtime.levels import Levels
from camfrn_training.networks.realtime.options import RealtimeOptions


class Unveiler(nn.Module):
    """A small U-Net on light levels alone. It gives the veil's logits, at stride 4."""

    def __init__(self, options: RealtimeOptions) -> None:
        super().__init__()
        at8, at16, at32 = options.unveiler_widths
        self.down8, self.down16 = plain(6, at8, 3), plain(at8, at16, 3)
        self.down32 = nn.Sequential(plain(at16, at32, 3), plain(at32, at32, 3))
        self.scene = summary(at32 + 6, 2 * at32, at32, options.leak)
        self.up32 = nn.Sequential(plain(at32, at32, 3), plain(at32, at16, 3))
        self.up16 = nn.Sequential(plain(at16, at16, 3), nn.Conv2d(at16, at8, 1))
        self.up8, self.veil = plain(at8, at8, 3), nn.Conv2d(at8, 3, 1)
        nn.init.zeros_(self.veil.weight)

    def forward(self, levels: Levels) -> Tensor:
        at8 = self.down8(levels.at8)
        at16 = self.down16(functional.avg_pool2d(at8, 2))
        at32 = self.down32(functional.avg_pool2d(at16, 2))
        extremes = levels.at32.amax((2, 3), keepdim=True)
        at32 = self.up32(at32 + self.scene(torch.cat([average(at32), extremes], 1)))
        at8 = self.up8(double(self.up16(double(at32) + at16)) + at8)
        return double(exactly(self.veil, at8))
