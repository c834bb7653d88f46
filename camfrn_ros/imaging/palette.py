"""CamVid's classes, and pictures of label maps."""

from collections.abc import Sequence
from enum import IntEnum

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes

Colour = tuple[int, int, int]


class CamVid(IntEnum):
    """The class ids of SegNet's CamVid."""

    SKY = 0
    BUILDING = 1
    POLE = 2
    ROAD = 3
    PAVEMENT = 4
    TREE = 5
    SIGN = 6
    FENCE = 7
    CAR = 8
    PEDESTRIAN = 9
    BICYCLIST = 10


VOID = len(CamVid)
CLASS_NAMES = tuple(member.name.lower() for member in CamVid)
# Cityscapes' colours, which people in the field read at a glance.
PALETTE: tuple[Colour, ...] = (
    (70, 130, 180),
    (70, 70, 70),
    (153, 153, 153),
    (128, 64, 128),
    (244, 35, 232),
    (107, 142, 35),
    (220, 220, 0),
    (190, 153, 153),
    (0, 0, 142),
    (220, 20, 60),
    (255, 0, 0),
)


def colourise(labels: Bytes, palette: Sequence[Colour] = PALETTE) -> Bytes:
    """Paint each class in its colour. Ids past the palette are black."""
    table = np.zeros((256, 1, 3), np.uint8)
    table[: len(palette), 0] = palette
    return cv2.applyColorMap(labels, table)


def overlay(rgb: Bytes, labels: Bytes, palette: Sequence[Colour] = PALETTE) -> Bytes:
    """Blend a frame with its classes' colours."""
    return cv2.addWeighted(rgb, 0.5, colourise(labels, palette), 0.5, 0)
