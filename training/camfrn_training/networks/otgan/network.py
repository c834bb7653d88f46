"""OTGAN's generator, and how a bundle runs it."""

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from camfrn_training.networks import deployed
from camfrn_training.networks.layers import enlarge
from camfrn_training.networks.otgan.branches import Grid, UNet
from camfrn_training.networks.otgan.krawtchouk import BANDS, SIZE, Ikcl, Kcl
from camfrn_training.recipe import Section


class OtganOptions(Section):
    """The `network` section of a recipe."""

    # The paper's T: how many bands go to the deep branch.
    split: int = Field(60, gt=0, lt=BANDS)
    # Channels at full resolution, at a half, and so on.
    grid_widths: list[PositiveInt] = Field([32, 64, 128], min_length=2, max_length=4)
    unet_widths: list[PositiveInt] = Field([16, 32, 64], min_length=1, max_length=4)
    columns: int = Field(6, ge=2)
    growth: PositiveInt = 16
    layers: PositiveInt = 4
    work_height: int = Field(416, gt=SIZE, multiple_of=SIZE)
    max_work_width: int = Field(1024, ge=128, multiple_of=SIZE)


def luma(image: Tensor) -> Tensor:
    """Y of full-range BT.601 YCbCr, [N, 1, H, W]."""
    red, green, blue = image.split(1, 1)
    return 0.299 * red + 0.587 * green + 0.114 * blue


class OtganNetwork(nn.Module):
    """Dehazes Y, [N, 1, H, W] in 0 to 1, with sides that are multiples of 8."""

    def __init__(self, options: OtganOptions) -> None:
        super().__init__()
        self.options = options
        self.kcl, self.ikcl = Kcl(), Ikcl()
        self.low = Grid(
            options.split, options.grid_widths, options.columns, options.growth, options.layers
        )
        self.high = UNet(BANDS - options.split, options.unet_widths)

    def forward(self, hazy: Tensor) -> Tensor:
        low, high = self.kcl(hazy - 0.5).split([self.options.split, BANDS - self.options.split], 1)
        return self.ikcl(torch.cat([low + self.low(low), high + self.high(high)], 1)).float() + 0.5


class DeployedOtgan(deployed.Deployed):
    outputs = ("restored",)

    def __init__(self, network: OtganNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        options = self.network.options
        frame = deployed.to_levels(image)
        hazy = luma(
            deployed.at_work_size(image.float(), options.work_height, SIZE, options.max_work_width)
        )
        # Adding one amount to R, G and B changes Y by it, and leaves Cb and Cr as they are.
        change = (self.network(hazy) - hazy) * deployed.WHITE
        return (deployed.to_frame(frame + enlarge(change, frame)),)
