"""Flare added as in Table 5 of the CAM-FRN paper, which follows Wu et al. (2021)."""

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Rng
from camfrn_ros.synthesis.flare import Flare
from camfrn_ros.synthesis.light import to_bytes, to_linear

GAMMA, DIGITAL_GAIN, BLUR = (1.8, 2.2), (0.5, 1.0), (0.1, 3.0)
RGB_GAIN, OFFSET = (1.0, 1.1), (-0.05, 0.05)
# Times the size of a unit Gaussian draw, so the variance is a scaled chi-square one.
NOISE = 0.01


def add_published_flare(rng: Rng, scene: Bytes, flare: Flare) -> tuple[Bytes, Bytes]:
    """Return the flared frame and its target, which lacks the light source as the paper's do."""
    gamma = rng.uniform(*GAMMA)
    layer = (flare.stray + flare.light) * rng.uniform(*RGB_GAIN, 3).astype(np.float32)
    layer = cv2.GaussianBlur(np.minimum(layer, 1), (0, 0), rng.uniform(*BLUR))
    layer = np.clip(layer + rng.uniform(*OFFSET), 0, 1)
    noise = rng.standard_normal(scene.shape, np.float32) * abs(rng.normal(0, NOISE))
    clean = np.clip((to_linear(scene, gamma) + noise) * rng.uniform(*DIGITAL_GAIN), 0, 1)
    return to_bytes(clean + layer, gamma), to_bytes(clean, gamma)
