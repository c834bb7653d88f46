"""Training and validation samples. Sample n depends on the seed and n alone, so runs resume."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np
from torch.utils.data import Dataset

from camfrn_ros.arrays import Bytes, Floats, Rng
from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import list_images, read_rgb
from camfrn_ros.synthesis import camera
from camfrn_ros.synthesis.degrade import FLARES, Kind, degrade
from camfrn_ros.synthesis.flare import add_lamps, add_spotlight
from camfrn_ros.synthesis.light import log_uniform
from camfrn_training.data.crops import mask_of, pasted, random_crop
from camfrn_training.data.folds import entries_of
from camfrn_training.data.labels import LabelSet
from camfrn_training.data.layouts import Entry, Scene
from camfrn_training.data.teacher import Teacher
from camfrn_training.recipe import Data, Source

Key = TypeVar("Key")
CACHED_SCENES = 2500
CACHED_HEIGHT = 720
VISIBLE_BELOW = 36  # dB
DAYLIT = 80  # the mean grey level


class Sample(NamedTuple):
    image: Bytes  # HxWx3, degraded
    target: Bytes  # HxWx3
    labels: Bytes  # HxW
    has_flare: bool
    has_haze: bool
    features: Floats = np.zeros(0, np.float32)  # a teacher's, if there is one


def pick(rng: Rng, weights: Mapping[Key, float]) -> Key:
    shares = np.array(list(weights.values()))
    return list(weights)[rng.choice(len(shares), p=shares / shares.sum())]


def resized(scene: Scene, height: int, width: int) -> Scene:
    rgb, degraded = (
        None if image is None else cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
        for image in (scene.rgb, scene.degraded)
    )
    labels = cv2.resize(scene.labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return Scene(np.asarray(rgb), labels, degraded)


def shrunk(scene: Scene) -> Scene:
    height, width = scene.labels.shape
    if height <= CACHED_HEIGHT:
        return scene
    return resized(scene, CACHED_HEIGHT, round(width * CACHED_HEIGHT / height))


@lru_cache(CACHED_SCENES)
def load(entry: Entry, teacher: Teacher | None = None) -> Scene:
    scene = shrunk(entry.load())
    return teacher.teach(entry, scene) if teacher else scene


def synthesised(
    rng: Rng, scene: Scene, kind: Kind, label_set: LabelSet, photographs: Sequence[Bytes]
) -> Sample:
    ground, sky = mask_of(scene, label_set.ground), mask_of(scene, label_set.sky)
    frames = degrade(rng, scene.rgb, kind, ground=ground, sky=sky, photographs=photographs)
    return Sample(*frames, scene.labels, kind in FLARES, kind == "haze")


def recorded(scene: Scene, degraded: Bytes, kind: Kind) -> Sample:
    visible = cv2.PSNR(degraded, scene.rgb) < VISIBLE_BELOW
    return Sample(degraded, scene.rgb, scene.labels, visible and kind in FLARES, kind == "haze")


class Photographs(Sequence[Bytes]):
    """A folder of flare images, read as they are drawn."""

    def __init__(self, folder: Path) -> None:
        self.paths = list_images(folder, "**/*")
        if not self.paths:
            raise TrainingError(f"no flare images in {folder}")

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> Any:
        return read_rgb(self.paths[index])


def flare_photographs(data: Data, root: Path) -> Sequence[Bytes]:
    return Photographs(root / data.flare_images) if data.flare_images else ()


class TrainingSamples(Dataset[Sample]):
    """An endless stream of degraded crops. From sample `final_from`, they are whole frames."""

    def __init__(self, data: Data, root: Path, seed: int, final_from: float = np.inf) -> None:
        self.data, self.seed, self.final_from = data, seed, final_from
        self.entries = [entries_of(source, root, data, "train") for source in data.train]
        self.label_set = data.label_set
        self.photographs = flare_photographs(data, root)
        self.teacher: Teacher | None = None

    def engage_teacher(self, folder: Path) -> None:
        """Have the recipe's teacher, if any, read every frame. It keeps its notes in `folder`."""
        if self.data.teacher:
            sources = zip(self.data.train, self.entries, strict=True)
            rows = {entry: source.teacher_rows for source, entries in sources for entry in entries}
            self.teacher = Teacher(self.data.teacher, rows, self.label_set, folder)

    def __getitem__(self, index: int) -> Sample:
        rng = np.random.default_rng([self.seed, index])
        size = self.data.crop if index < self.final_from else self.data.final_crop
        source, entry, scene = self.draw(rng, size)
        kind = pick(rng, source.mix or self.data.mix)
        if kind == entry.kind and scene.degraded is not None and rng.random() < source.recorded:
            sample = recorded(scene, scene.degraded, kind)
        elif self.data.augment:
            if entry.label and rng.random() < self.data.paste:
                things = [thing for thing in self.label_set.things if rng.random() < 0.7]
                scene = pasted(scene, self.draw(rng, size)[2], things)
            sample = self.augmented(rng, scene, kind, source)
        else:
            sample = synthesised(rng, scene, kind, self.label_set, self.photographs)
        return sample if scene.features is None else sample._replace(features=scene.features)

    def draw(self, rng: Rng, size: tuple[int, int]) -> tuple[Source, Entry, Scene]:
        number = pick(rng, {n: source.weight for n, source in enumerate(self.data.train)})
        source, entries = self.data.train[number], self.entries[number]
        entry = entries[rng.integers(len(entries))]
        height = log_uniform(rng, *source.heights) * self.data.zoom
        aims = self.label_set.rare if self.data.augment else ()
        return source, entry, random_crop(rng, load(entry, self.teacher), height, size, aims)

    def augmented(self, rng: Rng, scene: Scene, kind: Kind, source: Source) -> Sample:
        rgb = scene.rgb
        if rng.random() >= self.data.ungraded:
            rgb = camera.regrade(rng, rgb, source.regrade)
        if rng.random() < self.data.sharpened:
            rgb = camera.sharpen(rng, rgb)
        sky = mask_of(scene, self.label_set.sky)
        # Some clean frames are dark too, or darkness itself would mean flare.
        if sky.any() and rng.random() < {"night": 0.8, "clean": 0.1}.get(kind, 0):
            rgb = camera.nightfall(rng, rgb, sky)
        elif rng.random() < self.data.backlit and rgb.mean() > DAYLIT:
            rgb = camera.backlight(rng, rgb)
        if kind in ("clean", "night"):
            if not sky.any() and rng.random() < self.data.spotlit:
                rgb = add_spotlight(rng, rgb)
            elif rng.random() < 0.25:
                rgb = add_lamps(rng, rgb)
        if rng.random() < 0.25:
            rgb = camera.add_signals(rng, rgb)
        sample = synthesised(rng, scene._replace(rgb=rgb), kind, self.label_set, self.photographs)
        if rng.random() < 0.3:
            image, target = camera.add_noise(rng, sample.image, sample.target)
            return sample._replace(image=image, target=target)
        return sample


def fixed_samples(
    entries: Sequence[Entry],
    kind: Kind,
    label_set: LabelSet,
    photographs: Sequence[Bytes],
    size: tuple[int, int] | None = None,
) -> Iterator[Sample]:
    """Whole frames, degraded alike in every run."""
    for number, entry in enumerate(entries):
        scene = resized(load(entry), *size) if size else entry.load()
        if kind == entry.kind and scene.degraded is not None:
            yield recorded(scene, scene.degraded, kind)
        else:
            yield synthesised(np.random.default_rng(number), scene, kind, label_set, photographs)
