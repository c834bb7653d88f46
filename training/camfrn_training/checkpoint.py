"""A run's state on disk. It holds tensors and plain values only, so loading runs no code."""

import os
import pickle
from pathlib import Path
from typing import Any, NamedTuple

import torch

from camfrn_ros.atomic import replacing
from camfrn_ros.errors import TrainingError
from camfrn_training.recipe import CHECKPOINT_FILE, Recipe

FORMAT_VERSION = 1


class Checkpoint(NamedTuple):
    recipe: Recipe
    step: int
    weights: dict[str, Any]
    averaged: dict[str, Any]  # the moving average of `weights`, which is what gets exported
    optimiser: dict[str, Any]
    scores: dict[str, float]  # of `averaged`, if this step was validated
    stage: str = ""


def save_checkpoint(checkpoint: Checkpoint, run: Path) -> None:
    fields = checkpoint._asdict() | {"recipe": checkpoint.recipe.model_dump(mode="json")}
    with replacing(run / CHECKPOINT_FILE) as scratch, scratch.open("wb") as file:
        torch.save(fields | {"format_version": FORMAT_VERSION}, file)
        file.flush()
        os.fsync(file.fileno())


def file_of(path: Path) -> Path:
    """`path` is a run's folder or a checkpoint file."""
    return path / CHECKPOINT_FILE if path.is_dir() else path


def load_checkpoint(path: Path) -> Checkpoint:
    path = file_of(path)
    try:
        fields = torch.load(path, map_location="cpu", weights_only=True)
        if (version := fields.pop("format_version")) > FORMAT_VERSION:
            raise TrainingError(f"{path} has format {version}, which needs a newer camfrn_ros")
        return Checkpoint(**fields | {"recipe": Recipe.model_validate(fields["recipe"])})
    except (OSError, EOFError, RuntimeError, KeyError, pickle.UnpicklingError) as error:
        raise TrainingError(f"{path} is not a readable checkpoint: {error}") from error
