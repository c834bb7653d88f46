"""Haze by Koschmieder's law, I = R t + A (1 - t), over a depth guessed from the scene."""

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats, Rng
from camfrn_ros.synthesis.light import log_uniform, paint, smooth_noise, tint

FAR = 130.0  # metres


def guess_depth(rng: Rng, ground: Bytes, sky: Bytes) -> Floats:
    """Depth in metres from boolean masks, which may be empty.

    The ground is a plane. Whatever is above it stands upright where the ground ends.
    """
    height, width = ground.shape
    rows = np.linspace(0, 1, height, dtype=np.float32)[:, None]
    known = np.flatnonzero(ground.any(1))
    horizon = known[0] / height - rng.uniform(0.02, 0.12) if known.size else rng.uniform(0, 0.5)
    plane = rng.uniform(1.2, 4) / np.maximum(rows - np.float32(horizon), 0.01)
    if known.size:
        depth = np.maximum.accumulate(np.where(ground, plane, np.float32(5))[::-1])[::-1]
    else:
        depth = plane * np.exp(0.5 * smooth_noise(rng, height, width, 4))
    span = max(3, round(width * rng.uniform(0.03, 0.12)))
    # Where haze lies low, the sky shows through it.
    far = FAR if rng.random() < 0.7 else log_uniform(rng, 30, FAR)
    blurred = cv2.blur(np.minimum(depth, far), (span, span))
    return cv2.blur(np.where(sky, np.float32(far), blurred), (3, 3))


def add_haze(rng: Rng, scene: Bytes, depth: Floats) -> Bytes:
    """Fog the scene, with a density that drifts across the frame."""
    height, width = depth.shape
    drift = np.exp(rng.uniform(0, 0.2) * smooth_noise(rng, height, width, 3))
    # The extra metres stand for a misted screen, or for a scene that is all far away.
    metres = depth + (rng.uniform(5, 40) if rng.random() < 0.35 else 0)
    transmission = np.maximum(np.exp(-log_uniform(rng, 0.009, 0.05) * metres * drift), 0.1)
    airlight = tint(rng, 0.02) * np.float32(255 * rng.uniform(0.65, 1))
    seen = scene * cv2.merge([transmission] * 3)
    return cv2.convertScaleAbs(seen + paint(1 - transmission, airlight))
