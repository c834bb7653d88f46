"""Painted textures and cut-outs for the rendered drive. Lengths are in metres."""

from collections.abc import Sequence

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats, Rng
from camfrn_ros.imaging.palette import VOID, CamVid
from camfrn_ros.synthesis.light import smooth_noise

BLOCK = 96  # the street repeats after this distance
KERB, FACADE, ROOFTOP = 4.2, 7.5, 16
WALLS = ((150, 112, 92), (188, 178, 158), (120, 84, 72), (165, 160, 152), (200, 194, 182))
PAINTS = ((150, 155, 162), (40, 48, 72), (128, 30, 32), (205, 206, 208), (32, 34, 38))
Paint = Sequence[float] | Floats


class Canvas:
    """A picture with a class for each pixel, void where it is clear. y points up."""

    def __init__(self, width: float, height: float, scale: int) -> None:
        self.width, self.height, self.scale = width, height, scale
        self.rgb = np.full((round(height * scale), round(width * scale), 3), 70, np.uint8)
        self.labels = np.full(self.rgb.shape[:2], VOID, np.uint8)

    def shape(self, points: Sequence[tuple[float, float]], paint: Paint, label: CamVid) -> None:
        corners = [
            np.array(
                [(x * self.scale, (self.height - y) * self.scale) for x, y in points], np.int32
            )
        ]
        cv2.fillPoly(self.rgb, corners, [float(level) for level in paint])
        cv2.fillPoly(self.labels, corners, [label.value])

    def box(
        self, x: float, y: float, width: float, height: float, paint: Paint, label: CamVid
    ) -> None:
        self.shape([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], paint, label)

    def oval(
        self, x: float, y: float, across: float, up: float, paint: Paint, label: CamVid
    ) -> None:
        angles = np.linspace(0, 2 * np.pi, 14)
        self.shape(
            list(zip(x + across * np.cos(angles), y + up * np.sin(angles), strict=True)),
            paint,
            label,
        )

    def weather(self, rng: Rng, amount: float) -> "Canvas":
        """Stain and grain the paint."""
        rows, columns = self.labels.shape
        stains = np.sum([smooth_noise(rng, rows, columns, cells) for cells in (7, 40, 200)], 0)
        stains += 1.5 * rng.standard_normal(self.labels.shape, np.float32)
        self.rgb = cv2.convertScaleAbs(self.rgb * (1 + amount * stains[..., None]))
        return self


def shade(paint: Paint, factor: float) -> Bytes:
    return np.minimum(np.array(paint) * factor, 255)


def ground(rng: Rng) -> Canvas:
    """The road and pavements from above: x across the street, y along it."""
    canvas = Canvas(2 * FACADE, BLOCK, 24)
    canvas.box(0, 0, 2 * FACADE, BLOCK, (108, 104, 102), CamVid.PAVEMENT)
    for y in np.arange(0, BLOCK, 0.8):
        for x in np.arange(0, 2 * FACADE, 0.75):
            canvas.box(
                x, y, 0.68, 0.72, shade((146, 139, 134), rng.normal(1, 0.04)), CamVid.PAVEMENT
            )
    left = FACADE - KERB
    canvas.box(left - 0.25, 0, 2 * KERB + 0.5, BLOCK, (168, 166, 162), CamVid.PAVEMENT)
    canvas.box(left, 0, 2 * KERB, BLOCK, (52, 52, 55), CamVid.ROAD)
    canvas.box(left + 0.15, 0, 2 * KERB - 0.3, BLOCK, (92, 93, 99), CamVid.ROAD)
    for x in (left + 0.35, FACADE + KERB - 0.42):
        canvas.box(x, 0, 0.05, BLOCK, (176, 164, 112), CamVid.ROAD)
    for y in np.arange(0.0, BLOCK, 6):
        canvas.box(FACADE - 0.05, y, 0.1, 3, (205, 205, 202), CamVid.ROAD)
    return canvas.weather(rng, 0.022)


def terrace(rng: Rng) -> Canvas:
    """A row of houses, with shops below."""
    canvas, house = Canvas(BLOCK, ROOFTOP, 20), CamVid.BUILDING
    for x in range(0, BLOCK, 12):
        wall, floors = WALLS[rng.integers(len(WALLS))], int(rng.integers(2, 5))
        top = 3 * floors + 0.6
        canvas.box(x, 0, 12, top, wall, house)
        canvas.box(x, top, 12, 0.9, (66, 64, 68), house)
        canvas.box(x + rng.uniform(1, 9), top, 1.4, 2, shade(wall, 0.8), house)
        canvas.box(x, 0, 0.25, top, shade(wall, 0.35), house)
        for floor in range(1, floors + 1):
            canvas.box(x, 3 * floor, 12, 0.15, shade(wall, 1.2), house)
        for left in x + np.arange(0.9, 11, 2.8):
            canvas.box(left, 0.4, 2, 2.2, rng.uniform(18, 48) + rng.uniform(0, 14, 3), house)
            for floor in range(1, floors):
                canvas.box(left, 3 * floor + 0.7, 1.5, 1.9, (208, 206, 200), house)
                for y in (0.82, 1.7):
                    glass = shade((44, 50, 58), rng.uniform(0.4, 1.5))
                    canvas.box(left + 0.15, 3 * floor + y, 1.2, 0.76, glass, house)
    return canvas.weather(rng, 0.035)


def tree(rng: Rng) -> Canvas:
    canvas = Canvas(6, 8.5, 40)
    canvas.shape([(2.8, 0), (3.2, 0), (3.1, 5), (2.9, 5)], (52, 45, 38), CamVid.TREE)
    for _ in range(34):
        angle, reach = rng.uniform(0, 2 * np.pi), np.sqrt(rng.random())
        clump = np.array([3 + 2 * reach * np.cos(angle), 5.3 + 2.2 * reach * np.sin(angle)])
        light = rng.uniform(0.6, 1.15)
        for dx, dy in rng.normal(0, 0.33, (70, 2)):
            leaf = shade((66, 84, 48), light * max(0.2, 1 + dy + rng.normal(0, 0.25)))
            across, up = rng.uniform(0.04, 0.16, 2)
            canvas.box(clump[0] + dx, clump[1] + dy, across, up, leaf, CamVid.TREE)
    return canvas.weather(rng, 0.06)


def car(rng: Rng) -> Canvas:
    """From behind."""
    canvas, paint, part = Canvas(1.9, 1.55, 90), PAINTS[rng.integers(len(PAINTS))], CamVid.CAR
    canvas.box(0.15, 0.02, 1.6, 0.4, (16, 16, 18), part)
    canvas.shape(
        [(0.1, 0.9), (0.34, 1.43), (0.95, 1.48), (1.56, 1.43), (1.8, 0.9)], shade(paint, 1.2), part
    )
    canvas.shape([(0.26, 1), (0.42, 1.36), (1.48, 1.36), (1.64, 1)], (34, 42, 50), part)
    canvas.shape([(0.36, 1.22), (0.42, 1.36), (1.48, 1.36), (1.52, 1.28)], (78, 92, 106), part)
    for y in np.arange(0.28, 0.92, 0.04):
        inset = 0.05 + (y - 0.6) ** 2 / 2
        canvas.box(inset, y, 1.9 - 2 * inset, 0.04, shade(paint, 0.3 + 0.85 * y), part)
    canvas.box(0.08, 0.52, 1.74, 0.02, (20, 20, 22), part)
    canvas.box(0.7, 0.6, 0.5, 0.11, (206, 188, 70), part)
    for x in (0.27, 1.63):
        canvas.oval(x, 0.8, 0.17, 0.08, (190, 26, 24), part)
        canvas.oval(x, 0.14, 0.13, 0.15, (10, 10, 11), part)
    for x in (0.09, 1.81):
        canvas.oval(x, 1.03, 0.09, 0.05, shade(paint, 0.5), part)
    return canvas.weather(rng, 0.02)


def walker(rng: Rng) -> Canvas:
    canvas, part = Canvas(0.7, 1.8, 90), CamVid.PEDESTRIAN
    coat = rng.uniform(20, 70) + rng.uniform(0, 45, 3)
    canvas.shape(
        [(0.18, 0.95), (0.36, 0.95), (0.3, 0.45), (0.27, 0), (0.15, 0)], (30, 34, 48), part
    )
    canvas.shape([(0.34, 0.95), (0.52, 0.95), (0.52, 0.08), (0.41, 0.08)], (38, 42, 58), part)
    canvas.shape(
        [(0.07, 0.85), (0.13, 1.42), (0.35, 1.53), (0.57, 1.42), (0.63, 0.85)],
        shade(coat, 0.7),
        part,
    )
    canvas.box(0.19, 0.8, 0.32, 0.66, coat, part)
    canvas.oval(0.35, 1.65, 0.1, 0.12, (44, 34, 28), part)
    canvas.oval(0.35, 1.6, 0.075, 0.09, (178, 136, 114), part)
    return canvas.weather(rng, 0.07)


def signal(rng: Rng) -> Canvas:
    """A traffic light that shows green."""
    canvas = Canvas(0.5, 3.9, 60)
    canvas.box(0.19, 0, 0.12, 3, (38, 40, 42), CamVid.POLE)
    canvas.box(0, 2.7, 0.5, 1.2, (200, 200, 200), CamVid.SIGN)
    canvas.box(0.04, 2.74, 0.41, 1.11, (18, 18, 20), CamVid.SIGN)
    for y, lens in ((3.62, (56, 22, 20)), (3.29, (58, 44, 20)), (2.96, (25, 255, 150))):
        canvas.oval(0.25, y, 0.12, 0.12, lens, CamVid.SIGN)
    return canvas.weather(rng, 0.01)
