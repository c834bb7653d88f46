"""`camfrn-rt`: one encoder for flare classification, restoration and segmentation."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from camfrn_training.networks.encoder import build_encoder
from camfrn_training.networks.layers import (
    average,
    conv,
    double,
    normalised,
    plain,
    ramp,
    separable,
    summary,
)
from camfrn_training.networks.realtime.contrast import equalised
from camfrn_training.networks.realtime.curve import Cells, Curve, curve_of
from camfrn_training.networks.realtime.levels import Levels
from camfrn_training.networks.realtime.options import RealtimeOptions
from camfrn_training.networks.realtime.physics import Physics, unflared
from camfrn_training.networks.realtime.restorer import Restorer, strength
from camfrn_training.networks.realtime.unveiler import Unveiler

CONTEXT = 128
# Lets the classifier grow confident as fast as the other heads learn.
ATTENTION_GAIN = 4.0
# The restorer sees the rough estimate subtracted short of whole, as black would tell it nothing.
UNVEILED_SHARE = 0.9
# As the probability of haze crosses this range, dehazing is freed from its bound.
HAZE_SEEN = 0.05, 0.3


class Estimate(NamedTuple):
    """What the network reads from a frame. Maps are at a quarter of its size."""

    logits: Tensor  # [N, classes, h, w]
    features: Tensor  # [N, channels, h / 4, w / 4], for deep supervision
    attention: Tensor  # [N, 2, h / 8, w / 8]: logits of flare and of haze
    verdict: Tensor  # [N, 2, 1, 1]: their means, the logits of "has flare" and "has haze"
    mean: Tensor  # [N, 3, h, w]: the frame itself
    rough_flare: Tensor | None  # [N, 3, h, w]: the unveiler's estimate
    flare: Tensor  # [N, 3, h, w]
    correction: Curve | Physics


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
        self.scene = summary(in32 + CONTEXT + 6, CONTEXT, CONTEXT, options.leak)
        self.attention = nn.Sequential(plain(CONTEXT, 64), nn.Conv2d(64, 2, 1))
        self.guide = nn.Conv2d(2, CONTEXT, 1) if options.cam else None
        self.merge16 = Merge(CONTEXT, in16, out16, separable(out16, out16, 5))
        self.merge8 = Merge(out16, in8, out8, separable(out8, out8, 5))
        self.merge4 = Merge(out8, in4, out4, conv(out4, out4, 3))
        self.classes = nn.Conv2d(out4, classes, 1)
        self.coarse_classes = nn.Conv2d(out16, classes, 1)
        self.restorer = Restorer(options, CONTEXT, out16, in8, in4)
        self.unveiler = Unveiler(options) if options.unveil else None

    def forward(self, image: Tensor) -> Estimate:
        mean, darkest, _ = cells = Cells.of(image)
        levels = both = Levels.of(mean, darkest)
        rough, rough_flare = 0.0, None
        if self.unveiler:
            rough = self.unveiler(levels)
            rough_flare = strength(rough)
            veil = rough_flare.detach() * UNVEILED_SHARE
            unveiled = Levels.of(unflared(mean, veil), unflared(darkest, veil))
            both = Levels(*(torch.cat(pair, 1) for pair in zip(levels, unveiled, strict=True)))

        seen = equalised(image, cells) if self.options.equalise else normalised(image)
        in4, in8, in16, in32 = self.encoder(seen)
        light = self.light(levels.at32)
        extremes = levels.at32.amax((2, 3), keepdim=True)
        scene = self.scene(torch.cat([average(in32), average(light), extremes], 1))
        context = self.local(in32) + light + scene

        attention = self.attention(context) * ATTENTION_GAIN
        verdict = average(attention.float())
        if self.guide:
            context = context + self.guide(attention.sigmoid() * verdict.sigmoid())
        out16 = self.merge16(context, in16)
        logits = self.classes(self.merge4(self.merge8(out16, in8), in4))
        physics, trim = self.restorer(both, rough, context, out16, in8, in4)
        if self.options.bounded:
            physics = physics.bounded(mean, ramp(verdict.detach().sigmoid()[:, 1:], *HAZE_SEEN))
        correction = curve_of(physics, trim, cells) if trim else physics
        return Estimate(
            logits, out16, attention, verdict, mean, rough_flare, physics.flare, correction
        )
