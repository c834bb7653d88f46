"""The contract between a model and the trainer."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from torch import Tensor, nn

from camfrn_training.networks.deployed import Deployed
from camfrn_training.recipe import Recipe


class Batch(NamedTuple):
    """Stacked `Sample`s."""

    image: Tensor
    target: Tensor
    labels: Tensor
    has_flare: Tensor
    has_haze: Tensor


class Task(nn.Module, ABC):
    """A network with its losses."""

    network: nn.Module

    @abstractmethod
    def __init__(self, recipe: Recipe, *, pretrained: bool) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Return the weighted losses. The trainer minimises their sum."""

    @abstractmethod
    def parameter_groups(self) -> list[dict[str, Any]]:
        """The optimiser's groups."""

    @abstractmethod
    def deploy(self) -> Deployed:
        """Wrap the network, sharing its weights, for validation and export."""


def to_floats(frames: Tensor) -> Tensor:
    """uint8 [N, H, W, 3] to [N, 3, H, W] in 0 to 1, channels last in memory."""
    return frames.permute(0, 3, 1, 2).float() / 255
