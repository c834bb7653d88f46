"""Cutting training crops out of scenes."""

from collections.abc import Sequence

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats, Rng
from camfrn_ros.synthesis.light import log_uniform
from camfrn_training.data.layouts import Scene

# The stride of a crop's features.
CELL = 16


def mask_of(scene: Scene, ids: Sequence[int]) -> Bytes:
    return np.isin(scene.labels, ids, kind="sort")


def random_crop(
    rng: Rng, scene: Scene, height: float, size: tuple[int, int], aims: Sequence[int]
) -> Scene:
    """Scale to `height`, mirror and crop. With classes in `aims`, also stretch, and aim at one."""
    rows, columns = scene.labels.shape
    zoom = height / rows * np.array([log_uniform(rng, 0.9, 1.1) if aims else 1, 1])
    window = np.array(size[::-1]) / zoom
    window /= max(1, *(window / (columns, rows)))
    room = np.maximum((columns, rows) - window, 0)
    corner = rng.uniform(0, 1, 2) * room
    rare = np.argwhere(scene.labels[::4, ::4] == rng.choice(aims)) if aims else ()
    if len(rare):
        corner = np.clip(rng.choice(rare)[::-1] * 4 - window * rng.uniform(0.1, 0.9, 2), 0, room)
    step = window / size[::-1]
    to_scene = np.column_stack([np.diag(step), corner + step / 2 - 0.5])
    if rng.random() < 0.5:
        to_scene[0] = -step[0], 0, to_scene[0, 2] + step[0] * (size[1] - 1)

    def warp(pixels: Bytes, method: int = cv2.INTER_LINEAR) -> Bytes:
        flags = method | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, to_scene, size[::-1], None, flags, cv2.BORDER_REPLICATE)

    degraded = None if scene.degraded is None else warp(scene.degraded)
    features = None if scene.features is None else on_grid(scene, to_scene, size)
    return Scene(warp(scene.rgb), warp(scene.labels, cv2.INTER_NEAREST), degraded, features)


def on_grid(scene: Scene, to_scene: Floats, size: tuple[int, int]) -> Floats:
    """A scene's features at the centres of a crop's cells."""
    features = np.asarray(scene.features, np.float32)
    scale = np.divide(features.shape[1::-1], scene.labels.shape[::-1])
    first = to_scene @ ((CELL - 1) / 2, (CELL - 1) / 2, 1)
    to_patch = np.column_stack([to_scene[:, :2] * CELL * scale, (first + 0.5) * scale - 0.5])
    cells, flags = (size[1] // CELL, size[0] // CELL), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(features, to_patch, cells, None, flags, cv2.BORDER_REPLICATE)


def pasted(scene: Scene, donor: Scene, ids: Sequence[int]) -> Scene:
    """Copy some classes from a crop of the same size."""
    mask = mask_of(donor, ids)
    share = cv2.blur(mask.astype(np.float32), (2, 2))
    rgb = cv2.blendLinear(donor.rgb, scene.rgb, share, 1 - share)
    features = scene.features
    if features is not None and donor.features is not None:
        share = cv2.resize(share, features.shape[1::-1], interpolation=cv2.INTER_AREA)
        features = features + (donor.features - features) * share[..., None]
    return Scene(rgb, np.where(mask, donor.labels, scene.labels), None, features)
