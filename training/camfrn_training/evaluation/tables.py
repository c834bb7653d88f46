"""The CAM-FRN paper's tables, reproduced by two-fold cross-validation."""

import logging
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from torch import nn

from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.palette import CLASS_NAMES
from camfrn_ros.synthesis.degrade import Kind
from camfrn_training import run
from camfrn_training.checkpoint import Checkpoint
from camfrn_training.data.folds import entries_of
from camfrn_training.data.samples import fixed_samples, flare_photographs
from camfrn_training.evaluation import fid
from camfrn_training.evaluation.scores import Method, markdown, methods_of, score
from camfrn_training.networks.camfrn.options import EXTRA_CHANNELS
from camfrn_training.recipe import Recipe, Start, load_recipe

log = logging.getLogger(__name__)
Rows = dict[str, list[str]]  # each row's name, and its changes to the recipe


def subsets(names: Sequence[str]) -> list[tuple[str, ...]]:
    """From none of the names to all but one."""
    return [each for size in range(len(names)) for each in combinations(names, size)]


MODULES = ("cam", "adcarb", "self_attention")
PROPOSED: Rows = {"proposed": []}
BY_MODULE = {
    "+".join(used) or "no module": [f"network.{name}=false" for name in MODULES if name not in used]
    for used in subsets(MODULES)
} | PROPOSED
BY_INPUT = {
    "+".join(("image", *used)): [f"network.extras=[{','.join(used)}]"]
    for used in subsets(list(EXTRA_CHANNELS))
} | PROPOSED
BY_LOSS = {
    f"not variational, {name}": ["network.variational=false", f"losses.distance={name}"]
    for name in ("l1", "l2")
} | PROPOSED
BY_MASK = {"no masked losses": ["losses.masked=false"]} | PROPOSED
RESTORATION = ("psnr", "ssim", "fid")
SEGMENTATION = ("class_precision", "class_accuracy", "pixel_accuracy", "miou")
IOU = (*CLASS_NAMES, "miou")


class Table(NamedTuple):
    rows: Rows
    columns: Sequence[str]
    # Whether the segmenter is also scored alone, on the clean frames and on the flared ones.
    baselines: bool = False


# By their numbers for CamVid. The next table is always the same on KITTI.
TABLES = {
    6: Table(BY_MODULE, RESTORATION),
    8: Table(BY_MODULE, SEGMENTATION),
    10: Table(BY_MODULE, IOU),
    12: Table(BY_INPUT, SEGMENTATION),
    14: Table(BY_LOSS, RESTORATION),
    16: Table(BY_LOSS, SEGMENTATION),
    18: Table(BY_MASK, RESTORATION),
    20: Table(BY_MASK, SEGMENTATION),
    22: Table(PROPOSED, RESTORATION),
    24: Table(PROPOSED, SEGMENTATION),
    26: Table(PROPOSED, IOU, baselines=True),
}


class Reproduction:
    """Runs are kept in `out` and resume, so tables that share rows share their training."""

    def __init__(
        self, number: int, recipe: str | None, overrides: Sequence[str], root: Path, out: Path
    ) -> None:
        if number // 2 * 2 not in TABLES:
            raise TrainingError(f"the tables are {min(TABLES)} to {max(TABLES) + 1}")
        self.number, self.table, self.root = number, TABLES[number // 2 * 2], root
        self.name, self.overrides = recipe or ("camfrn", "camfrn-kitti")[number % 2], overrides
        self.recipe = load_recipe(self.name, overrides)
        if self.recipe.task != "camfrn":
            raise TrainingError(f"{self.name} is not a recipe of CAM-FRN")
        self.out, self.kind = out / self.recipe.name, next(iter(self.recipe.data.mix))
        self.accelerator = run.start_accelerator(self.recipe)

    def trained(self, row: str, fold: int) -> Checkpoint:
        """An ablation trains a generator alone, between the proposed model's other networks."""
        changes = [*self.overrides, *self.table.rows[row], f"data.fold={fold}"]
        recipe, folder = load_recipe(self.name, changes), self.out / f"fold{fold}"
        # The paper's segmenter sees clean frames alone, and so favours no row.
        recipe.stages.pop("adaptation", None)
        if row != "proposed":
            start = Start(path=str(folder / "proposed"), parts=["classifier", "segmenter"])
            stages = {"generator": recipe.stages["generator"]}
            recipe = recipe.model_copy(update={"start_from": start, "stages": stages})
        log.info("fold %d: %s", fold, row)
        return run.train(recipe, self.root, folder / row, self.accelerator)

    def tested(
        self, method: Method, recipe: Recipe, kind: Kind, inception: nn.Module | None
    ) -> dict[str, float]:
        data = recipe.data
        entries = entries_of(data.train[0], self.root, data, "test")
        samples = fixed_samples(entries, kind, data.label_set, flare_photographs(data, self.root))
        return score(method, (sample[:3] for sample in samples), inception).figures

    def fold(self, fold: int) -> Iterator[tuple[str, dict[str, float]]]:
        inception = fid.inception() if "fid" in self.table.columns else None
        for row in reversed(self.table.rows):
            checkpoint = self.trained(row, fold)
            if self.accelerator.is_main_process:
                (whole, alone), recipe = methods_of(checkpoint), checkpoint.recipe
                yield row, self.tested(whole, recipe, self.kind, inception)
                if self.table.baselines:
                    yield "without restoration", self.tested(alone, recipe, self.kind, None)
                    yield "original", self.tested(alone, recipe, "clean", None)

    def __call__(self) -> str:
        first, second = dict(self.fold(1)), dict(self.fold(2))
        means = {
            row: {n: float(np.mean([v, second[row].get(n, v)])) for n, v in first[row].items()}
            for row in reversed(first)
        }
        return f"{markdown(means, self.table.columns)}\n\n{self.caption()}"

    def caption(self) -> str:
        data, source = self.recipe.data, self.recipe.data.train[0]
        flares = f"flares from {data.flare_images}" if data.flare_images else "rendered flares"
        changes = f", with {' '.join(self.overrides)}" if self.overrides else ""
        return (
            f"Table {self.number}. Recipe: {self.recipe.name}{changes}. "
            "Protocol: the mean of two folds, each scored on the other; it is not comparable "
            f"with a standard split. Data: {source.split} of {source.credit}, under {flares}, "
            f"added by the `{self.kind}` synthesis. FID is on timm's Inception v3."
        )
