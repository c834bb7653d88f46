"""The one training loop."""

import copy
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader
from tqdm import tqdm

from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import write_png
from camfrn_training.checkpoint import Checkpoint, save_checkpoint
from camfrn_training.data.samples import TrainingSamples
from camfrn_training.depthwise import speed_up_depthwise
from camfrn_training.networks.layers import fix_norms
from camfrn_training.optimiser import build_optimiser
from camfrn_training.recipe import Recipe, Schedule
from camfrn_training.tasks.base import Batch, Task
from camfrn_training.validation import Validation

MOST_WORKERS = 16
CALIBRATION_FOLDER, CALIBRATION_FRAMES = "calibration", 32


def rate_factor(schedule: Schedule, step: int) -> float:
    """The share of the full learning rate at a step, counted from 0."""
    left = (schedule.steps - step) / max(schedule.steps * schedule.decay_share, 1)
    return min((step + 1) / (schedule.warmup + 1), 1, left)


def start_worker(number: int) -> None:
    """Each worker has one core, and OpenCV would start a thread for every core."""
    cv2.setNumThreads(0)


class Trainer:
    """Trains one stage of a recipe into the folder `run`."""

    def __init__(
        self,
        recipe: Recipe,
        stage: str,
        root: Path,
        run: Path,
        validation: Validation,
        accelerator: Accelerator,
    ) -> None:
        self.recipe, self.stage, self.run, self.accelerator = recipe, stage, run, accelerator
        staged = recipe.by_stage()[stage]
        self.schedule = staged.schedule
        self.per_step = self.schedule.batch * accelerator.num_processes
        final_from = self.schedule.final_from * self.per_step
        self.samples = TrainingSamples(staged.data, root, recipe.seed, final_from)
        self.validation = validation
        self.step = 0
        self.scores: dict[str, float] = {}

    def fit(self, task: Task, last: Checkpoint | None) -> Checkpoint:
        """Go on from `last`, a checkpoint of this stage or of the one before."""
        with self.accelerator.main_process_first():
            self.samples.engage_teacher(self.run / "teacher")
        self.prepare(task, last)
        totals: Counter[str] = Counter()
        quiet = not self.accelerator.is_main_process
        steps = self.schedule.steps
        if not quiet and task.deploy().int8_layers:
            self.keep_calibration_frames()
        with tqdm(desc=self.stage, total=steps, initial=self.step, disable=quiet) as bar:
            for batch in self.batches():
                losses = self.learn(Batch(*(part.to(self.accelerator.device) for part in batch)))
                totals.update(losses | {"steps": 1})
                bar.set_postfix(loss=f"{sum(losses.values()):.3f}", refresh=False)
                bar.update()
                validate = self.is_due(self.schedule.validate_every)
                if not quiet and (validate or self.is_due(self.schedule.checkpoint_every)):
                    count = totals.pop("steps")
                    means = {name: round(total / count, 4) for name, total in totals.items()}
                    self.record(means, validate=validate)
                    totals.clear()
        self.accelerator.wait_for_everyone()
        return self.checkpoint()

    def keep_calibration_frames(self) -> None:
        """The samples after the last step's, from which an export takes INT8's ranges."""
        first = self.schedule.steps * self.per_step
        for number in range(CALIBRATION_FRAMES):
            path = self.run / CALIBRATION_FOLDER / f"{number}.png"
            write_png(path, self.samples[first + number].image)

    def prepare(self, task: Task, last: Checkpoint | None) -> None:
        schedule, resumed = self.schedule, last is not None and last.stage == self.stage
        if last:
            task.load_state_dict(last.averaged)
        task.to(self.accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.task, self.averaged = task, copy.deepcopy(task).requires_grad_(False)
        if self.accelerator.device.type == "cpu":
            speed_up_depthwise(task)
        optimiser = build_optimiser(task.enter(self.stage, schedule.learning_rate), schedule)
        self.full_rates = [group["lr"] for group in optimiser.param_groups]
        if last and resumed:
            self.step, self.scores = last.step, last.scores
            task.load_state_dict(last.weights)
            optimiser.load_state_dict(last.optimiser)
        self.model, self.optimiser = self.accelerator.prepare(task, optimiser)

    def batches(self) -> Iterable[Batch]:
        """This process's share of each remaining step's samples."""
        schedule = self.schedule
        first = self.step * self.per_step + schedule.batch * self.accelerator.process_index
        starts = range(first, schedule.steps * self.per_step, self.per_step)
        on_gpu = self.accelerator.device.type == "cuda"
        # On a CPU, workers would take their cores from the network.
        cores = cv2.getNumberOfCPUs() // torch.cuda.device_count() if on_gpu else 1
        workers = min(max(cores - 1, 0), MOST_WORKERS)
        return DataLoader(
            self.samples,
            batch_sampler=[range(start, start + schedule.batch) for start in starts],  # type: ignore[misc]
            num_workers=workers if schedule.workers is None else schedule.workers,
            worker_init_fn=start_worker,
            pin_memory=on_gpu,
        )

    def is_due(self, period: int) -> bool:
        return self.step % period == 0 or self.step == self.schedule.steps

    def learn(self, batch: Batch) -> dict[str, float]:
        """Take one optimiser step."""
        accelerator = self.accelerator
        turn = self.step * accelerator.num_processes + accelerator.process_index
        torch.manual_seed(self.recipe.seed + turn)
        for group, rate in zip(self.optimiser.param_groups, self.full_rates, strict=True):
            group["lr"] = rate * rate_factor(self.schedule, self.step)
        if self.step >= self.schedule.final_from:
            fix_norms(self.task)
        losses = self.model(batch)
        loss: Any = sum(losses.values())
        if not torch.isfinite(accelerator.reduce(loss.detach())):
            raise TrainingError(
                f"the loss is not finite at step {self.step + 1}; the last checkpoint is intact"
            )
        accelerator.backward(loss)
        if self.schedule.max_gradient_norm:
            accelerator.clip_grad_norm_(self.task.parameters(), self.schedule.max_gradient_norm)
        with accelerator.autocast():
            self.optimiser.step()
        self.optimiser.zero_grad()
        self.step, self.scores = self.step + 1, {}
        self.update_average()
        return {name: value.item() for name, value in losses.items()}

    def update_average(self) -> None:
        share = 1 - min(self.schedule.ema, self.step / (self.step + 9))
        states = (self.averaged.state_dict().values(), self.task.state_dict().values())
        for mean, value in zip(*states, strict=True):
            if mean.is_floating_point():
                mean.lerp_(value, share)

    def checkpoint(self) -> Checkpoint:
        states = self.task.state_dict(), self.averaged.state_dict(), self.optimiser.state_dict()
        return Checkpoint(self.recipe, self.step, *states, self.scores, self.stage)

    def record(self, losses: dict[str, float], *, validate: bool) -> None:
        """Write the checkpoint, a line of the log and, after validating, a sheet of samples."""
        if not all(value.isfinite().all() for value in self.task.state_dict().values()):
            raise TrainingError(
                f"weights diverged by step {self.step}; the last checkpoint is intact"
            )
        if validate:
            self.scores, sheet = self.validation(self.averaged.deploy())
            write_png(self.run / "samples" / self.stage / f"{self.step:06d}.png", sheet)
            tqdm.write(f"step {self.step}: {self.scores}")
        save_checkpoint(self.checkpoint(), self.run)
        with (self.run / "log.jsonl").open("a") as log:
            place = {"stage": self.stage, "step": self.step}
            print(json.dumps(place | losses | self.scores), file=log)
