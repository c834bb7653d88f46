"""Label maps. An id past `VOID` is a coarse label: the pixel is one of several classes."""

from pathlib import Path

import numpy as np
from PIL import Image

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.palette import VOID, CamVid

VERGE, PERSON, VEHICLE, ROADSIDE, BACKDROP = range(VOID + 1, VOID + 6)
# The classes that each id allows.
CANDIDATES: dict[int, tuple[CamVid, ...]] = {member.value: (member,) for member in CamVid} | {
    VOID: tuple(CamVid),
    VERGE: (CamVid.PAVEMENT, CamVid.TREE),
    PERSON: (CamVid.PEDESTRIAN, CamVid.BICYCLIST),
    VEHICLE: (CamVid.CAR, CamVid.BICYCLIST),
    ROADSIDE: (CamVid.POLE, CamVid.SIGN, CamVid.FENCE, CamVid.BUILDING, CamVid.PAVEMENT),
    BACKDROP: (CamVid.BUILDING, CamVid.TREE),
}
IDD_LITE = (CamVid.ROAD, VERGE, PERSON, VEHICLE, ROADSIDE, BACKDROP, CamVid.SKY)
CITYSCAPES_COLOURS = {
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


def read_ids(path: Path, ids: tuple[int, ...] = (*CamVid, VOID)) -> Bytes:
    """Read a grey or palette image whose value n stands for `ids[n]`, and 255 for void."""
    with Image.open(path) as image:
        stored = np.asarray(image)
    if stored.ndim == 3:
        if (stored[..., :3] != stored[..., :1]).any():
            raise TrainingError(f"{path} is in colour, but a label's pixels must be class ids")
        stored = stored[..., 0]
    unknown = stored[(stored >= len(ids)) & (stored != 255)]
    if unknown.size:
        raise TrainingError(
            f"{path} holds class id {unknown[0]}; ids are 0 to {len(ids) - 1}, or 255 for void"
        )
    return np.array([*ids, *[VOID] * (256 - len(ids))], np.uint8)[stored.astype(np.uint8)]


def read_idd_lite(path: Path) -> Bytes:
    return read_ids(path, IDD_LITE)


def read_cityscapes_colours(path: Path) -> Bytes:
    with Image.open(path) as image:
        packed = np.asarray(image.convert("RGBA")).view("<u4")[..., 0] & 0xFFFFFF
    labels = np.full(packed.shape, VOID, np.uint8)
    for member, colours in CITYSCAPES_COLOURS.items():
        labels[np.isin(packed, [r | g << 8 | b << 16 for r, g, b in colours])] = member
    return labels
