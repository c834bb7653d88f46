"""How `camfrn-rt` learns."""

import copy
from typing import Any

import torch
from pydantic import NonNegativeFloat
from torch import Tensor
from torch.nn import functional

from camfrn_training.losses.pixels import restoration_loss
from camfrn_training.losses.segmentation import SMALL_THINGS_FIRST, ClassWeights, SegmentationLoss
from camfrn_training.networks.deployed import Deployed, to_floats
from camfrn_training.networks.layers import enlarge
from camfrn_training.networks.realtime.correction import restore
from camfrn_training.networks.realtime.deployed import DeployedRealtime
from camfrn_training.networks.realtime.network import STRIDE, RealtimeNetwork, RealtimeOptions
from camfrn_training.parent import Parent
from camfrn_training.recipe import Recipe, Section
from camfrn_training.tasks.base import Batch, Task, every_other_pixel

# The pretrained encoder learns more slowly than the new layers.
ENCODER_RATE = 0.35


class RealtimeLosses(Section):
    """The `losses` section of a recipe."""

    entropy: NonNegativeFloat = 1
    dice: NonNegativeFloat = 0.7
    coarse: NonNegativeFloat = 0.25
    restoration: NonNegativeFloat = 5
    classifier: NonNegativeFloat = 0.4
    # Holds the segmentation of unlabelled frames to that of the network that training starts from.
    distillation: NonNegativeFloat = 0
    class_weights: ClassWeights = SMALL_THINGS_FIRST


class RealtimeTask(Task):
    network: RealtimeNetwork
    crop_limits = (STRIDE, STRIDE)
    is_fine_tuned = True

    def __init__(self, recipe: Recipe, *, pretrained: bool) -> None:
        super().__init__(recipe, pretrained=pretrained)
        self.weights = RealtimeLosses(**recipe.losses)
        options = RealtimeOptions(**recipe.network)
        options.pretrained &= pretrained
        self.label_set = recipe.data.label_set
        self.network = RealtimeNetwork(options, self.label_set.void)
        self.segmentation = SegmentationLoss(self.label_set, self.weights.class_weights)
        self.teacher = None
        if self.weights.distillation:
            self.teacher = copy.deepcopy(self.network).eval().requires_grad_(False)

    def start_from(self, parent: Parent, parts: list[str]) -> None:
        """A class that the parent has by name keeps its weights, and a new one starts afresh."""
        known, weights = parent.recipe.data.label_set.names, dict(parent.weights)
        for key, fresh in self.network.state_dict().items():
            if key.startswith(("classes.", "coarse_classes.")):
                rows = dict(zip(known, weights[key], strict=True))
                named = zip(self.label_set.names, fresh, strict=True)
                weights[key] = torch.stack([rows.get(name, row) for name, row in named])
        super().start_from(parent._replace(weights=weights), parts)
        if self.teacher:
            self.teacher.load_state_dict(self.network.state_dict())

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        image = to_floats(batch.image)
        estimate = self.network(image)
        some = every_other_pixel()
        image, target = image[some], to_floats(batch.target)[some]
        with torch.autocast(image.device.type, enabled=False):
            entropy, dice = self.segmentation(enlarge(estimate.logits, image), batch.labels[some])
            coarse, _ = self.segmentation(estimate.coarse_logits, batch.labels[:, 8::16, 8::16])
            restoration = restoration_loss(restore(image, estimate.correction), target)
            classifier = functional.binary_cross_entropy_with_logits(
                estimate.degraded.flatten(1).float(),
                torch.stack([batch.has_flare, batch.has_haze], 1).float(),
            )
        losses = {
            "entropy": self.weights.entropy * entropy,
            "dice": self.weights.dice * dice,
            "coarse": self.weights.coarse * coarse,
            "restoration": self.weights.restoration * restoration,
            "classifier": self.weights.classifier * classifier,
        }
        unlabelled = (batch.labels == self.label_set.void).flatten(1).all(1)
        if self.teacher and unlabelled.any():
            taught = self.teacher(to_floats(batch.target[unlabelled])).logits.float().log_softmax(1)
            found = estimate.logits[unlabelled].float().log_softmax(1)
            divergence = (taught.exp() * (taught - found)).sum(1).mean()
            losses["distillation"] = self.weights.distillation * divergence
        return losses

    def enter(self, stage: str, rate: float) -> list[dict[str, Any]]:
        encoder = list(self.network.encoder.parameters())
        heads = [p for name, p in self.network.named_parameters() if not name.startswith("encoder")]
        return [{"params": heads}, {"params": encoder, "lr": rate * ENCODER_RATE}]

    def deploy(self) -> Deployed:
        return DeployedRealtime(self.network)
