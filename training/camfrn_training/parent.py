"""The bundle or run that a recipe starts from, and what the recipe inherits from it."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from camfrn_ros.errors import TrainingError, explain
from camfrn_ros.inference.bundle import WEIGHTS_FILE, load_bundle
from camfrn_training.checkpoint import load_checkpoint
from camfrn_training.recipe import CHECKPOINT_FILE, Recipe


class Parent(NamedTuple):
    recipe: Recipe
    weights: dict[str, Tensor]  # of its network
    bundle: str | None


def load_parent(name: str) -> Parent:
    if Path(name, CHECKPOINT_FILE).exists():
        checkpoint = load_checkpoint(Path(name))
        parts = ((key.partition("."), value) for key, value in checkpoint.averaged.items())
        weights = {rest: value for (owner, _, rest), value in parts if owner == "network"}
        return Parent(checkpoint.recipe, weights, None)
    bundle = load_bundle(name)
    try:
        recipe = Recipe.model_validate(bundle.manifest.recipe)
        return Parent(recipe, load_file(bundle.folder / WEIGHTS_FILE), name)
    except (OSError, SafetensorError, ValidationError) as error:
        raise TrainingError(f"{name} cannot be fine-tuned: {explain(error)}") from error


def inherited(recipe: Recipe, parent: Recipe) -> Recipe:
    """Add the parent's licences and, unless only parts are taken, its network and classes."""
    if recipe.task != parent.task:
        raise TrainingError(f"{parent.name} is not a model of the task {recipe.task}")
    own_terms = "" if recipe.licence in parent.licence else recipe.licence
    child = recipe.model_copy(deep=True)
    child.licence = f"{parent.licence} {own_terms}".strip()
    child.credits = parent.all_credits() | recipe.credits
    if not (recipe.start_from and recipe.start_from.parts):
        # Its encoder's first weights would only be replaced.
        child.network = parent.network | {"pretrained": False} | recipe.network
        child.data.classes = recipe.data.classes or parent.data.classes
    return child
