"""Where each kind of data set keeps its files. A new kind is one function and one table row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from camfrn_ros.arrays import Bytes, Floats
from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import list_images, read_rgb
from camfrn_ros.synthesis.degrade import Kind
from camfrn_training.data import labels


class Scene(NamedTuple):
    """A clean frame, its labels (void if it has none), and the same view in flare or haze."""

    rgb: Bytes
    labels: Bytes
    degraded: Bytes | None = None
    features: Floats | None = None  # a teacher's, on a coarser grid


@dataclass(frozen=True)
class Entry:
    """The files of one scene."""

    image: Path
    label: Path | None = None
    read_label: Callable[[Path], Bytes] = labels.CAMVID.read
    degraded: Path | None = None
    kind: Kind = "night"  # of `degraded`
    void: int = labels.CAMVID.void

    def load(self) -> Scene:
        rgb = read_rgb(self.image)
        ids = (
            self.read_label(self.label)
            if self.label
            else np.full(rgb.shape[:2], self.void, np.uint8)
        )
        degraded = read_rgb(self.degraded) if self.degraded else None
        for path, pixels in ((self.label, ids), (self.degraded, degraded)):
            if pixels is not None and pixels.shape[:2] != rgb.shape[:2]:
                raise TrainingError(f"{path} and {self.image} differ in size")
        return Scene(rgb, ids, degraded)


def matched(images: Path, partners: Path) -> list[tuple[Path, Path]]:
    """Pair each image with the file of the same stem in `partners`."""
    by_stem = {path.stem: path for path in list_images(partners)}
    for image in (found := list_images(images)):
        if image.stem not in by_stem:
            raise TrainingError(f"{image} has no file of the same name in {partners}")
    return [(image, by_stem[image.stem]) for image in found]


def camvid(root: Path, split: str) -> list[Entry]:
    """<split>/ and <split>annot/"""
    return [Entry(*pair) for pair in matched(root / split, root / f"{split}annot")]


def kitti(root: Path, split: str) -> list[Entry]:
    """<split>/image_2/ and <split>/semantic_rgb/"""
    pairs = matched(root / split / "image_2", root / split / "semantic_rgb")
    return [Entry(*pair, labels.read_cityscapes_colours) for pair in pairs]


def idd_lite(root: Path, split: str) -> list[Entry]:
    """leftImg8bit/<split>/*/*_image.jpg and gtFine/<split>/*/*_label.png"""
    entries = []
    for image in list_images(root / "leftImg8bit" / split, "*/*_image.*"):
        name = image.stem.removesuffix("_image") + "_label.png"
        label = root / "gtFine" / split / image.parent.name / name
        entries.append(Entry(image, label, labels.read_idd_lite))
    return entries


def folder(root: Path, split: str) -> list[Entry]:
    """images/ with or without labels/, or the images themselves"""
    images = root / "images" if (root / "images").is_dir() else root
    if (root / "labels").is_dir():
        return [Entry(*pair) for pair in matched(images, root / "labels")]
    return [Entry(image) for image in list_images(images)]


def pairs(root: Path, split: str) -> list[Entry]:
    """target/ and, with flare, input/"""
    found = matched(root / "target", root / "input")
    return [Entry(clean, degraded=flared) for clean, flared in found]


def reside(root: Path, split: str) -> list[Entry]:
    """clear/ or gt/, and hazy/ or haze/, where 0001_0.8_0.1.jpg is a hazy 0001"""
    clear = {p.stem: p for name in ("clear", "gt") for p in list_images(root / name)}
    entries = []
    for hazy in (path for name in ("hazy", "haze") for path in list_images(root / name, "**/*")):
        if (scene := hazy.stem.partition("_")[0]) not in clear:
            raise TrainingError(f"{hazy} has no clear image named {scene}")
        entries.append(Entry(clear[scene], degraded=hazy, kind="haze"))
    return entries


LAYOUTS = {layout.__name__: layout for layout in (camvid, kitti, idd_lite, folder, pairs, reside)}


def list_entries(
    layout: str, root: Path, split: str = "train", label_set: labels.LabelSet = labels.CAMVID
) -> list[Entry]:
    """A data set's scenes. `folder`, `pairs` and `reside` have no splits."""
    if layout not in LAYOUTS:
        raise TrainingError(f"unknown layout {layout!r}; the layouts are {', '.join(LAYOUTS)}")
    entries = LAYOUTS[layout](root, split)
    if not entries:
        expected = str(LAYOUTS[layout].__doc__).replace("<split>", split)
        raise TrainingError(f"no images in {root}: the {layout} layout has {expected}")
    if label_set == labels.CAMVID:
        return entries
    if layout != "folder" and entries[0].label:
        raise TrainingError(f"the {layout} layout has CamVid's classes; others need `folder`")
    return [replace(entry, read_label=label_set.read, void=label_set.void) for entry in entries]
