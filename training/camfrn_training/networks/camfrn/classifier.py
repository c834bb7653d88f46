"""The flare classifier, its class attention map, and the inputs made from that (Eq. 1 to 5)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from camfrn_training.networks.camfrn.options import Extra
from camfrn_training.networks.encoder import build_encoder
from camfrn_training.networks.layers import average, enlarge, normalised

FLARE = 1  # the class of frames that have it


class FlareClassifier(nn.Module):
    """An encoder, global average pooling and one linear layer."""

    def __init__(self, encoder: str, *, pretrained: bool) -> None:
        super().__init__()
        self.encoder, widths = build_encoder(encoder, pretrained=pretrained)
        # Applied before the pooling, the linear layer gives Eq. 1's numerator on the way.
        self.classes = nn.Conv2d(widths[-1], 2, 1, bias=False)
        nn.init.zeros_(self.classes.weight)

    def forward(self, image: Tensor) -> Tensor:
        """Each class's evidence, [N, 2, H / 32, W / 32]. Its spatial mean is the logits."""
        return self.classes(self.encoder(normalised(image))[-1]).float()


def flare_probability(evidence: Tensor) -> Tensor:
    """[N, 1, 1, 1]"""
    return average(evidence).softmax(1)[:, FLARE:]


def attention_map(evidence: Tensor, image: Tensor) -> Tensor:
    """Eq. 1 at the image's size, times the probability: alone, it peaks at 1 on clean frames."""
    flare = evidence[:, FLARE:].relu()
    peak = flare.amax((2, 3), keepdim=True).clamp(min=1e-3)
    return enlarge(flare / peak * flare_probability(evidence), image)


def flare_mask(attention: Tensor, threshold: float) -> Tensor:
    """Eq. 3."""
    return (attention >= threshold).float()


def generator_input(
    image: Tensor, attention: Tensor, mask: Tensor, extras: Sequence[Extra]
) -> Tensor:
    """Eq. 5, from Eq. 2, 3 and 4."""
    made = {"attended": image * attention, "mask": mask, "covered": image * (1 - mask) + mask}
    return torch.cat([image, *(made[name] for name in extras)], 1)
