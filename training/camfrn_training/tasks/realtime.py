"""How `camfrn-rt` learns."""

from typing import Any

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor
from torch.nn import functional

from camfrn_ros.imaging.palette import VOID
from camfrn_training.losses import SegmentationLoss, restoration_loss
from camfrn_training.networks.correction import enlarge, restore
from camfrn_training.networks.deployed import Deployed, DeployedRealtime
from camfrn_training.networks.realtime import RealtimeNetwork, RealtimeOptions
from camfrn_training.recipe import Recipe, Section
from camfrn_training.tasks.base import Batch, Task, to_floats

# The pretrained encoder learns more slowly than the new layers.
ENCODER_RATE = 0.35


class RealtimeLosses(Section):
    """The `losses` section of a recipe."""

    entropy: NonNegativeFloat = 1
    dice: NonNegativeFloat = 0.7
    coarse: NonNegativeFloat = 0.25
    restoration: NonNegativeFloat = 5
    classifier: NonNegativeFloat = 0.4
    class_weights: list[NonNegativeFloat] = Field(
        [0.7, 0.8, 2, 0.6, 1, 1, 2.2, 1.8, 1, 2.2, 2.2], min_length=VOID, max_length=VOID
    )


class RealtimeTask(Task):
    network: RealtimeNetwork

    def __init__(self, recipe: Recipe, *, pretrained: bool) -> None:
        super().__init__(recipe, pretrained=pretrained)
        self.rate = recipe.schedule.learning_rate
        self.weights = RealtimeLosses(**recipe.losses)
        options = RealtimeOptions(**recipe.network)
        options.pretrained &= pretrained
        self.network = RealtimeNetwork(options, VOID)
        self.segmentation = SegmentationLoss(self.weights.class_weights)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        image = to_floats(batch.image)
        estimate = self.network(image)
        # Both heads work at stride 4, so every other pixel tells them as much as all would.
        # The phase is random, or the maps would learn a shift of half a pixel.
        phase = int(torch.randint(2, ()))
        some = (..., slice(phase, None, 2), slice(phase, None, 2))
        image, target = image[some], to_floats(batch.target)[some]
        with torch.autocast(image.device.type, enabled=False):
            entropy, dice = self.segmentation(enlarge(estimate.logits, image), batch.labels[some])
            coarse, _ = self.segmentation(estimate.coarse_logits, batch.labels[:, 8::16, 8::16])
            restoration = restoration_loss(restore(image, estimate.correction), target)
            classifier = functional.binary_cross_entropy_with_logits(
                estimate.degraded.flatten(1).float(),
                torch.stack([batch.has_flare, batch.has_haze], 1).float(),
            )
        return {
            "entropy": self.weights.entropy * entropy,
            "dice": self.weights.dice * dice,
            "coarse": self.weights.coarse * coarse,
            "restoration": self.weights.restoration * restoration,
            "classifier": self.weights.classifier * classifier,
        }

    def parameter_groups(self) -> list[dict[str, Any]]:
        encoder = list(self.network.encoder.parameters())
        heads = [p for name, p in self.network.named_parameters() if not name.startswith("encoder")]
        return [{"params": heads}, {"params": encoder, "lr": self.rate * ENCODER_RATE}]

    def deploy(self) -> Deployed:
        return DeployedRealtime(self.network)
