"""The head of `camfrn-rt` that estimates flare and haze."""

from torch import Tensor, nn

from camfrn_training.networks.camfrn.blocks import Adcarb
from camfrn_training.networks.layers import average, double, exactly, plain
from camfrn_training.networks.realtime.curve import Trim
from camfrn_training.networks.realtime.levels import Levels
from camfrn_training.networks.realtime.options import RealtimeOptions
from camfrn_training.networks.realtime.physics import Physics

MAX_GAIN = 8.0
MAX_SHIFT = 0.3
PHYSICS_MAPS, TRIM_MAPS = 4, 5


def strength(logits: Tensor) -> Tensor:
    """0 to 1, and near 0 for the zero logits that training starts with."""
    return (logits / 2 - 2).sigmoid().square()


class Restorer(nn.Module):
    """A narrow decoder. It takes features at strides 32, 16, 8 and 4, whose widths are given."""

    def __init__(self, options: RealtimeOptions, in32: int, in16: int, in8: int, in4: int) -> None:
        super().__init__()
        self.options = options
        wide, narrow = options.restorer_widths
        # The unveiled frame's levels join the camera's.
        levels, maps = 12 if options.unveil else 6, PHYSICS_MAPS + TRIM_MAPS * options.curve
        self.from32, self.from16 = nn.Conv2d(in32, wide, 1), nn.Conv2d(in16, wide, 1)
        self.mix16 = plain(wide, wide, 3)
        self.from8, self.levels8 = nn.Conv2d(in8, wide, 1), plain(levels, wide, 3)
        self.mix8 = nn.Sequential(plain(wide, wide, 3), plain(wide, wide, 3))
        if options.adcarb:
            self.mix8.insert(1, Adcarb(wide))
        self.narrow = nn.Conv2d(wide, narrow, 1)
        self.from4, self.levels4 = nn.Conv2d(in4, narrow, 1), plain(levels, narrow, 3)
        self.mix4 = plain(narrow, narrow, 3)
        self.maps8, self.maps4 = nn.Conv2d(wide, maps, 1), nn.Conv2d(narrow, maps, 1)
        self.airlight = nn.Conv2d(in32, 3, 1)
        for layer in (self.maps8, self.maps4, self.airlight):
            nn.init.zeros_(layer.weight)

    def forward(
        self, levels: Levels, rough: Tensor | float, *features: Tensor
    ) -> tuple[Physics, Trim | None]:
        """`rough` is the unveiler's estimate, which this one refines."""
        in32, in16, in8, in4 = features
        at16 = self.mix16(double(self.from32(in32)) + self.from16(in16))
        at8 = self.mix8(double(at16) + self.from8(in8) + self.levels8(levels.at8))
        at4 = self.mix4(double(self.narrow(at8)) + self.from4(in4) + self.levels4(levels.at4))
        maps = double(exactly(self.maps8, at8)) + exactly(self.maps4, at4)
        flare, gain = strength(maps[:, :3] + rough), 1 + (MAX_GAIN - 1) * strength(maps[:, 3:4])
        # The offset starts training under a pale sky.
        airlight = (exactly(self.airlight, average(in32)) / 2 + 1.5).sigmoid()
        physics = Physics(flare, gain, airlight)
        if not self.options.curve:
            return physics, None
        kept, shift, contrast = maps[:, PHYSICS_MAPS:].split([1, 3, 1], 1)
        contrast = 0.2 + 1.6 * (contrast / 2).sigmoid()
        return physics, Trim(kept.sigmoid(), MAX_SHIFT * (shift / 2).tanh(), contrast)
