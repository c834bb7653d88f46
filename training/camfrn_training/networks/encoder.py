"""Pretrained encoders."""

import logging

import timm
import torch
from torch import nn

# timm warns of the classifier's weights, which are left out on purpose.
logging.getLogger("timm.models._builder").setLevel(logging.ERROR)


def build_encoder(name: str, *, pretrained: bool, stride: int = 32) -> tuple[nn.Module, list[int]]:
    """Return a timm model that gives its last four stages' features, and their widths.

    Their strides are 4, 8, 16 and `stride`; at 16, the last stage is dilated.
    """
    encoder = timm.create_model(
        name,
        pretrained=pretrained,
        features_only=True,
        out_indices=(-4, -3, -2, -1),
        output_stride=stride,
    )
    # MobileNets end in a wide 1x1 convolution that serves ImageNet's classifier alone.
    if name.startswith(("mobilenetv3", "mobilenetv4")):
        encoder.blocks[-1] = nn.Identity()  # type: ignore[assignment, operator]
    with torch.no_grad():
        features = encoder.eval()(torch.zeros(1, 3, 32, 32))
    return encoder.train(), [feature.shape[1] for feature in features]
