"""How OTGAN learns."""

from typing import Any

from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from camfrn_training.losses.adversarial import adversarial_losses
from camfrn_training.losses.perceptual import Perceptual, content_loss
from camfrn_training.networks.deployed import Deployed, to_floats
from camfrn_training.networks.discriminator import patch_discriminator
from camfrn_training.networks.otgan.network import DeployedOtgan, OtganNetwork, OtganOptions, luma
from camfrn_training.recipe import Recipe, Section
from camfrn_training.tasks.base import Batch, Task


class OtganLosses(Section):
    """The `losses` section of a recipe. The four weights are the paper's."""

    content: NonNegativeFloat = 0.5
    smooth_l1: NonNegativeFloat = 1
    mse: NonNegativeFloat = 0.04
    adversarial: NonNegativeFloat = 0.05

    perceptual: str = "vgg16.tv_in1k"
    pretrained: bool = True
    # relu1_2, 2_2 and 3_3.
    content_layers: list[str] = Field([f"features.{n}" for n in (3, 8, 15)], min_length=1)
    discriminator_width: PositiveInt = 64


class OtganTask(Task):
    network: OtganNetwork
    crop_limits = (8, 32)

    def __init__(self, recipe: Recipe, *, pretrained: bool) -> None:
        super().__init__(recipe, pretrained=pretrained)
        self.weights = weights = OtganLosses(**recipe.losses)
        self.network = OtganNetwork(OtganOptions(**recipe.network))
        self.discriminator = patch_discriminator(1, weights.discriminator_width)
        self.perceptual = Perceptual(
            weights.perceptual, weights.content_layers, pretrained=pretrained and weights.pretrained
        )

    def enter(self, stage: str, rate: float) -> list[dict[str, Any]]:
        return [{"params": [*self.network.parameters(), *self.discriminator.parameters()]}]

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        weights = self.weights
        clear, target = self.network(luma(to_floats(batch.image))), luma(to_floats(batch.target))
        found, wanted = self.perceptual(clear, target)
        content = content_loss(found, wanted, weights.content_layers)
        adversarial, discriminator = adversarial_losses(self.discriminator, clear, target)
        return {
            "content": weights.content * content,
            "smooth_l1": weights.smooth_l1 * functional.smooth_l1_loss(clear, target),
            "mse": weights.mse * functional.mse_loss(clear, target),
            "adversarial": weights.adversarial * adversarial,
            "discriminator": discriminator,
        }

    def deploy(self) -> Deployed:
        return DeployedOtgan(self.network)
