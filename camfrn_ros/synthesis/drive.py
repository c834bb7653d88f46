"""A rendered drive into low sun, for the demo and the tests. It is no measure of accuracy."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.imaging.palette import VOID, CamVid
from camfrn_ros.synthesis import scenery
from camfrn_ros.synthesis.flare import Flare, add_flare, sun_flare
from camfrn_ros.synthesis.light import smooth_noise
from camfrn_ros.synthesis.scenery import BLOCK, FACADE, ROOFTOP, Canvas

SPEED = 8.0  # metres a second
EYE_HEIGHT, LANE = 1.4, -1.5
FARTHEST = 110.0
OVERSAMPLING = 2
LENS_SEED = 3


class DriveFrame(NamedTuple):
    flared: Bytes
    target: Bytes  # without the flare, with the sun
    labels: Bytes


class Prop(NamedTuple):
    """A cut-out that stands `x` metres right of the centre line and `z` along the street."""

    picture: Canvas
    x: float
    z: float
    speed: float = 0


class Street(NamedTuple):
    ground: Canvas
    terrace: Canvas
    props: list[Prop]


@cache
def street() -> Street:
    rng = np.random.default_rng(0)
    trees = [scenery.tree(rng) for _ in range(3)]
    props = [Prop(trees[n % 3], 5.2 * (-1) ** n, 22 + n * BLOCK / 5) for n in range(5)]
    props += [
        Prop(scenery.walker(rng), rng.uniform(4.9, 6.5) * (-1) ** n, 14 + 12 * n) for n in range(8)
    ]
    props += [Prop(scenery.signal(rng), x, z) for x, z in ((-4.6, 30), (4.6, 31), (-4.6, 72))]
    props += [Prop(scenery.car(rng), 2.2, z, 0.55 * SPEED) for z in (17, 36, 58)]
    props += [Prop(scenery.car(rng), LANE, 11, SPEED)]
    return Street(scenery.ground(rng), scenery.terrace(rng), props)


class Drive:
    """Renders any moment of the drive. The sun is out from second 1.5 to second 9 of every 10."""

    GLARE_TIME = 5.0
    SECONDS = 10.0

    def __init__(self, height: int = 360, width: int = 480) -> None:
        self.height, self.width = height, width
        rows, columns = height * OVERSAMPLING, width * OVERSAMPLING
        self.focal, self.horizon = 1.25 * rows, 0.54 * rows
        down, right = np.indices((rows, columns), np.float32)
        self.down, self.right = (
            (down - self.horizon) / self.focal,
            (right - columns / 2) / self.focal,
        )
        # How far each pixel's ray goes before it meets the ground, or the houses.
        self.to_ground = EYE_HEIGHT / np.maximum(self.down, 1e-4)
        to_side = np.where(self.right < 0, FACADE + LANE, FACADE - LANE).astype(np.float32)
        self.to_houses = to_side / np.maximum(np.abs(self.right), 1e-4)
        clouds = smooth_noise(np.random.default_rng(1), rows, columns, 9)
        paleness = np.clip(1 + 1.6 * self.down + 0.12 * clouds, 0, 1)[..., None]
        self.sky = cv2.convertScaleAbs((168, 198, 232) + paleness * (62, 38, 10))

    def frame(self, seconds: float) -> DriveFrame:
        rgb, labels = self.scene(seconds)
        moment = seconds % self.SECONDS
        strength = float(np.interp(moment, (1.5, 2, 8.5, 9), (0, 1, 1, 0)))
        sun = self.width * (0.5 + 0.07 * math.sin(0.6 * moment)), self.height * 0.14
        flare = sun_flare(np.random.default_rng(LENS_SEED), self.height, self.width, sun)
        faded = Flare(flare.stray * strength, flare.light * strength)
        return DriveFrame(*add_flare(rgb, faded, 2, 1 - 0.2 * strength), labels)

    def scene(self, seconds: float) -> tuple[Bytes, Bytes]:
        """The street and its labels, with no sun."""
        rgb, labels = self.sky.copy(), np.full(self.sky.shape[:2], CamVid.SKY, np.uint8)
        ground, terrace, props = street()
        travelled = SPEED * seconds % BLOCK
        # The far end of the street is closed by more houses.
        depth = np.minimum(self.to_houses, FARTHEST)
        along = np.where(
            depth < FARTHEST, depth + travelled + 36 * (self.right > 0), self.right * depth
        )
        rise = EYE_HEIGHT - self.down * depth
        project(rgb, labels, terrace, along, ROOFTOP - rise, rise < ROOFTOP)
        across = self.right * self.to_ground + LANE + FACADE
        near = np.minimum(self.to_ground, FARTHEST)
        project(rgb, labels, ground, across, near + travelled, self.to_ground < depth)
        distances = [(prop.z + (prop.speed - SPEED) * seconds) % BLOCK for prop in props]
        for index in np.argsort(distances)[::-1]:
            self.stand(rgb, labels, props[index], distances[index])
        size = self.width, self.height
        return (
            cv2.GaussianBlur(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), (3, 3), 0.5),
            cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST),
        )

    def stand(self, rgb: Bytes, labels: Bytes, prop: Prop, distance: float) -> None:
        if distance < 1:
            return
        picture, zoom = prop.picture, self.focal / distance
        left = rgb.shape[1] / 2 + (prop.x - LANE - picture.width / 2) * zoom
        top = self.horizon + (EYE_HEIGHT - picture.height) * zoom
        x0, x1 = np.clip([left, left + picture.width * zoom], 0, rgb.shape[1]).astype(int)
        y0, y1 = np.clip([top, top + picture.height * zoom], 0, rgb.shape[0]).astype(int)
        if x0 < x1 and y0 < y1:
            y, x = np.mgrid[y0:y1, x0:x1] + 1
            window = np.s_[y0:y1, x0:x1]
            inside = (x < left + picture.width * zoom - 1) & (y < top + picture.height * zoom - 1)
            project(
                rgb[window], labels[window], picture, (x - left) / zoom, (y - top) / zoom, inside
            )


def project(rgb: Bytes, labels: Bytes, picture: Canvas, x: Bytes, y: Bytes, visible: Bytes) -> None:
    """Where `visible`, draw the point of `picture` that is `x` metres right and `y` down."""
    x, y = (np.asarray(metres * picture.scale, np.float32) for metres in (x, y))
    classes = cv2.remap(picture.labels, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_WRAP)
    colours = cv2.remap(picture.rgb, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    solid = (visible & (classes != VOID)).astype(np.uint8)
    cv2.copyTo(colours, solid, rgb)
    cv2.copyTo(classes, solid, labels)
