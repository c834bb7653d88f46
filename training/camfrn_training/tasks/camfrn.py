"""How CAM-FRN learns: the classifier and the segmenter on their own, then the generator."""

from typing import Any, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from camfrn_training.losses import pixels
from camfrn_training.losses.adversarial import adversarial_losses
from camfrn_training.losses.perceptual import Perceptual, content_loss, style_loss
from camfrn_training.losses.segmentation import ClassWeights, SegmentationLoss
from camfrn_training.networks.camfrn.network import CamfrnNetwork, DeployedCamfrn
from camfrn_training.networks.camfrn.options import CamfrnOptions
from camfrn_training.networks.deployed import Deployed, to_floats
from camfrn_training.networks.discriminator import patch_discriminator
from camfrn_training.networks.layers import enlarge
from camfrn_training.recipe import Recipe, Section
from camfrn_training.tasks.base import Batch, Task, every_other_pixel

DISTANCES = {
    "bce": pixels.reconstruction_loss,
    "l1": functional.l1_loss,
    "l2": functional.mse_loss,
}


class CamfrnLosses(Section):
    """The `losses` section of a recipe. The defaults are the authors' weights for Eq. 27."""

    reconstruction: NonNegativeFloat = 1
    divergence: NonNegativeFloat = 1
    content: NonNegativeFloat = 1
    style: NonNegativeFloat = 30
    adversarial: NonNegativeFloat = 0.01
    edge: NonNegativeFloat = 1
    variation: NonNegativeFloat = 2e-6
    # The ablations of Tables 14 to 17, and 18 to 21.
    distance: Literal["bce", "l1", "l2"] = "bce"
    masked: bool = True

    perceptual: str = "vgg19.tv_in1k"
    # relu1_1 to relu5_1; and relu2_2, 3_4, 4_4 and 5_2.
    content_layers: list[str] = Field([f"features.{n}" for n in (1, 6, 11, 20, 29)], min_length=1)
    style_layers: list[str] = Field([f"features.{n}" for n in (8, 17, 26, 31)], min_length=1)
    discriminator_width: PositiveInt = 64
    discriminator_rate: PositiveFloat = 1e-5

    dice: NonNegativeFloat = 0
    class_weights: ClassWeights = {}


class CamfrnTask(Task):
    network: CamfrnNetwork
    # The last is not in the paper: in it, the segmenter goes on to learn from restored frames.
    stages = ("classifier", "segmenter", "generator", "adaptation")
    crop_limits = (4, 68)

    def __init__(self, recipe: Recipe, *, pretrained: bool) -> None:
        super().__init__(recipe, pretrained=pretrained)
        self.weights = weights = CamfrnLosses(**recipe.losses)
        options = CamfrnOptions(**recipe.network)
        options.pretrained &= pretrained
        self.network = CamfrnNetwork(options, recipe.data.label_set.void)
        self.discriminator = patch_discriminator(3, weights.discriminator_width)
        layers = weights.content_layers + weights.style_layers
        self.perceptual = Perceptual(weights.perceptual, layers, pretrained=options.pretrained)
        self.segmentation = SegmentationLoss(recipe.data.label_set, weights.class_weights)

    def enter(self, stage: str, rate: float) -> list[dict[str, Any]]:
        self.stage = stage
        self.requires_grad_(False).eval()
        learners = {
            self.network.get_submodule("segmenter" if stage == "adaptation" else stage): rate
        }
        if stage == "generator":
            learners[self.discriminator] = self.weights.discriminator_rate
        return [
            {"params": list(module.requires_grad_().train().parameters()), "lr": rate}
            for module, rate in learners.items()
        ]

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        image, target = to_floats(batch.image), to_floats(batch.target)
        if self.stage == "classifier":
            logits = self.network.classifier(image).mean((2, 3))
            return {"classifier": functional.cross_entropy(logits, batch.has_flare.long())}
        if self.stage == "segmenter":
            return self.segment(target, batch.labels)
        if self.stage == "adaptation":
            return self.segment(self.restored(image), batch.labels)
        return self.generate(image, target)

    def restored(self, image: Tensor) -> Tensor:
        options = self.network.options
        zoom = options.restore_height / options.segment_height
        size = [round(side * zoom / 4) * 4 for side in image.shape[2:]]
        work = functional.interpolate(image, size, mode="bilinear")
        return self.network.restore(image, work, self.network.classifier(work))

    def segment(self, image: Tensor, labels: Tensor) -> dict[str, Tensor]:
        (labels,) = every_other_pixel(labels)
        logits = enlarge(self.network.segmenter(image), labels[:, None])
        with torch.autocast(image.device.type, enabled=False):
            entropy, dice = self.segmentation(logits, labels)
        return {"entropy": entropy, "dice": self.weights.dice * dice}

    def generate(self, image: Tensor, target: Tensor) -> dict[str, Tensor]:
        """Eq. 27 and 28."""
        weights = self.weights
        generated, mask = self.network.generate(image, self.network.classifier(image))
        restored = image + generated.residual
        with torch.autocast(image.device.type, enabled=False):
            distance = DISTANCES[weights.distance](restored, target)  # type: ignore[operator]
            losses = {
                "reconstruction": weights.reconstruction * distance,
                "edge": weights.edge * pixels.edge_loss(restored, target),
                "variation": weights.variation * pixels.variation_loss(restored),
            }
        if generated.log_variance is not None:
            divergence = pixels.divergence_loss(generated.mean, generated.log_variance)
            losses["divergence"] = weights.divergence * divergence
        losses |= self.compare(restored, target)
        if weights.masked and self.network.options.cam:
            masked = self.compare(restored * mask, target * mask)  # Eq. 7 and 8
            losses |= {f"masked_{name}": loss for name, loss in masked.items()}
        return losses

    def compare(self, restored: Tensor, target: Tensor) -> dict[str, Tensor]:
        """The losses that are taken twice: of whole images, and of their flare regions."""
        weights, (found, wanted) = self.weights, self.perceptual(restored, target)
        adversarial, discriminator = adversarial_losses(self.discriminator, restored, target)
        return {
            "content": weights.content * content_loss(found, wanted, weights.content_layers),
            "style": weights.style * style_loss(found, wanted, weights.style_layers),
            "adversarial": weights.adversarial * adversarial,
            "discriminator": discriminator,
        }

    def deploy(self) -> Deployed:
        return DeployedCamfrn(self.network)
