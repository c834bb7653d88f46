"""A recording's frames, each with whatever ground truth it has."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import FrameError, RecordingError
from camfrn_ros.imaging.files import ids_of, list_images, read_ids, read_rgb
from camfrn_ros.recordings import open_recording
from camfrn_ros.recordings.recording import NANOSECONDS, Frame
from camfrn_ros.synthesis.degrade import Kind, degrade

log = logging.getLogger(__name__)
Lookup = Callable[[Frame], Bytes | None]
DEGRADATIONS: dict[str, Kind] = {"flare": "sun", "haze": "haze"}


class Case(NamedTuple):
    frame: Frame
    target: Bytes | None = None
    labels: Bytes | None = None
    clean: Bytes | None = None  # the frame before a degradation was injected


def by_name(folder: Path, read: Callable[[Path], Bytes]) -> Lookup:
    files = {path.stem: path for path in list_images(folder)}
    return lambda frame: read(files[frame.name]) if frame.name in files else None


def by_stamp(truths: Iterator[Frame], convert: Callable[[Bytes], Bytes]) -> Lookup:
    """Both topics are in the order of their stamps, so one frame at a time is in memory."""
    ahead = next(truths, None)

    def lookup(frame: Frame) -> Bytes | None:
        nonlocal ahead
        while ahead and ahead.stamp < frame.stamp:
            ahead = next(truths, None)
        if not ahead or ahead.stamp != frame.stamp:
            return None
        found, ahead = ahead, next(truths, None)
        return convert(found.rgb)

    return lookup


class Cases:
    """`target` and `labels` each name a folder, matched by name, or a topic, matched by stamp.

    A folder that holds input/ is a suite, whose target/ and label/ are its ground truth.
    """

    def __init__(
        self,
        path: Path,
        topic: str | None = None,
        *,
        target: str | None = None,
        labels: str | None = None,
        degradation: str | None = None,
        seed: int = 0,
    ) -> None:
        if degradation and degradation not in DEGRADATIONS:
            raise RecordingError(f"the degradations are {' and '.join(DEGRADATIONS)}")
        if degradation and target:
            raise RecordingError(
                "a degraded frame's target is the frame itself; leave --target out"
            )
        self.path, self.degradation, self.seed = path, degradation, seed
        if (path / "input").is_dir():
            if not degradation and (path / "target").is_dir():
                target = target or str(path / "target")
            if (path / "label").is_dir():
                labels = labels or str(path / "label")
            path = path / "input"
        self.recording = open_recording(path, topic, others=[target, labels])
        self.sources = {name: s for name, s in (("target", target), ("labels", labels)) if s}
        self.matched = dict.fromkeys(self.sources, 0)

    def lookup(self, name: str) -> Lookup:
        source, is_labels = self.sources[name], name == "labels"
        if Path(source).is_dir():
            return by_name(Path(source), read_ids if is_labels else read_rgb)
        if self.recording.kind != "bag":
            raise RecordingError(f"{source} is not a folder")
        truths = iter(open_recording(self.recording.path, source))
        return by_stamp(truths, ids_of if is_labels else lambda rgb: rgb)

    def __iter__(self) -> Iterator[Case]:
        lookups = {name: self.lookup(name) for name in self.sources}
        self.matched = dict.fromkeys(self.sources, 0)
        for number, frame in enumerate(self.recording):
            truths = {name: self.truth(name, find, frame) for name, find in lookups.items()}
            case = Case(frame, **truths)
            yield self.degraded(case, number) if self.degradation else case
        for name, count in self.matched.items():
            if not count:
                raise RecordingError(
                    f"nothing in {self.sources[name]} has a frame's name or stamp, and size"
                )

    def truth(self, name: str, find: Lookup, frame: Frame) -> Bytes | None:
        try:
            found = find(frame)
            if found is not None and found.shape[:2] != frame.rgb.shape[:2]:
                raise FrameError("the sizes differ")
        except FrameError as error:
            log.warning("frame %s is scored without its %s: %s", frame.name, name, error)
            return None
        self.matched[name] += found is not None
        return found

    def degraded(self, case: Case, number: int) -> Case:
        """A drive keeps each flare for a second, so that flicker still means something."""
        frame = case.frame
        draw = number if self.recording.kind == "images" else abs(frame.time) // NANOSECONDS
        unknown = np.zeros(frame.rgb.shape[:2], bool)
        rng, kind = np.random.default_rng([self.seed, draw]), DEGRADATIONS[str(self.degradation)]
        rgb, target = degrade(rng, frame.rgb, kind, ground=unknown, sky=unknown)
        return Case(frame._replace(rgb=rgb), target, case.labels, frame.rgb)
