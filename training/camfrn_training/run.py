"""A run: a recipe's stages, trained in turn into one folder."""

from pathlib import Path

import torch
from accelerate import Accelerator

from camfrn_ros.errors import TrainingError
from camfrn_training.checkpoint import FILE_NAME, Checkpoint, load_checkpoint
from camfrn_training.recipe import Recipe, Schedule
from camfrn_training.tasks import build_task
from camfrn_training.tasks.base import Task
from camfrn_training.trainer import Trainer


def choose_precision(schedule: Schedule) -> str:
    if schedule.precision != "auto":
        return schedule.precision
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    # Emulated bf16 is far slower than FP32.
    return "bf16" if torch.cpu._is_avx512_bf16_supported() else "no"


def start_accelerator(recipe: Recipe) -> Accelerator:
    """Under torchrun, this joins the other processes."""
    precision = choose_precision(recipe.schedule)
    return Accelerator(cpu=not torch.cuda.is_available(), mixed_precision=precision)


def task_of(checkpoint: Checkpoint) -> Task:
    """The checkpoint's model, with its averaged weights."""
    task = build_task(checkpoint.recipe, pretrained=False)
    task.load_state_dict(checkpoint.averaged)
    return task


def first_task(recipe: Recipe) -> Task:
    task = build_task(recipe, pretrained=True)
    if start := recipe.start_from:
        donor = task_of(load_checkpoint(Path(start.path))).network
        for part in start.parts:
            try:
                weights = donor.get_submodule(part).state_dict()
                task.network.get_submodule(part).load_state_dict(weights)
            except (AttributeError, RuntimeError) as error:
                raise TrainingError(f"the {part} of {start.path} does not fit: {error}") from error
    return task


def resumable(recipe: Recipe, run: Path) -> Checkpoint | None:
    if not (run / FILE_NAME).exists():
        return None
    last = load_checkpoint(run)
    same = (last.recipe.task, last.recipe.network) == (recipe.task, recipe.network)
    if not same or last.stage not in recipe.by_stage():
        raise TrainingError(f"{run} holds a run of another network; choose a new folder")
    return last


def train(recipe: Recipe, root: Path, run: Path, accelerator: Accelerator) -> Checkpoint:
    """Train into the folder `run`, going on from its checkpoint if it has one."""
    last = resumable(recipe, run)
    stages = list(recipe.by_stage())
    # Made before any of them trains, so that a fault in the last one's data shows at once.
    trainers = [
        Trainer(recipe, stage, root, run, accelerator)
        for stage in stages[stages.index(last.stage) if last else 0 :]
    ]
    for trainer in trainers:
        torch.manual_seed(recipe.seed)
        task = build_task(recipe, pretrained=False) if last else first_task(recipe)
        last = trainer.fit(task, last)
        accelerator.free_memory()
    assert last
    return last
