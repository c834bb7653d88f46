"""Losses on a pretrained classifier's features."""

from collections.abc import Sequence

import timm
import torch
from timm.models.vgg import ConvMlp
from torch import Tensor, nn
from torchvision.models.feature_extraction import create_feature_extractor

from camfrn_ros.errors import TrainingError
from camfrn_training.networks.layers import normalised

Features = dict[str, Tensor]
# VGG's classifier, which is cut off anyway, cannot be traced.
UNTRACED = {"leaf_modules": [ConvMlp]}


class Perceptual(nn.Module):
    """A frozen timm model, cut after the last of `layers`."""

    def __init__(self, model: str, layers: Sequence[str], *, pretrained: bool) -> None:
        super().__init__()
        whole = timm.create_model(model, pretrained=pretrained).eval().requires_grad_(False)
        try:
            self.extractor = create_feature_extractor(
                whole, sorted(set(layers)), tracer_kwargs=UNTRACED
            )
        except ValueError as error:
            raise TrainingError(f"{model} lacks one of the layers {', '.join(layers)}") from error

    def forward(self, restored: Tensor, target: Tensor) -> tuple[Features, Features]:
        """Grey images count as RGB ones."""
        found = self.extractor(normalised(restored).expand(-1, 3, -1, -1))
        with torch.no_grad():
            return found, self.extractor(normalised(target).expand(-1, 3, -1, -1))


def content_loss(found: Features, wanted: Features, layers: Sequence[str]) -> Tensor:
    """Eq. 17, summed over the layers."""
    return torch.stack([(found[n] - wanted[n]).abs().mean().float() for n in layers]).sum()


def gram(features: Tensor) -> Tensor:
    # Scaled first, or the sums would overflow FP16.
    flat = features.flatten(2) / features[0].numel() ** 0.5
    return flat @ flat.mT


def style_loss(found: Features, wanted: Features, layers: Sequence[str]) -> Tensor:
    """Eq. 19, summed over the layers."""
    found, wanted = ({name: gram(side[name]) for name in layers} for side in (found, wanted))
    return content_loss(found, wanted, layers)
