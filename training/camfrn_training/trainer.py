"""The one training loop."""

import copy
import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader
from tqdm import tqdm

from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import write_png
from camfrn_training.checkpoint import FILE_NAME, Checkpoint, load_checkpoint, save_checkpoint
from camfrn_training.data.samples import TrainingSamples
from camfrn_training.recipe import Recipe, Schedule
from camfrn_training.tasks import build_task
from camfrn_training.tasks.base import Batch
from camfrn_training.validation import Validation

MAX_GRADIENT_NORM = 5.0


def rate_factor(schedule: Schedule, step: int) -> float:
    """The share of the full learning rate at a step, counted from 0."""
    left = (schedule.steps - step) / (schedule.steps * schedule.decay_share)
    return min((step + 1) / (schedule.warmup + 1), 1, left)


def choose_precision(schedule: Schedule) -> str:
    if schedule.precision != "auto":
        return schedule.precision
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    # Emulated bf16 is far slower than FP32.
    return "bf16" if torch.cpu._is_avx512_bf16_supported() else "no"


class Trainer:
    """Trains a recipe into the folder `run`, and resumes if a checkpoint is there."""

    def __init__(self, recipe: Recipe, root: Path, run: Path) -> None:
        self.recipe, self.schedule, self.run = recipe, recipe.schedule, run
        self.accelerator = Accelerator(mixed_precision=choose_precision(self.schedule))
        resumed = load_checkpoint(run) if (run / FILE_NAME).exists() else None
        self.step = resumed.step if resumed else 0
        self.batches = self.load_batches(root)
        self.validation = Validation(recipe.data, root)

        torch.manual_seed(recipe.seed)
        self.task = build_task(recipe, pretrained=resumed is None)
        self.task.to(self.accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.averaged = copy.deepcopy(self.task).requires_grad_(False)
        self.optimiser = torch.optim.AdamW(
            self.task.parameter_groups(),
            self.schedule.learning_rate,
            weight_decay=self.schedule.weight_decay,
            fused=True,
        )
        self.full_rates = [group["lr"] for group in self.optimiser.param_groups]
        if resumed:
            self.restore(resumed)
        self.model, self.optimiser = self.accelerator.prepare(self.task, self.optimiser)

    def restore(self, checkpoint: Checkpoint) -> None:
        if (checkpoint.recipe.task, checkpoint.recipe.network) != (
            self.recipe.task,
            self.recipe.network,
        ):
            raise TrainingError(f"{self.run} holds a run of another network; choose a new folder")
        self.task.load_state_dict(checkpoint.weights)
        self.averaged.load_state_dict(checkpoint.averaged)
        self.optimiser.load_state_dict(checkpoint.optimiser)

    def load_batches(self, root: Path) -> Iterable[Batch]:
        """This process's share of each remaining step's samples."""
        schedule, data = self.schedule, self.recipe.data
        per_step = schedule.batch * self.accelerator.num_processes
        first = schedule.batch * self.accelerator.process_index
        starts = range(self.step * per_step + first, schedule.steps * per_step, per_step)
        on_gpu = self.accelerator.device.type == "cuda"
        # On a CPU, workers would take their cores from the network.
        workers = min(len(os.sched_getaffinity(0)) - 1, 16) if on_gpu else 0
        return DataLoader(
            TrainingSamples(data, root, self.recipe.seed, schedule.final_from * per_step),
            batch_sampler=[list(range(start, start + schedule.batch)) for start in starts],
            num_workers=workers if schedule.workers is None else schedule.workers,
            pin_memory=on_gpu,
        )

    def fit(self) -> None:
        totals: Counter[str] = Counter()
        quiet = not self.accelerator.is_main_process
        with tqdm(total=self.schedule.steps, initial=self.step, unit="step", disable=quiet) as bar:
            for batch in self.batches:
                losses = self.learn(Batch(*(part.to(self.accelerator.device) for part in batch)))
                totals.update(losses | {"steps": 1})
                bar.set_postfix(loss=f"{sum(losses.values()):.3f}", refresh=False)
                bar.update()
                validate = self.is_due(self.schedule.validate_every)
                if not quiet and (validate or self.is_due(self.schedule.checkpoint_every)):
                    steps = totals.pop("steps")
                    means = {name: round(total / steps, 4) for name, total in totals.items()}
                    self.record(means, validate=validate)
                    totals.clear()
        self.accelerator.end_training()

    def is_due(self, period: int) -> bool:
        return self.step % period == 0 or self.step == self.schedule.steps

    def learn(self, batch: Batch) -> dict[str, float]:
        """Take one optimiser step."""
        torch.manual_seed(self.recipe.seed + self.step)
        for group, rate in zip(self.optimiser.param_groups, self.full_rates, strict=True):
            group["lr"] = rate * rate_factor(self.schedule, self.step)
        if self.step >= self.schedule.final_from:
            for module in self.task.modules():
                if isinstance(module, torch.nn.BatchNorm2d):
                    module.eval()
        losses = self.model(batch)
        loss = sum(losses.values())
        if not torch.isfinite(self.accelerator.reduce(loss.detach())):
            raise TrainingError(
                f"the loss is not finite at step {self.step + 1}; the last checkpoint is intact"
            )
        self.accelerator.backward(loss)
        self.accelerator.clip_grad_norm_(self.task.parameters(), MAX_GRADIENT_NORM)
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.step += 1
        self.update_average()
        return {name: value.item() for name, value in losses.items()}

    def update_average(self) -> None:
        share = 1 - min(self.schedule.ema, self.step / (self.step + 9))
        states = (self.averaged.state_dict().values(), self.task.state_dict().values())
        for mean, value in zip(*states, strict=True):
            if mean.is_floating_point():
                mean.lerp_(value, share)

    def record(self, losses: dict[str, float], *, validate: bool) -> None:
        """Write the checkpoint, a line of the log and, after validating, a sheet of samples."""
        states = self.task.state_dict(), self.averaged.state_dict(), self.optimiser.state_dict()
        if not all(value.isfinite().all() for value in states[0].values()):
            raise TrainingError(
                f"weights diverged by step {self.step}; the last checkpoint is intact"
            )
        scores: dict[str, float] = {}
        if validate:
            scores, sheet = self.validation(self.averaged.deploy())
            write_png(self.run / "samples" / f"{self.step:06d}.png", sheet)
            tqdm.write(f"step {self.step}: {scores}")
        save_checkpoint(Checkpoint(self.recipe, self.step, *states, scores), self.run)
        with (self.run / "log.jsonl").open("a") as log:
            print(json.dumps({"step": self.step} | losses | scores), file=log)
