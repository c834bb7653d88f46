"""A run: a recipe's stages, trained in turn into one folder."""

import os
from pathlib import Path

import torch
from accelerate import Accelerator

from camfrn_ros.errors import TrainingError, explain
from camfrn_training.checkpoint import Checkpoint, load_checkpoint
from camfrn_training.data.gather import gather
from camfrn_training.parent import Parent, inherited, load_parent
from camfrn_training.precision import choose_precision
from camfrn_training.recipe import CHECKPOINT_FILE, Recipe
from camfrn_training.tasks import build_task
from camfrn_training.tasks.base import Task
from camfrn_training.trainer import Trainer
from camfrn_training.validation import Validation


def start_accelerator(recipe: Recipe) -> Accelerator:
    """Under torchrun, this joins the other processes."""
    precision = choose_precision(recipe.schedule)
    return Accelerator(cpu=not torch.cuda.is_available(), mixed_precision=precision)


def task_of(checkpoint: Checkpoint) -> Task:
    """The checkpoint's model, with its averaged weights."""
    task = build_task(checkpoint.recipe, pretrained=False)
    task.load_state_dict(checkpoint.averaged)
    return task


def first_task(recipe: Recipe, parent: Parent | None) -> Task:
    task = build_task(recipe, pretrained=True)
    if parent and (start := recipe.start_from):
        try:
            task.start_from(parent, start.parts)
        except (AttributeError, KeyError, RuntimeError) as error:
            raise TrainingError(
                f"{start.path} does not fit the network: {explain(error)}"
            ) from error
    return task


def gathered(
    recipe: Recipe, parent: Parent | None, source: Path, run: Path, accelerator: Accelerator
) -> Path:
    """The data root: `source` itself, or the frames that the recipe gathers from it."""
    data, root = recipe.data, run / "frames"
    if not data.gather:
        return source
    has_classes = parent and set(data.label_set.names) <= set(parent.recipe.data.label_set.names)
    if not has_classes and not (source / "labels").is_dir():
        raise TrainingError(f"to learn classes, {source} must be a folder of images/ and labels/")
    note, origin = run / "source.txt", f"{source.resolve()}\n{data.gather}\n{data.classes}\n"
    with accelerator.main_process_first():
        if not root.exists():
            gather(source, data.gather, data.label_set, parent and parent.bundle, root)
            note.write_bytes(os.fsencode(origin))
    if note.exists() and note.read_bytes() != os.fsencode(origin):
        raise TrainingError(f"{run} holds a run on other data or classes; choose a new folder")
    return root


def check_resumable(recipe: Recipe, last: Checkpoint, run: Path) -> None:
    kept, asked = ((r.task, r.network, r.data.classes, r.data.fold) for r in (last.recipe, recipe))
    if kept != asked or last.stage not in recipe.by_stage():
        raise TrainingError(
            f"{run} holds a run of another network; choose a new folder, "
            "or give the run in place of a recipe to resume it"
        )


def train(recipe: Recipe, root: Path, run: Path, accelerator: Accelerator) -> Checkpoint:
    """Train into the folder `run`, going on from its checkpoint if it has one."""
    parent = load_parent(recipe.start_from.path) if recipe.start_from else None
    last = load_checkpoint(run) if (run / CHECKPOINT_FILE).exists() else None
    if parent:
        # A later release may ship another model under the parent's name.
        recipe = inherited(recipe, (last or parent).recipe)
    if last:
        check_resumable(recipe, last, run)
    root = gathered(recipe, parent, root, run, accelerator)
    stages = list(recipe.by_stage())
    validation = Validation(recipe.data, root)
    # Made before any of them trains, so that a fault in the last one's data shows at once.
    trainers = [
        Trainer(recipe, stage, root, run, validation, accelerator)
        for stage in stages[stages.index(last.stage) if last else 0 :]
    ]
    while trainers:
        torch.manual_seed(recipe.seed)
        task = build_task(recipe, pretrained=False) if last else first_task(recipe, parent)
        last = trainers.pop(0).fit(task, last)
        accelerator.free_memory()
    assert last
    return last
