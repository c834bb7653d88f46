"""Linear light, and the random quantities that every generator draws."""

import math

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats, Rng


def to_linear(rgb: Bytes, gamma: float) -> Floats:
    """Undo a camera's tone curve."""
    return cv2.LUT(rgb, (np.arange(256, dtype=np.float32) / 255) ** gamma)


def to_bytes(linear: Floats, gamma: float) -> Bytes:
    """Apply a camera's tone curve, and clip as its sensor does."""
    # The offset keeps denormals and zero, which are slow, out of the power.
    return cv2.convertScaleAbs(np.maximum(linear, 1e-7) ** np.float32(1 / gamma), alpha=255)


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def tint(rng: Rng, spread: float) -> Floats:
    """A random colour near white, whose largest channel is 1."""
    colour = np.exp(rng.normal(0, spread, 3))
    return np.asarray(colour / colour.max(), np.float32)


def paint(level: Floats, colour: Floats) -> Floats:
    """Turn an HxW map into HxWx3 light of one colour."""
    return cv2.merge([level * channel for channel in colour])


def smooth_noise(rng: Rng, height: int, width: int, cells: int) -> Floats:
    """Noise of about unit spread that varies `cells` times across the frame."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
