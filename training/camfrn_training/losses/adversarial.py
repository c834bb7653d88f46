"""Least-squares adversarial losses."""

from torch import Tensor, nn


def adversarial_losses(discriminator: nn.Module, fake: Tensor, real: Tensor) -> tuple[Tensor, ...]:
    """Return the generator's loss (Eq. 23) and the discriminator's (Eq. 25).

    Each has a gradient for its own network alone, so one backward pass of the sum trains both.
    """
    discriminator.requires_grad_(False)
    fooled = (1 - discriminator(fake).float()).square().mean()
    discriminator.requires_grad_(True)
    missed = discriminator(fake.detach()).float().square().mean()
    doubted = (discriminator(real).float() - 1).square().mean()
    return fooled, (missed + doubted) / 2
