"""Turns a user's own bag, video or folder into a training set and a validation set."""

import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import write_png
from camfrn_ros.inference.pipeline import Pipeline
from camfrn_ros.recordings import open_recording
from camfrn_training.data.labels import LabelSet
from camfrn_training.data.layouts import Scene, list_entries
from camfrn_training.data.samples import shrunk
from camfrn_training.recipe import Gather

log = logging.getLogger(__name__)
# The end of a drive validates, since neighbouring frames are nearly the same.
VALIDATED_SHARE = 0.1
FLARED_ABOVE = 0.9


def scenes(source: Path, options: Gather, label_set: LabelSet) -> Iterator[Scene]:
    """At most `options.frames`, spread over the whole source."""
    if (source / "images").is_dir() or (source / "labels").is_dir():
        entries = list_entries("folder", source, label_set=label_set)
        stride = -(-len(entries) // options.frames)
        yield from (entry.load() for entry in tqdm(entries[::stride], unit="frame", disable=None))
        return
    recording = open_recording(source, options.topic)
    stride = -(-(recording.count or sum(1 for _ in recording)) // options.frames)
    for number, frame in enumerate(tqdm(recording, None, recording.count, disable=None)):
        if number % stride == 0:
            yield Scene(frame.rgb, np.full(frame.rgb.shape[:2], label_set.void, np.uint8))


def gather(
    source: Path, options: Gather, label_set: LabelSet, judge: str | None, out: Path
) -> None:
    """Fill `out`, whole or not at all. The bundle `judge` leaves out frames that have flare.

    Training takes each frame for clean, so a flared one would teach the model to keep flare.
    """
    pipeline = Pipeline.load(judge, "cpu") if judge else None
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        staging, kept, flared = Path(scratch, "frames"), 0, 0
        for scene in map(shrunk, scenes(source, options, label_set)):
            if pipeline and pipeline(scene.rgb, ()).flare_score > FLARED_ABOVE:
                flared += 1
                continue
            write_png(staging / "train/images" / f"{kept:06d}.png", scene.rgb)
            if (source / "labels").is_dir():
                ids = np.where(scene.labels == label_set.void, np.uint8(255), scene.labels)
                write_png(staging / "train/labels" / f"{kept:06d}.png", ids)
            kept += 1
        log.info("kept %d frames, and left out %d that seem to have flare", kept, flared)
        if kept < 2:
            raise TrainingError(f"{source} has {kept} usable frames; training needs two or more")
        for number in range(kept - max(round(kept * VALIDATED_SHARE), 1), kept):
            for path in staging.glob(f"train/*/{number:06d}.png"):
                (folder := staging / "validation" / path.parent.name).mkdir(
                    parents=True, exist_ok=True
                )
                path.rename(folder / path.name)
        staging.rename(out)
