"""FID, on timm's Inception v3. The canonical FID uses other weights, so figures differ from it."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchmetrics.image.fid import FrechetInceptionDistance

from camfrn_ros.arrays import Bytes
from camfrn_training.networks.deployed import to_floats
from camfrn_training.networks.layers import normalised

INCEPTION, SIDE = "inception_v3.tv_in1k", 299


class Pooled(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model, self.num_features = model.eval(), model.num_features

    def forward(self, frames: Tensor) -> Tensor:
        image = to_floats(frames)
        image = functional.interpolate(image, (SIDE, SIDE), mode="bilinear", antialias=True)
        return self.model(normalised(image))


def inception() -> nn.Module:
    return timm.create_model(INCEPTION, pretrained=True, num_classes=0)


class Fid:
    def __init__(self, model: nn.Module) -> None:
        self.metric = FrechetInceptionDistance(Pooled(model))

    @torch.no_grad()
    def add(self, restored: Bytes, target: Bytes) -> None:
        self.metric.update(torch.tensor(restored)[None], real=False)
        self.metric.update(torch.tensor(target)[None], real=True)

    def figures(self) -> dict[str, float]:
        enough = self.metric.real_features_num_samples > 1
        return {"fid": float(self.metric.compute())} if enough else {}
