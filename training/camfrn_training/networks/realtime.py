"""`camfrn-rt`: one encoder for flare classification, restoration and segmentation."""

from typing import NamedTuple

import timm
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.networks.correction import Correction

STRIDE = 32
MAX_GAIN = 8.0
IMAGENET_MEAN, IMAGENET_STD = 0.45, 0.225


class RealtimeOptions(BaseModel):
    """The `network` section of a recipe."""

    model_config = ConfigDict(extra="forbid")

    encoder: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    pretrained: bool = True
    # Channels of the decoder at strides 16, 8 and 4.
    widths: tuple[int, int, int] = (96, 64, 32)
    work_height: int = Field(352, multiple_of=STRIDE, gt=0)
    max_work_width: int = Field(1024, multiple_of=STRIDE, gt=0)
    # A correction fades in as the classifier's probability crosses this range.
    gate: tuple[float, float] = (0.4, 0.8)


class Estimate(NamedTuple):
    """What the network reads from a frame. Maps are at a quarter of its size."""

    logits: Tensor  # [N, classes, h, w]
    coarse_logits: Tensor  # [N, classes, h / 4, w / 4], for deep supervision
    degraded: Tensor  # [N, 2, 1, 1]: logits of "has flare" and "has haze"
    correction: Correction


def conv(inputs: int, outputs: int, size: int = 1, *, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def separable(inputs: int, outputs: int, size: int) -> nn.Sequential:
    return nn.Sequential(conv(inputs, inputs, size, groups=inputs), conv(inputs, outputs))


def double(features: Tensor) -> Tensor:
    # A constant factor, unlike a size, lets ONNX Runtime stay in its blocked memory layout.
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


def build_encoder(name: str, *, pretrained: bool) -> tuple[nn.Module, list[int]]:
    """Return a timm encoder that gives features at strides 4 to 32, and their widths."""
    encoder = timm.create_model(
        name, pretrained=pretrained, features_only=True, out_indices=(1, 2, 3, 4)
    )
    # MobileNets end in a wide 1x1 convolution that serves ImageNet's classifier alone.
    if name.startswith(("mobilenetv3", "mobilenetv4")):
        encoder.blocks[-1] = nn.Identity()
    with torch.no_grad():
        features = encoder.eval()(torch.zeros(1, 3, STRIDE, STRIDE))
    return encoder.train(), [feature.shape[1] for feature in features]


class Merge(nn.Module):
    """One decoder step: enlarge the coarse features and mix them with finer ones."""

    def __init__(self, coarse: int, fine: int, outputs: int, mix: nn.Module) -> None:
        super().__init__()
        self.coarse = conv(coarse, outputs)
        self.fine = conv(fine, outputs)
        self.mix = mix

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(double(self.coarse(coarse)) + self.fine(fine))


class Restorer(nn.Module):
    """Estimates the correction from decoder features and the frame's own light levels."""

    def __init__(self, context: int, middle: int, fine: int) -> None:
        super().__init__()
        self.levels8 = conv(6, 32, 3)
        self.merge8 = Merge(context, middle, 32, nn.Identity())
        self.mix8 = nn.Sequential(conv(32, 32, 3), separable(32, 32, 5))
        self.levels4 = conv(6, 16, 3)
        self.merge4 = Merge(32, fine, 16, nn.Identity())
        self.mix4 = conv(16, 16, 3)
        self.maps = nn.Conv2d(16, 4, 1)
        self.wide_maps = nn.Conv2d(32, 4, 1)
        self.airlight = nn.Conv2d(context, 3, 1)
        for layer in (self.maps, self.wide_maps, self.airlight):
            nn.init.zeros_(layer.weight)

    def forward(self, image: Tensor, context: Tensor, middle: Tensor, fine: Tensor) -> Correction:
        # Flare and haze only add light, so the darkest pixels nearby bound them.
        mean4, darkest4 = functional.avg_pool2d(image, 4), -functional.max_pool2d(-image, 4)
        mean8 = functional.avg_pool2d(mean4, 2)
        darkest8 = -functional.max_pool2d(-darkest4, 6, 2, 2)
        wide = self.merge8(context, middle) + self.levels8(torch.cat([mean8, darkest8], 1))
        wide = self.mix8(wide)
        near = self.mix4(self.merge4(wide, fine) + self.levels4(torch.cat([mean4, darkest4], 1)))
        maps = (self.maps(near) + double(self.wide_maps(wide))).float()
        veil, haze = (maps - 2).sigmoid().split([3, 1], 1)
        airlight = self.airlight(functional.adaptive_avg_pool2d(context, 1)).float()
        gain = 1 + (MAX_GAIN - 1) * haze * haze
        return Correction(veil * veil, gain, (airlight + 1.5).sigmoid())


class RealtimeNetwork(nn.Module):
    """Reads [N, 3, H, W] in 0 to 1, with sides that are multiples of 32.

    The classifier is a class attention map (CAM-FRN's Eq. 1) averaged over the frame. The map,
    weighted by the classifier's probability, guides the decoder that both tasks share.
    """

    def __init__(self, options: RealtimeOptions, classes: int) -> None:
        super().__init__()
        self.options = options
        self.encoder, (in4, in8, in16, in32) = build_encoder(
            options.encoder, pretrained=options.pretrained
        )
        out16, out8, out4 = options.widths
        self.local = nn.Sequential(conv(in32, 128), separable(128, 128, 7))
        self.scene = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(in32, 128, 1), nn.ReLU())
        self.attention = nn.Sequential(conv(128, 64), nn.Conv2d(64, 2, 1))
        self.guide = nn.Conv2d(2, 128, 1)
        self.merge16 = Merge(128, in16, out16, separable(out16, out16, 5))
        self.merge8 = Merge(out16, in8, out8, separable(out8, out8, 5))
        self.merge4 = Merge(out8, in4, out4, conv(out4, out4, 3))
        self.classes = nn.Conv2d(out4, classes, 1)
        self.coarse_classes = nn.Conv2d(out16, classes, 1)
        self.restorer = Restorer(out16, in8, in4)

    def forward(self, image: Tensor) -> Estimate:
        in4, in8, in16, in32 = self.encoder((image - IMAGENET_MEAN) / IMAGENET_STD)
        context = self.local(in32) + self.scene(in32)
        attention = self.attention(context)
        degraded = functional.adaptive_avg_pool2d(attention, 1)
        context = context + self.guide(attention.sigmoid() * degraded.sigmoid())
        out16 = self.merge16(context, in16)
        out4 = self.merge4(self.merge8(out16, in8), in4)
        correction = self.restorer(image, out16, in8, in4)
        return Estimate(self.classes(out4), self.coarse_classes(out16), degraded, correction)
