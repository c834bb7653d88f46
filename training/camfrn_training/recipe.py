"""A recipe: the YAML file that says what to train, on what, and how."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
    TypeAdapter,
    ValidationError,
)

from camfrn_ros.errors import TrainingError, explain
from camfrn_ros.inference.bundle import Channel
from camfrn_ros.resources import find_resource, shipped
from camfrn_ros.synthesis.degrade import Kind
from camfrn_training.data.labels import CAMVID, LabelSet

# A run's recipe is stored in it.
CHECKPOINT_FILE = "checkpoint.pt"

Colour = tuple[Channel, Channel, Channel]
Classes = Annotated[dict[str, Colour], Field(min_length=2, max_length=254)]
Share = Annotated[float, Field(ge=0, le=1)]
Mix = Annotated[dict[Kind, PositiveFloat], Field(min_length=1)]


class Section(BaseModel):
    """A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid")


class Source(Section):
    """One data set. `path` is relative to the data root."""

    layout: str
    path: Path
    # Several are joined by +, as in train+val.
    split: str = "train"
    credit: str
    licence: str
    weight: PositiveFloat = 1
    # Frames are scaled to a height in this range before a crop is taken.
    heights: tuple[PositiveInt, PositiveInt] = (300, 520)
    # How far exposure and colour are varied; 1 is mild.
    regrade: NonNegativeFloat = 1
    # Replaces the recipe's mix of degradations for this source.
    mix: Mix | None = None
    # In a layout of pairs, how often its own degraded frame replaces a synthetic one.
    recorded: Share = 0.2
    # A frame's height in the teacher's patches.
    teacher_rows: PositiveInt = 22


class Gather(Section):
    """Takes the data root for one recording or folder, and copies frames of it into the run."""

    frames: Annotated[int, Field(ge=2)]
    topic: str | None = None


class Data(Section):
    # Names and colours, in the order of their ids. CamVid's, unless given or inherited.
    classes: Classes | None = None
    gather: Gather | None = None
    train: list[Source] = Field(min_length=1)
    validation: Source
    validation_frames: PositiveInt = 34
    # Confines training and validation to one half of each source.
    fold: Literal[1, 2] | None = None
    mix: Mix = {"clean": 0.3, "sun": 0.45, "night": 0.1, "haze": 0.15}
    flare_images: Path | None = None
    # Whether to vary the camera, add lamps and noise, and aim crops at rare classes.
    augment: bool = True
    # How often a crop gets the small things of another pasted in.
    paste: Share = 0
    # How often a crop keeps the camera's own exposure and colour.
    ungraded: Share = 0
    # How often a daylit crop is darkened, as if against the light.
    backlit: Share = 0
    # How often a crop is sharpened, to look like a large frame brought to the working size.
    sharpened: Share = 0
    # How often a crop that has no sky, sun or haze gets a lamp that lights up its surroundings.
    spotlit: Share = 0
    # A timm vision transformer to learn from.
    teacher: str | None = None
    # Multiplies every source's `heights`.
    zoom: PositiveFloat = 1
    crop: tuple[PositiveInt, PositiveInt] = (256, 320)
    # Also the size that validation works at.
    final_crop: tuple[PositiveInt, PositiveInt] = (352, 480)

    @property
    def label_set(self) -> LabelSet:
        return LabelSet.of(self.classes) if self.classes else CAMVID


class Schedule(Section):
    """The rate warms up, holds, and falls to zero over the last `decay_share` of the steps."""

    steps: PositiveInt
    batch: PositiveInt = 8
    optimiser: Literal["adamw", "muon"] = "adamw"
    learning_rate: PositiveFloat = 2e-3
    weight_decay: NonNegativeFloat = 0.02
    warmup: NonNegativeInt = 150
    decay_share: Share = 0.6
    # 0 leaves gradients as they are.
    max_gradient_norm: NonNegativeFloat = 5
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


class Stage(Section):
    """The keys of `data` and `schedule` that differ in one stage of training."""

    data: dict[str, Any] = {}
    schedule: dict[str, Any] = {}


class Start(Section):
    """A bundle or a run, whose weights the network, or only some parts of it, start from."""

    path: str
    parts: list[str] = []


class Recipe(Section):
    name: str
    task: str
    # The terms on which the weights may be used. They follow from those of the data.
    licence: str = ""
    # Data that the weights derive from, besides `data.train`, and its licences.
    credits: dict[str, str] = {}
    seed: NonNegativeInt = 0
    # The task gives these two sections their meaning, and checks them.
    network: dict[str, Any] = {}
    losses: dict[str, Any] = {}
    data: Data
    schedule: Schedule
    stages: dict[str, Stage] = {}
    start_from: Start | None = None

    def all_credits(self) -> dict[str, str]:
        return self.credits | {source.credit: source.licence for source in self.data.train}

    def by_stage(self) -> dict[str, "Recipe"]:
        """The recipe as each stage follows it, in order."""
        return {name: self.at(stage) for name, stage in self.stages.items()} or {"": self}

    def at(self, stage: Stage) -> "Recipe":
        fields = self.model_dump()
        changes = {section: fields[section] | keys for section, keys in stage}
        return Recipe.model_validate(fields | changes | {"stages": {}})


def merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    # A mix is one value: its shares only make sense together.
    nested = {key: merged(base.get(key), value) for key, value in changes.items() if key != "mix"}
    return base | changes | nested


@contextmanager
def reading(origin: Path) -> Iterator[None]:
    try:
        yield
    except (yaml.YAMLError, ValidationError) as error:
        raise TrainingError(f"recipe {origin}: {explain(error)}") from error


def read_fields(path: Path) -> Any:
    """A file's keys, over those of the shipped recipe that it `extends`."""
    with reading(path):
        fields = yaml.safe_load(path.read_bytes())
    if not isinstance(fields, dict) or "extends" not in fields:
        return fields
    base = find_resource("recipes", str(fields.pop("extends")), ".yaml", TrainingError)
    if base.parent != shipped("recipes"):
        raise TrainingError(f"recipe {path}: extends must name a shipped recipe")
    return merged(read_fields(base), fields)


def load_recipe(name: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a shipped recipe or a YAML file. Overrides look like `schedule.steps=100`."""
    path = find_resource("recipes", name, ".yaml", TrainingError)
    return overridden(read_fields(path), overrides, path)


def overridden(fields: Any, overrides: Sequence[str], origin: Path) -> Recipe:
    with reading(origin):
        for override in overrides:
            apply_override(fields, override)
        recipe = Recipe.model_validate(fields)
        recipe.by_stage()
    return recipe


def load_classes(path: Path) -> Classes:
    try:
        return TypeAdapter(Classes).validate_python(yaml.safe_load(path.read_bytes()))
    except (yaml.YAMLError, ValidationError) as error:
        advice = "each line should look like `road: [128, 64, 128]`"
        raise TrainingError(f"{path}: {explain(error)}; {advice}") from error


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
