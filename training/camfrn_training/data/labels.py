"""Label maps. Class ids come first, then void; an id past void allows several classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import ids_of, is_grey, read_label_image, read_rgb
from camfrn_ros.imaging.palette import CLASS_NAMES, PALETTE, VOID, CamVid, Colour

VERGE, PERSON, VEHICLE, ROADSIDE, BACKDROP = range(VOID + 1, VOID + 6)
COARSE = (
    (CamVid.PAVEMENT, CamVid.TREE),
    (CamVid.PEDESTRIAN, CamVid.BICYCLIST),
    (CamVid.CAR, CamVid.BICYCLIST),
    (CamVid.POLE, CamVid.SIGN, CamVid.FENCE, CamVid.BUILDING, CamVid.PAVEMENT),
    (CamVid.BUILDING, CamVid.TREE),
)
IDD_LITE = (CamVid.ROAD, VERGE, PERSON, VEHICLE, ROADSIDE, BACKDROP, CamVid.SKY)
CITYSCAPES_COLOURS: dict[int, list[Colour]] = {
    CamVid.SKY: [(70, 130, 180)],
    CamVid.BUILDING: [(70, 70, 70), (102, 102, 156), (150, 100, 100), (150, 120, 90)],
    CamVid.POLE: [(153, 153, 153)],
    CamVid.ROAD: [(128, 64, 128), (250, 170, 160)],
    CamVid.PAVEMENT: [(244, 35, 232)],
    CamVid.TREE: [(107, 142, 35), (152, 251, 152)],
    CamVid.SIGN: [(220, 220, 0), (250, 170, 30)],
    CamVid.FENCE: [(190, 153, 153), (180, 165, 180)],
    CamVid.CAR: [(0, 0, 142), (0, 0, 70), (0, 60, 100), (0, 0, 90), (0, 0, 110), (0, 80, 100)],
    CamVid.PEDESTRIAN: [(220, 20, 60)],
    CamVid.BICYCLIST: [(255, 0, 0), (0, 0, 230), (119, 11, 32)],
}


@dataclass(frozen=True)
class LabelSet:
    """A model's classes, and what training needs to know of them."""

    names: tuple[str, ...]
    palette: tuple[Colour, ...]
    # Masks that give haze its depth, the classes that crops are aimed at, and those to paste.
    sky: tuple[int, ...]
    ground: tuple[int, ...]
    rare: tuple[int, ...]
    things: tuple[int, ...] = ()
    coarse: tuple[tuple[int, ...], ...] = ()

    @classmethod
    def of(cls, classes: Mapping[str, Colour]) -> "LabelSet":
        names, palette = tuple(classes), tuple(classes.values())
        if (names, palette) == (CLASS_NAMES, PALETTE):
            return CAMVID

        def ids(*wanted: str) -> tuple[int, ...]:
            return tuple(n for n, name in enumerate(names) if name.lower() in wanted)

        every = tuple(range(len(names)))
        return cls(names, palette, ids("sky"), ids("road", "pavement", "sidewalk"), every)

    @property
    def void(self) -> int:
        return len(self.names)

    @property
    def candidates(self) -> list[tuple[int, ...]]:
        """The classes that each id allows."""
        return [*((n,) for n in range(self.void)), tuple(range(self.void)), *self.coarse]

    def read(self, path: Path) -> Bytes:
        """A label holds class ids with 255 for void, or the palette's colours with black for it."""
        if is_grey(stored := read_label_image(path)):
            # CamVid stores void as 11. Elsewhere an id past the last class is a mistake.
            return renumbered(path, stored, range(self.void + (self == CAMVID)), self.void)
        colours = {self.void: [(0, 0, 0)]} | {n: [each] for n, each in enumerate(self.palette)}
        labels = by_colour(stored, colours, 255)
        if len(unknown := stored[labels == 255]):
            raise TrainingError(f"{path} holds {unknown[0, :3].tolist()}, the colour of no class")
        return labels


CAMVID = LabelSet(
    CLASS_NAMES,
    PALETTE,
    sky=(CamVid.SKY,),
    ground=(CamVid.ROAD, CamVid.PAVEMENT, VERGE),
    rare=(CamVid.SIGN, CamVid.FENCE, CamVid.PEDESTRIAN, CamVid.BICYCLIST, PERSON),
    things=(CamVid.POLE, CamVid.SIGN, CamVid.FENCE, CamVid.PEDESTRIAN, CamVid.BICYCLIST),
    coarse=COARSE,
)


def renumbered(path: Path, stored: Bytes, ids: Sequence[int], void: int) -> Bytes:
    """Stored value n stands for `ids[n]`."""
    stored = ids_of(stored)
    if len(unknown := stored[(stored >= len(ids)) & (stored != 255)]):
        raise TrainingError(
            f"{path} holds class id {unknown[0]}; ids are 0 to {len(ids) - 1}, or 255 for void"
        )
    return np.array([*ids, *[void] * (256 - len(ids))], np.uint8)[stored]


def by_colour(stored: Bytes, colours: Mapping[int, Sequence[Colour]], otherwise: int) -> Bytes:
    places = np.array([1, 1 << 8, 1 << 16])
    packed, labels = stored[..., :3] @ places, np.full(stored.shape[:2], otherwise, np.uint8)
    for label, own in colours.items():
        labels[np.isin(packed, own @ places, kind="sort")] = label
    return labels


def read_idd_lite(path: Path) -> Bytes:
    return renumbered(path, read_label_image(path), IDD_LITE, VOID)


def read_cityscapes_colours(path: Path) -> Bytes:
    return by_colour(read_rgb(path), CITYSCAPES_COLOURS, VOID)
