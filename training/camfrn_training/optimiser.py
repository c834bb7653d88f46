"""AdamW, alone or with Muon (Jordan et al.) for the dense convolutions."""

from typing import Any

import torch
from torch import Tensor

from camfrn_training.recipe import Schedule

MOMENTUM = 0.95
# A quintic that drives singular values towards 1, and how often it is applied.
QUINTIC, ITERATIONS = (3.4445, -4.775, 2.0315), 5
# The root mean square of AdamW's usual step, so that one rate serves both methods.
STEP_SIZE = 0.2
NARROWEST = 16


def is_dense(weight: Tensor) -> bool:
    """Not a bias, a norm, a depthwise kernel or a head of a few maps."""
    shape = weight.shape
    return weight.ndim == 4 and shape[1] > 1 and min(shape[0], shape[1:].numel()) >= NARROWEST


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        factor = gram.addmm(gram, gram, beta=cubic, alpha=quintic)
        matrix = matrix.addmm(factor, matrix, beta=linear)
    return matrix


class Muon(torch.optim.AdamW):
    """PyTorch's own takes matrices alone, and would need a second optimiser beside it."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None and is_dense(weight):
                    self.move(weight, weight.grad, group["lr"], group["weight_decay"])
                    weight.grad = None
        super().step()

    def move(self, weight: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        state = self.state[weight]
        if not state:
            # AdamW expects a `step` in every state that it loads.
            state.update(momentum=torch.zeros_like(weight), step=torch.zeros(()))
        ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
        direction = orthogonalised(ahead.flatten(1))
        size = STEP_SIZE * max(direction.shape) ** 0.5
        weight.mul_(1 - rate * decay).sub_(direction.reshape_as(weight), alpha=rate * size)


def build_optimiser(groups: list[dict[str, Any]], schedule: Schedule) -> torch.optim.Optimizer:
    rate, decay = schedule.learning_rate, schedule.weight_decay
    if schedule.optimiser == "adamw":
        return torch.optim.AdamW(groups, rate, weight_decay=decay, fused=True)
    # A fused optimiser is trusted to unscale a GPU's FP16 gradients, which `move` does not do.
    return Muon(groups, rate, weight_decay=decay, fused=not torch.cuda.is_available())
