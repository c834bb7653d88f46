"""The networks that `camfrn bench --peers` times. Their weights are random, as speed allows."""

import torch
from segmentation_models_pytorch import DeepLabV3Plus
from torch import Tensor, nn

from camfrn_ros.imaging.palette import VOID
from camfrn_training.export import exported
from camfrn_training.networks.camfrn.network import CamfrnNetwork
from camfrn_training.networks.camfrn.options import CamfrnOptions


class PapersNetworks(nn.Module):
    """With the yardstick's ResNet-50 in the segmenter; the authors' ResNet-101 is slower still."""

    def __init__(self) -> None:
        super().__init__()
        self.network = CamfrnNetwork(CamfrnOptions(segmenter="resnet50", pretrained=False), VOID)
        # The exporter would drop a layer of zeros.
        for layer in (self.network.generator.output, self.network.classifier.classes):
            layer.reset_parameters()

    def forward(self, image: Tensor) -> Tensor:
        generated, _ = self.network.generate(image, self.network.classifier(image))
        return self.network.segmenter(image + generated.residual)


def peer_graphs(height: int, width: int) -> dict[str, bytes]:
    """Sides are rounded down to the multiple that each network needs."""
    yardstick = DeepLabV3Plus("resnet50", encoder_weights=None, classes=VOID)
    peers = {
        "DeepLabV3+ on ResNet-50": (yardstick, 16),
        "CAM-FRN's three networks": (PapersNetworks(), 4),
    }
    return {
        name: exported(
            model, torch.zeros(1, 3, height // step * step, width // step * step)
        ).SerializeToString()
        for name, (model, step) in peers.items()
    }
