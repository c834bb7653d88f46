"""Changes of camera and time of day. They are no degradation: a target has them too."""

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats, Rng
from camfrn_ros.synthesis.light import log_uniform, tint

# Red, amber and green signals, as a camera records them.
SIGNAL_COLOURS = ((255, 30, 25), (255, 175, 10), (25, 255, 130))


def toned(rgb: Bytes, gamma: float, gains: Floats | float) -> Bytes:
    """Raise each level to a power, and scale it. There is one gain, or one for each channel."""
    table = np.linspace(0, 1, 256)[:, None] ** gamma * gains
    return cv2.LUT(rgb, np.clip(table * 255 + 0.5, 0, 255).astype(np.uint8)[:, None])


def regrade(rng: Rng, rgb: Bytes, strength: float) -> Bytes:
    """Vary exposure, white balance, contrast and saturation. A `strength` of 1 is mild."""
    gamma = np.exp(rng.normal(0, 0.14 * strength))
    gains = tint(rng, 0.035 * strength) * np.exp(rng.normal(0.03, 0.13) * strength)
    saturation = float(np.exp(rng.normal(0.05, 0.2)))
    return cv2.transform(toned(rgb, gamma, gains), saturation * np.eye(3) + (1 - saturation) / 3)


def backlight(rng: Rng, rgb: Bytes) -> Bytes:
    """Expose for a bright sky, as a camera does under a low sun, which leaves the street dark."""
    return toned(rgb, rng.uniform(1.1, 1.7), rng.uniform(0.45, 0.9))


def sharpen(rng: Rng, rgb: Bytes) -> Bytes:
    """Mask unsharply. An enlarged crop is soft, and a large frame that was shrunk is crisp."""
    amount = rng.uniform(0.4, 2)
    return cv2.addWeighted(rgb, 1 + amount, cv2.GaussianBlur(rgb, (3, 3), 0), -amount, 0)


def nightfall(rng: Rng, rgb: Bytes, sky: Bytes) -> Bytes:
    """Darken a day scene, and its sky most of all, under coloured street light."""
    dimmed = toned(rgb, rng.uniform(1, 1.5), tint(rng, 0.2) * rng.uniform(0.3, 0.8))
    shade = cv2.blur(np.where(sky, np.float32(rng.uniform(0.1, 0.6)), np.float32(1)), (3, 3))
    return cv2.convertScaleAbs(dimmed * cv2.merge([shade] * 3))


def add_signals(rng: Rng, rgb: Bytes) -> Bytes:
    """Draw a few small coloured lamps, which restoration must leave alone."""
    lit = rgb.copy()
    for _ in range(rng.integers(1, 6)):
        centre = int(rng.integers(rgb.shape[1])), int(rng.integers(rgb.shape[0]))
        colour = SIGNAL_COLOURS[rng.integers(len(SIGNAL_COLOURS))]
        cv2.circle(lit, centre, int(rng.integers(2, 6)), colour, -1, cv2.LINE_AA)
    return lit


def add_noise(rng: Rng, *frames: Bytes) -> list[Bytes]:
    """Add the same sensor noise to each frame: the correction neither can nor should remove it."""
    height, width = frames[0].shape[:2]
    noise = rng.standard_normal((height, width), np.float32) * log_uniform(rng, 0.7, 4)
    grain = cv2.merge([noise.astype(np.int16)] * 3)
    return [cv2.add(frame, grain, dtype=cv2.CV_8U) for frame in frames]
