"""`camfrn-rt`: one encoder for flare classification, restoration and segmentation."""

from typing import NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn

from camfrn_training.networks.encoder import build_encoder
from camfrn_training.networks.layers import average, conv, double, normalised, plain, separable
from camfrn_training.networks.realtime.correction import Correction
from camfrn_training.networks.realtime.restorer import Levels, Restorer
from camfrn_training.recipe import Section

STRIDE = 32
CONTEXT = 128
# Lets the classifier grow confident as fast as the other heads learn.
ATTENTION_GAIN = 4.0


class RealtimeOptions(Section):
    """The `network` section of a recipe."""

    encoder: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    pretrained: bool = True
    # Channels of the decoder at strides 16, 8 and 4.
    widths: tuple[int, int, int] = (96, 64, 32)
    work_height: int = Field(352, multiple_of=STRIDE, gt=0)
    max_work_width: int = Field(1024, multiple_of=STRIDE, ge=128)
    # A correction fades in as the probability of flare or haze crosses this range.
    gate: tuple[float, float] = (0.3, 0.6)


class Estimate(NamedTuple):
    """What the network reads from a frame. Maps are at a quarter of its size."""

    logits: Tensor  # [N, classes, h, w]
    coarse_logits: Tensor  # [N, classes, h / 4, w / 4], for deep supervision
    degraded: Tensor  # [N, 2, 1, 1]: logits of "has flare" and "has haze"
    correction: Correction


class Merge(nn.Module):
    """One decoder step: enlarge the coarse features and mix them with finer ones."""

    def __init__(self, coarse: int, fine: int, outputs: int, mix: nn.Module) -> None:
        super().__init__()
        self.coarse = conv(coarse, outputs)
        self.fine = conv(fine, outputs)
        self.mix = mix

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(double(self.coarse(coarse)) + self.fine(fine))


class RealtimeNetwork(nn.Module):
    """Reads [N, 3, H, W] in 0 to 1, with sides that are multiples of 32.

    The classifier is a class attention map (CAM-FRN's Eq. 1) averaged over the frame. The map,
    weighted by the classifier's probability, guides both decoders.
    """

    def __init__(self, options: RealtimeOptions, classes: int) -> None:
        super().__init__()
        self.options = options
        self.encoder, (in4, in8, in16, in32) = build_encoder(
            options.encoder, pretrained=options.pretrained
        )
        out16, out8, out4 = options.widths
        self.local = nn.Sequential(conv(in32, CONTEXT), separable(CONTEXT, CONTEXT, 7))
        self.light = nn.Sequential(plain(6, 32, 3), plain(32, CONTEXT, 3))
        self.scene = nn.Sequential(
            plain(in32 + CONTEXT + 6, CONTEXT), nn.Conv2d(CONTEXT, CONTEXT, 1)
        )
        self.attention = nn.Sequential(plain(CONTEXT, 64), nn.Conv2d(64, 2, 1))
        self.guide = nn.Conv2d(2, CONTEXT, 1)
        self.merge16 = Merge(CONTEXT, in16, out16, separable(out16, out16, 5))
        self.merge8 = Merge(out16, in8, out8, separable(out8, out8, 5))
        self.merge4 = Merge(out8, in4, out4, conv(out4, out4, 3))
        self.classes = nn.Conv2d(out4, classes, 1)
        self.coarse_classes = nn.Conv2d(out16, classes, 1)
        self.restorer = Restorer(CONTEXT, out16, in8, in4)

    def forward(self, image: Tensor) -> Estimate:
        image = normalised(image)
        in4, in8, in16, in32 = self.encoder(image)
        levels = Levels.of(image)
        light = self.light(levels.at32)
        extremes = levels.at32.amax((2, 3), keepdim=True)
        scene = self.scene(torch.cat([average(in32), average(light), extremes], 1))
        context = self.local(in32) + light + scene

        attention = self.attention(context) * ATTENTION_GAIN
        degraded = average(attention)
        context = context + self.guide(attention.sigmoid() * degraded.sigmoid())
        out16 = self.merge16(context, in16)
        out4 = self.merge4(self.merge8(out16, in8), in4)
        correction = self.restorer(levels, context, out16, in8, in4)
        return Estimate(self.classes(out4), self.coarse_classes(out16), degraded, correction)
