"""How `camfrn-rt` learns."""

import copy
from typing import Any

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from camfrn_ros.errors import TrainingError
from camfrn_training.data.teacher import FEATURES
from camfrn_training.losses.pixels import harm_loss, lights_loss, restoration_loss
from camfrn_training.losses.segmentation import SMALL_THINGS_FIRST, ClassWeights, SegmentationLoss
from camfrn_training.networks.deployed import Deployed, to_floats
from camfrn_training.networks.layers import enlarge, fix_norms
from camfrn_training.networks.realtime.deployed import DeployedRealtime
from camfrn_training.networks.realtime.network import Estimate, RealtimeNetwork
from camfrn_training.networks.realtime.options import STRIDE, RealtimeOptions
from camfrn_training.networks.realtime.physics import unflared
from camfrn_training.parent import Parent
from camfrn_training.recipe import Recipe, Section
from camfrn_training.tasks.base import Batch, Task, every_other_pixel


class RealtimeLosses(Section):
    """The `losses` section of a recipe."""

    entropy: NonNegativeFloat = 1
    dice: NonNegativeFloat = 0.7
    coarse: NonNegativeFloat = 0.25
    restoration: NonNegativeFloat = 5
    # The restoration loss again, where the class attention map sees flare (CAM-FRN's Eq. 7 and 8).
    masked: NonNegativeFloat = 0
    # Of errors on lamps and the sun.
    lights: NonNegativeFloat = 0
    # Of leaving a pixel worse than it came.
    harm: NonNegativeFloat = 0
    unveiler: NonNegativeFloat = 1
    classifier: NonNegativeFloat = 0.4
    # Draws the decoder's features to those of `data.teacher`.
    imitation: NonNegativeFloat = 1
    # Holds the segmentation of unlabelled frames to that of the network that training starts from.
    distillation: NonNegativeFloat = 0
    class_weights: ClassWeights = SMALL_THINGS_FIRST
    # Of the learning rate. With too much, the encoder forgets what ImageNet taught it.
    encoder_share: NonNegativeFloat = 0.35


class RealtimeTask(Task):
    network: RealtimeNetwork
    stages = ("", "crops", "frames")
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
        self.imitator = nn.Conv2d(options.widths[0], FEATURES, 1) if recipe.data.teacher else None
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
        image, target = to_floats(batch.image), to_floats(batch.target)
        estimate = self.network(image)
        image, target, labels = every_other_pixel(image, target, batch.labels)
        with torch.autocast(image.device.type, enabled=False):
            losses = self.segment(estimate, batch, labels)
            losses |= self.restore(estimate, image, target)
            losses["classifier"] = functional.binary_cross_entropy_with_logits(
                estimate.verdict.flatten(1),
                torch.stack([batch.has_flare, batch.has_haze], 1).float(),
            )
        unlabelled = (batch.labels == self.label_set.void).flatten(1).all(1)
        if self.teacher and unlabelled.any():
            taught = self.teacher(to_floats(batch.target[unlabelled])).logits.float().log_softmax(1)
            found = estimate.logits[unlabelled].float().log_softmax(1)
            divergence = (taught.exp() * (taught - found)).sum(1).mean()
            losses["distillation"] = divergence
        return {name: getattr(self.weights, name) * loss for name, loss in losses.items()}

    def segment(self, estimate: Estimate, batch: Batch, labels: Tensor) -> dict[str, Tensor]:
        features = estimate.features.float()
        entropy, dice = self.segmentation(enlarge(estimate.logits, labels[:, None]), labels)
        coarse_logits = self.network.coarse_classes(features)
        coarse, _ = self.segmentation(coarse_logits, batch.labels[:, 8::16, 8::16])
        losses = {"entropy": entropy, "dice": dice, "coarse": coarse}
        if self.imitator:
            found = functional.normalize(self.imitator(features), dim=1).permute(0, 2, 3, 1)
            losses["imitation"] = 1 - (found * batch.features).sum(3).mean()
        return losses

    def restore(self, estimate: Estimate, image: Tensor, target: Tensor) -> dict[str, Tensor]:
        restored = estimate.correction.restore(image)
        losses = {"restoration": restoration_loss(restored, target)}
        if self.weights.lights:
            losses["lights"] = lights_loss(restored, target)
        if self.weights.harm:
            losses["harm"] = harm_loss(restored, image, target)
        if self.weights.masked:
            mask = enlarge(estimate.attention[:, :1].detach().float().sigmoid(), image)
            losses["masked"] = restoration_loss(restored * mask, target * mask)
        if estimate.rough_flare is not None:
            rough = unflared(functional.avg_pool2d(image, 2), estimate.rough_flare)
            losses["unveiler"] = restoration_loss(rough, functional.avg_pool2d(target, 2))
        return losses

    def enter(self, stage: str, rate: float) -> list[dict[str, Any]]:
        options, layers = self.network.options, dict(self.network.encoder.named_modules())
        if options.fixed_norms:
            fix_norms(self.network.encoder)
        for name in options.frozen:
            if name not in layers:
                raise TrainingError(f"network.frozen names {name}, a layer that the encoder lacks")
            layers[name].requires_grad_(False).eval()
        encoder = list(self.network.encoder.parameters())
        apart = ("network.encoder", "teacher")
        heads = [p for name, p in self.named_parameters() if not name.startswith(apart)]
        return [{"params": heads}, {"params": encoder, "lr": rate * self.weights.encoder_share}]

    def deploy(self) -> Deployed:
        return DeployedRealtime(self.network)
