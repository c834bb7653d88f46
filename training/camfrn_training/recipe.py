"""A recipe: the YAML file that says what to train, on what, and how."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from camfrn_ros.errors import TrainingError, explain
from camfrn_ros.resources import find_resource
from camfrn_ros.synthesis.degrade import Kind

Side = Annotated[int, Field(gt=0, multiple_of=32)]
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    """A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid")


class Source(Section):
    """One data set. `path` is relative to the data root."""

    layout: str
    path: Path
    split: str = "train"
    credit: str
    licence: str
    weight: PositiveFloat = 1
    # Frames are scaled to a height in this range before a crop is taken.
    heights: tuple[PositiveInt, PositiveInt] = (300, 520)
    # How far exposure and colour are varied; 1 is mild.
    regrade: NonNegativeFloat = 1
    # Replaces the recipe's mix of degradations for this source.
    mix: dict[Kind, NonNegativeFloat] | None = None


class Data(Section):
    train: list[Source] = Field(min_length=1)
    validation: Source
    validation_frames: PositiveInt = 34
    mix: dict[Kind, NonNegativeFloat] = {"clean": 0.3, "sun": 0.45, "night": 0.1, "haze": 0.15}
    flare_images: Path | None = None
    crop: tuple[Side, Side] = (256, 320)
    final_crop: tuple[Side, Side] = (352, 480)


class Schedule(Section):
    """The rate warms up, holds, and falls to zero over the last `decay_share` of the steps."""

    steps: PositiveInt
    batch: PositiveInt = 8
    learning_rate: PositiveFloat = 2e-3
    weight_decay: NonNegativeFloat = 0.02
    warmup: NonNegativeInt = 150
    decay_share: Annotated[float, Field(gt=0, le=1)] = 0.6
    # The last steps train the network as it is deployed: on `final_crop`, with fixed batch norms.
    final_share: Share = 0.12
    ema: Share = 0.995
    checkpoint_every: PositiveInt = 100
    validate_every: PositiveInt = 1000
    precision: Literal["auto", "no", "bf16", "fp16"] = "auto"
    workers: NonNegativeInt | None = None

    @property
    def final_from(self) -> int:
        return round(self.steps * (1 - self.final_share))


class Recipe(Section):
    name: str
    task: str
    # The terms on which the weights may be used. They follow from those of the data.
    licence: str = ""
    seed: NonNegativeInt = 0
    # The task gives these two sections their meaning, and checks them.
    network: dict[str, Any] = {}
    losses: dict[str, Any] = {}
    data: Data
    schedule: Schedule


def load_recipe(name: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a shipped recipe or a YAML file. Overrides look like `schedule.steps=100`."""
    path = find_resource("recipes", name, ".yaml", TrainingError)
    try:
        fields = yaml.safe_load(path.read_bytes())
        for override in overrides:
            apply_override(fields, override)
        return Recipe.model_validate(fields)
    except (yaml.YAMLError, ValidationError) as error:
        raise TrainingError(f"recipe {path}: {explain(error)}") from error


def apply_override(fields: Any, override: str) -> None:
    key, equals, value = override.partition("=")
    if not equals:
        raise TrainingError(f"{override!r} should look like schedule.steps=100")
    *parents, last = (int(part) if part.isdecimal() else part for part in key.split("."))
    try:
        for parent in parents:
            fields = fields.setdefault(parent, {}) if isinstance(fields, dict) else fields[parent]
        fields[last] = yaml.safe_load(value)
    except (IndexError, TypeError) as error:
        raise TrainingError(f"the recipe has no {key}") from error
