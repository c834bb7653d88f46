"""One call that degrades a clean frame in a named way."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from camfrn_ros.arrays import Bytes, Rng
from camfrn_ros.synthesis import flare, haze
from camfrn_ros.synthesis.published import add_published_flare

# `paper` is sun flare by the recipe of the CAM-FRN paper.
Kind = Literal["clean", "sun", "night", "haze", "paper"]
FLARES = ("sun", "night", "paper")


def degrade(
    rng: Rng,
    scene: Bytes,
    kind: Kind,
    *,
    ground: Bytes,
    sky: Bytes,
    photographs: Sequence[Bytes] = (),
) -> tuple[Bytes, Bytes]:
    """Return the degraded frame and the target that a perfect restoration would give.

    `ground` and `sky` are boolean masks that give haze its depth, and may be all false.
    `photographs` of flare on black, if any, supply half of `sun` and all of `paper`.
    """
    height, width = scene.shape[:2]
    if kind == "clean":
        return scene, scene
    if kind == "haze":
        return haze.add_haze(rng, scene, haze.guess_depth(rng, ground, sky)), scene
    if kind == "night":
        return flare.add_flare(scene, flare.night_flare(rng, scene), rng.uniform(1.4, 2.3), 1)
    if photographs and (kind == "paper" or rng.random() < 0.5):
        photograph = photographs[int(rng.integers(len(photographs)))]
        layers = flare.photographed_flare(rng, photograph, height, width)
    else:
        layers = flare.sun_flare(rng, height, width)
    if kind == "paper":
        return add_published_flare(rng, scene, layers)
    exposure = float(np.minimum(rng.uniform(0.5, 1.1), 1))
    return flare.add_flare(scene, layers, rng.uniform(1.8, 2.2), exposure)
