"""Training and validation samples. Sample n depends on the seed and n alone, so runs resume."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np
from torch.utils.data import Dataset

from camfrn_ros.arrays import Bytes, Rng
from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import list_images, read_rgb
from camfrn_ros.synthesis import camera
from camfrn_ros.synthesis.degrade import FLARES, Kind, degrade
from camfrn_ros.synthesis.light import log_uniform
from camfrn_training.data.folds import entries_of
from camfrn_training.data.labels import LabelSet
from camfrn_training.data.layouts import Entry, Scene
from camfrn_training.recipe import Data

Key = TypeVar("Key")
CACHED_SCENES = 2500
CACHED_HEIGHT = 720
VISIBLE_BELOW = 36  # dB


class Sample(NamedTuple):
    image: Bytes  # HxWx3, degraded
    target: Bytes  # HxWx3
    labels: Bytes  # HxW
    has_flare: bool
    has_haze: bool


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
def load(entry: Entry) -> Scene:
    return shrunk(entry.load())


def mask_of(scene: Scene, ids: Sequence[int]) -> Bytes:
    return np.isin(scene.labels, ids, kind="sort")


def random_crop(rng: Rng, scene: Scene, height: float, size: tuple[int, int], data: Data) -> Scene:
    """Scale to `height`, mirror and crop. Augmenting also stretches, and aims at a rare class."""
    rows, columns = scene.labels.shape
    zoom = height / rows * np.array([log_uniform(rng, 0.9, 1.1) if data.augment else 1, 1])
    window = np.array(size[::-1]) / zoom
    window /= max(1, *(window / (columns, rows)))
    room = np.maximum((columns, rows) - window, 0)
    corner = rng.uniform(0, 1, 2) * room
    rare = np.argwhere(scene.labels[::4, ::4] == rng.choice(data.label_set.rare))
    if data.augment and len(rare):
        corner = np.clip(rng.choice(rare)[::-1] * 4 - window * rng.uniform(0.1, 0.9, 2), 0, room)
    step = window / size[::-1]
    to_scene = np.column_stack([np.diag(step), corner + step / 2 - 0.5])
    if rng.random() < 0.5:
        to_scene[0] = -step[0], 0, to_scene[0, 2] + step[0] * (size[1] - 1)

    def warp(pixels: Bytes, method: int = cv2.INTER_LINEAR) -> Bytes:
        flags = method | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, to_scene, size[::-1], None, flags, cv2.BORDER_REPLICATE)

    degraded = None if scene.degraded is None else warp(scene.degraded)
    return Scene(warp(scene.rgb), warp(scene.labels, cv2.INTER_NEAREST), degraded)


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

    def __getitem__(self, index: int) -> Sample:
        rng = np.random.default_rng([self.seed, index])
        number = pick(rng, {n: source.weight for n, source in enumerate(self.data.train)})
        source, entries = self.data.train[number], self.entries[number]
        size = self.data.crop if index < self.final_from else self.data.final_crop
        entry = entries[rng.integers(len(entries))]
        height = log_uniform(rng, *source.heights) * self.data.zoom
        scene = random_crop(rng, load(entry), height, size, self.data)
        kind = pick(rng, source.mix or self.data.mix)
        if kind == entry.kind and scene.degraded is not None and rng.random() < source.recorded:
            return recorded(scene, scene.degraded, kind)
        if not self.data.augment:
            return synthesised(rng, scene, kind, self.label_set, self.photographs)

        rgb = camera.regrade(rng, scene.rgb, source.regrade)
        sky = mask_of(scene, self.label_set.sky)
        # Some clean frames are dark too, or darkness itself would mean flare.
        if sky.any() and rng.random() < {"night": 0.8, "clean": 0.1}.get(kind, 0):
            rgb = camera.nightfall(rng, rgb, sky)
        if rng.random() < 0.2:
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
