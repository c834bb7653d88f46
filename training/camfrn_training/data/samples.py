"""Training and validation samples. Sample n depends on the seed and n alone, so runs resume."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from torch.utils.data import Dataset

from camfrn_ros.arrays import Bytes, Rng
from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import list_images, read_rgb
from camfrn_ros.imaging.palette import CamVid
from camfrn_ros.synthesis import camera
from camfrn_ros.synthesis.degrade import Kind, degrade
from camfrn_ros.synthesis.light import log_uniform
from camfrn_training.data.labels import PERSON, VERGE
from camfrn_training.data.layouts import Entry, Scene, list_entries
from camfrn_training.recipe import Data, Source

Key = TypeVar("Key")
RARE = (CamVid.SIGN, CamVid.FENCE, CamVid.PEDESTRIAN, CamVid.BICYCLIST, PERSON)
CACHED_SCENES = 2500
CACHED_HEIGHT = 720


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
    rgb, flared = (
        None if image is None else cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
        for image in (scene.rgb, scene.flared)
    )
    labels = cv2.resize(scene.labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return Scene(np.asarray(rgb), labels, flared)


@lru_cache(CACHED_SCENES)
def load(entry: Entry) -> Scene:
    scene = entry.load()
    height, width = scene.labels.shape
    if height <= CACHED_HEIGHT:
        return scene
    return resized(scene, CACHED_HEIGHT, round(width * CACHED_HEIGHT / height))


def random_crop(rng: Rng, scene: Scene, heights: tuple[int, int], size: tuple[int, int]) -> Scene:
    """Scale, mirror and crop. Some crops are aimed at a rare class."""
    rows, columns = scene.labels.shape
    zoom = log_uniform(rng, *heights) / rows * np.array([log_uniform(rng, 0.9, 1.1), 1])
    window = np.array(size[::-1]) / zoom
    window /= max(1, *(window / (columns, rows)))
    room = np.maximum((columns, rows) - window, 0)
    corner = rng.uniform(0, 1, 2) * room
    rare = np.argwhere(scene.labels[::4, ::4] == rng.choice(RARE))
    if len(rare):
        corner = np.clip(rng.choice(rare)[::-1] * 4 - window * rng.uniform(0.1, 0.9, 2), 0, room)
    step = window / size[::-1]
    to_scene = np.column_stack([np.diag(step), corner + step / 2 - 0.5])
    if rng.random() < 0.5:
        to_scene[0] = -step[0], 0, to_scene[0, 2] + step[0] * (size[1] - 1)

    def warp(pixels: Bytes, method: int = cv2.INTER_LINEAR) -> Bytes:
        flags = method | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, to_scene, size[::-1], None, flags, cv2.BORDER_REPLICATE)

    flared = None if scene.flared is None else warp(scene.flared)
    return Scene(warp(scene.rgb), warp(scene.labels, cv2.INTER_NEAREST), flared)


def degraded(rng: Rng, scene: Scene, kind: Kind, photographs: Sequence[Bytes] = ()) -> Sample:
    ground = np.isin(scene.labels, (CamVid.ROAD, CamVid.PAVEMENT, VERGE), kind="sort")
    sky = scene.labels == CamVid.SKY
    frames = degrade(rng, scene.rgb, kind, ground=ground, sky=sky, photographs=photographs)
    return Sample(*frames, scene.labels, kind in ("sun", "night"), kind == "haze")


def entries_of(source: Source, root: Path) -> list[Entry]:
    return list_entries(source.layout, root / source.path, source.split)


class TrainingSamples(Dataset[Sample]):
    """An endless stream of degraded crops. From sample `final_from`, they are whole frames."""

    def __init__(self, data: Data, root: Path, seed: int, final_from: float = np.inf) -> None:
        self.data, self.seed, self.final_from = data, seed, final_from
        self.entries = [entries_of(source, root) for source in data.train]
        self.photographs = []
        if data.flare_images:
            self.photographs = [read_rgb(path) for path in list_images(root / data.flare_images)]
            if not self.photographs:
                raise TrainingError(f"no flare images in {root / data.flare_images}")

    def __getitem__(self, index: int) -> Sample:
        rng = np.random.default_rng([self.seed, index])
        number = pick(rng, {n: source.weight for n, source in enumerate(self.data.train)})
        source, entries = self.data.train[number], self.entries[number]
        size = self.data.crop if index < self.final_from else self.data.final_crop
        scene = random_crop(rng, load(entries[rng.integers(len(entries))]), source.heights, size)
        kind = pick(rng, source.mix or self.data.mix)
        if kind == "night" and scene.flared is not None and rng.random() < 0.2:
            visible = cv2.PSNR(scene.flared, scene.rgb) < 36
            return Sample(scene.flared, scene.rgb, scene.labels, visible, False)

        rgb = camera.regrade(rng, scene.rgb, source.regrade)
        sky = scene.labels == CamVid.SKY
        # Some clean frames are dark too, or darkness itself would mean flare.
        if sky.any() and rng.random() < {"night": 0.8, "clean": 0.1}.get(kind, 0):
            rgb = camera.nightfall(rng, rgb, sky)
        if rng.random() < 0.2:
            rgb = camera.add_signals(rng, rgb)
        sample = degraded(rng, scene._replace(rgb=rgb), kind, self.photographs)
        if rng.random() < 0.3:
            image, target = camera.add_noise(rng, sample.image, sample.target)
            return sample._replace(image=image, target=target)
        return sample


def validation_samples(data: Data, root: Path, kind: Kind) -> list[Sample]:
    """Whole frames, spread over the validation set, degraded alike in every run."""
    entries = entries_of(data.validation, root)
    chosen = entries[:: -(-len(entries) // data.validation_frames)]
    return [
        degraded(np.random.default_rng(number), resized(load(entry), *data.final_crop), kind)
        for number, entry in enumerate(chosen)
    ]
