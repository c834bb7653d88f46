"""Losses on pixels and on the latent. Images are [N, C, H, W] in 0 to 1."""

import torch
from torch import Tensor
from torch.nn import functional

from camfrn_training.networks.layers import enlarge

EDGE_EPSILON = 1e-3
# The cross-entropy's gradient is infinite at black and white, so both are moved in by this.
MARGIN = 0.05


def frames_rms(error: Tensor) -> Tensor:
    """The mean of each frame's root mean square, so that no one frame drowns the rest."""
    return (error.square().mean((1, 2, 3)) + 1e-6).sqrt().mean()


def restoration_loss(restored: Tensor, target: Tensor) -> Tensor:
    """The mean absolute plus the root mean square error."""
    # A clipped target says only that the scene was at least that bright.
    error = torch.where(target < 1, restored, restored.clamp(max=1)) - target
    return error.abs().mean() + frames_rms(error)


def harm_loss(restored: Tensor, image: Tensor, target: Tensor) -> Tensor:
    """Each frame's root mean square of how much further from the target its pixels were moved."""
    return frames_rms(((restored.clamp(max=1) - target).abs() - (image - target).abs()).relu())


def lights_loss(restored: Tensor, target: Tensor) -> Tensor:
    """The mean error on lamps and the sun: bright pixels that do not fill their surroundings."""
    bright = (target.amax(1, keepdim=True) > 0.95).float()
    crowded = functional.avg_pool2d(bright, 8, ceil_mode=True)
    weights = bright * (1 - enlarge(crowded, bright)).square()
    errors = (restored.clamp(max=1) - target).abs().mean(1, keepdim=True)
    return (errors * weights).sum() / (weights.sum() + 1)


def reconstruction_loss(restored: Tensor, target: Tensor) -> Tensor:
    """The likelihood term of Eq. 15: binary cross-entropy."""
    # Clipped in value only, so that a pixel out of range still learns.
    clipped = restored + (restored.clamp(0, 1) - restored).detach()
    found, wanted = (MARGIN + (1 - 2 * MARGIN) * image for image in (clipped, target))
    return functional.binary_cross_entropy(found, wanted)


def divergence_loss(mean: Tensor, log_variance: Tensor) -> Tensor:
    """The prior term of Eq. 15: the mean KL divergence from a unit Gaussian."""
    mean, log_variance = mean.float(), log_variance.float()
    return (mean.square() + log_variance.exp() - 1 - log_variance).mean() / 2


def variation_loss(restored: Tensor) -> Tensor:
    """Eq. 21, as ordinary total variation: each image's sum of squared steps."""
    steps = restored.diff(dim=2).square().sum() + restored.diff(dim=3).square().sum()
    return steps / len(restored)


def edge_loss(restored: Tensor, target: Tensor) -> Tensor:
    """Eq. 22. The Laplacian is linear, so it is taken once, of the difference."""
    error = restored - target
    laplacian = error.diff(2, dim=2)[..., 1:-1] + error.diff(2, dim=3)[..., 1:-1, :]
    return (laplacian.square() + EDGE_EPSILON**2).sqrt().mean()
