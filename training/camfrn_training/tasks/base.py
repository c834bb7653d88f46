"""The contract between a model and the trainer."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from camfrn_training.networks.deployed import Deployed
from camfrn_training.parent import Parent
from camfrn_training.recipe import Recipe


class Batch(NamedTuple):
    """Stacked `Sample`s."""

    image: Tensor
    target: Tensor
    labels: Tensor
    has_flare: Tensor
    has_haze: Tensor
    features: Tensor = torch.zeros(0)


class Task(nn.Module, ABC):
    """A network with its losses."""

    network: nn.Module
    # The names that a recipe's stages may have. A recipe without stages has one, named "".
    stages: tuple[str, ...] = ("",)
    # Sides of a crop must be multiples of the first of these, and no less than the second.
    crop_limits: tuple[int, int]
    # Whether its bundles carry the weights that fine-tuning starts from.
    is_fine_tuned = False

    @abstractmethod
    def __init__(self, recipe: Recipe, *, pretrained: bool) -> None:
        super().__init__()

    def start_from(self, parent: Parent, parts: list[str]) -> None:
        """Take the weights of some parts of the parent's network, or else of all of it."""
        for part in parts or [""]:
            prefix = f"{part}." if part else ""
            own = {
                k.removeprefix(prefix): v for k, v in parent.weights.items() if k.startswith(prefix)
            }
            self.network.get_submodule(part).load_state_dict(own)

    @abstractmethod
    def enter(self, stage: str, rate: float) -> list[dict[str, Any]]:
        """Freeze what a stage leaves alone, and return its optimiser's parameter groups."""

    @abstractmethod
    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Return the weighted losses. The trainer minimises their sum."""

    @abstractmethod
    def deploy(self) -> Deployed:
        """Wrap the network, sharing its weights, for validation and export."""


def every_other_pixel(*frames: Tensor) -> list[Tensor]:
    """Maps at stride 4 learn as much from these pixels as from all.

    The phase is random, or the maps would learn a shift of half a pixel.
    """
    first = int(torch.randint(2, ()))
    return [each[..., first::2, first::2] for each in frames]
