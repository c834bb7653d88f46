"""The two branches. Each gives a change to its moments, which is zero before training."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from camfrn_training.networks.layers import ChannelAttention, double, plain


def down(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, 2, 1), nn.ReLU(inplace=True))


def silent(inputs: int, outputs: int) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 1)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class DenseBlock(nn.Module):
    """A residual dense block: each layer reads all the layers before it."""

    def __init__(self, channels: int, growth: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(plain(channels + n * growth, growth, 3) for n in range(layers))
        self.fuse = nn.Conv2d(channels + layers * growth, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        gathered = features
        for layer in self.layers:
            gathered = torch.cat([gathered, layer(gathered)], 1)
        return features + self.fuse(gathered)


class Column(nn.Module):
    """One column of the grid: a dense block in each row, then a pass down or up the rows."""

    def __init__(self, widths: Sequence[int], growth: int, layers: int, *, rising: bool) -> None:
        super().__init__()
        self.rising = rising
        self.blocks = nn.ModuleList(DenseBlock(width, growth, layers) for width in widths)
        pairs = list(pairwise(widths[::-1] if rising else widths))
        self.links = nn.ModuleList(plain(*pair) if rising else down(*pair) for pair in pairs)
        self.along = nn.ModuleList(ChannelAttention(width) for _, width in pairs)
        self.across = nn.ModuleList(ChannelAttention(width) for _, width in pairs)

    def forward(self, rows: list[Tensor]) -> list[Tensor]:
        order = -1 if self.rising else 1
        rows = [block(row) for block, row in zip(self.blocks, rows, strict=True)][::order]
        for number, link in enumerate(self.links):
            linked = double(link(rows[number])) if self.rising else link(rows[number])
            rows[number + 1] = self.along[number](rows[number + 1]) + self.across[number](linked)
        return rows[::order]


class Grid(nn.Module):
    """The deep branch. Each row has half the resolution of the one above."""

    def __init__(
        self, bands: int, widths: Sequence[int], columns: int, growth: int, layers: int
    ) -> None:
        super().__init__()
        self.entry = nn.ModuleList(
            [plain(bands, widths[0]), *(down(*pair) for pair in pairwise(widths))]
        )
        self.columns = nn.Sequential(
            *(Column(widths, growth, layers, rising=n >= columns // 2) for n in range(columns))
        )
        self.exit = nn.Sequential(plain(widths[0], widths[0], 3), silent(widths[0], bands))

    def forward(self, moments: Tensor) -> Tensor:
        rows = [moments]
        for layer in self.entry:
            rows.append(layer(rows[-1]))
        return self.exit(self.columns(rows[1:])[0])


class UNet(nn.Module):
    """The shallow branch."""

    def __init__(self, bands: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.entry = plain(bands, widths[0])
        self.downs = nn.ModuleList(down(*pair) for pair in pairwise(widths))
        self.ups = nn.ModuleList(plain(coarse, fine, 3) for fine, coarse in pairwise(widths))
        self.exit = silent(widths[0], bands)

    def forward(self, moments: Tensor) -> Tensor:
        levels = [self.entry(moments)]
        for layer in self.downs:
            levels.append(layer(levels[-1]))
        features = levels.pop()
        for layer in reversed(self.ups):
            features = double(layer(features)) + levels.pop()
        return self.exit(features)
