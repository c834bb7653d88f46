"""Every score that the two papers report, for any method."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from camfrn_ros.arrays import Bytes
from camfrn_ros.evaluation.metrics import Confusion, Fidelity
from camfrn_ros.imaging.palette import CLASS_NAMES
from camfrn_ros.inference.pipeline import Pipeline
from camfrn_training.checkpoint import Checkpoint, load_checkpoint
from camfrn_training.evaluation.dark_channel import dehaze
from camfrn_training.evaluation.fid import Fid
from camfrn_training.evaluation.niqe import Niqe
from camfrn_training.networks.camfrn.network import CamfrnNetwork, DeployedCamfrn
from camfrn_training.recipe import CHECKPOINT_FILE
from camfrn_training.run import task_of
from camfrn_training.validation import infer

Example = tuple[Bytes, Bytes | None, Bytes | None]  # input, target and labels
BASELINES = {"input": lambda rgb: rgb, "dark-channel": dehaze}


class Method(NamedTuple):
    run: Callable[[Bytes], Mapping[str, Any]]
    classes: Sequence[str] = CLASS_NAMES


class Scores(NamedTuple):
    figures: dict[str, float]
    # Each frame's PSNR and pixel accuracy, for tests of significance.
    by_frame: dict[str, list[float]]


def methods_of(checkpoint: Checkpoint) -> list[Method]:
    """The model. For CAM-FRN, then its segmenter without restoration."""
    task, classes = task_of(checkpoint), checkpoint.recipe.data.label_set.names
    models = [task.deploy()]
    if isinstance(task.network, CamfrnNetwork):
        models.append(DeployedCamfrn(task.network, restore=False))
    return [Method(lambda rgb, model=model: infer(model, rgb), classes) for model in models]  # type: ignore[misc]


def find_methods(name: str) -> dict[str, Method]:
    """`name` is a baseline, a run's folder, or a bundle."""
    if name in BASELINES:
        return {name: Method(lambda rgb: {"restored": BASELINES[name](rgb)})}
    if Path(name, CHECKPOINT_FILE).exists():
        names = name, f"{name}, without restoration"
        return dict(zip(names, methods_of(load_checkpoint(Path(name))), strict=False))
    pipeline = Pipeline.load(name)
    return {name: Method(lambda rgb: vars(pipeline(rgb)), pipeline.bundle.manifest.classes)}


def score(
    method: Method,
    examples: Iterable[Example],
    inception: nn.Module | None = None,
    niqe: Niqe | None = None,
) -> Scores:
    fidelity, confusion = Fidelity(), Confusion(len(method.classes))
    fid = Fid(inception) if inception else None
    accuracies, naturalness = [], []
    for image, target, truth in examples:
        result = method.run(image)
        restored, labels = result["restored"], result.get("labels")
        if target is not None:
            fidelity.add(image, restored, target)
            if fid:
                fid.add(restored, target)
        if truth is not None and labels is not None:
            accuracies.append(100 * confusion.add(truth, labels))
        if niqe:
            naturalness.append(niqe(restored))
    figures = fidelity.figures() | confusion.figures() | (fid.figures() if fid else {})
    figures |= {method.classes[n]: iou for n, iou in confusion.iou().items()}
    if niqe:
        figures["niqe"] = float(np.mean(naturalness))
    return Scores(figures, {"psnr": list(fidelity.after), "pixel_accuracy": accuracies})


def markdown(rows: Mapping[str, Mapping[str, float]], columns: Sequence[str]) -> str:
    columns = [name for name in columns if any(name in row for row in rows.values())]
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    for name, row in rows.items():
        cells = (f"{row[c]:.{4 if 'ssim' in c else 2}f}" if c in row else "" for c in columns)
        lines.append([name, *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
