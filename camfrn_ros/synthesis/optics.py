"""What a lens and a windscreen do to one bright light. All results are linear light.

Lengths are in units of the frame's mean side, so a flare looks the same at any resolution.
"""

import math

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats, Rng
from camfrn_ros.synthesis import diffraction
from camfrn_ros.synthesis.light import log_uniform, paint, smooth_noise, tint

ANGLES = 1440


class Source:
    """A light at pixel (x, y), inside the frame or not, with polar coordinates around it."""

    def __init__(self, x: float, y: float, height: int, width: int) -> None:
        self.x, self.y, self.height, self.width = x, y, height, width
        self.unit = math.sqrt(height * width)
        self.dx = ((np.arange(width, dtype=np.float32) - x) / self.unit)[None]
        self.dy = ((np.arange(height, dtype=np.float32) - y) / self.unit)[:, None]
        self.radius = np.sqrt(self.dx**2 + self.dy**2)
        turns = np.arctan2(self.dy, self.dx) * (ANGLES / (2 * math.pi)) + ANGLES / 2
        self.direction = np.minimum(turns.astype(np.intp), ANGLES - 1)

    def falloff(self, reach: float, power: float) -> Floats:
        """1 at the source, falling as distance to the `power` beyond `reach`."""
        return (1 + (self.radius / reach) ** 2) ** (-power / 2)


def rays(source: Source, rng: Rng, contrast: float) -> Floats:
    """A factor around 1 that combs a glow into radial rays."""
    frequency = np.arange(ANGLES // 2 + 1)
    band = np.exp(-frequency / log_uniform(rng, 15, 150)) / (1 + frequency) ** rng.uniform(0, 0.6)
    profile = np.fft.irfft(np.fft.rfft(rng.standard_normal(ANGLES)) * band)
    profile = np.exp(contrast * (profile - profile.mean()) / profile.std())
    return np.asarray(profile / profile.mean(), np.float32)[source.direction]


def spikes(source: Source, rng: Rng, reach: float) -> Floats:
    """The star that the blades of an iris make. At most 1."""
    count = int(rng.choice([4, 6, 6, 8, 10, 12, 14, 18]))
    phase = np.arange(ANGLES) * count / ANGLES + rng.uniform()
    off_axis = np.abs(phase - np.round(phase)) * 2 * np.pi / count
    across = np.asarray(off_axis, np.float32)[source.direction] * source.radius
    width = log_uniform(rng, 0.003, 0.012) + source.radius * rng.uniform(0, 0.04)
    return source.falloff(reach, rng.uniform(1.5, 3)) / (1 + (across / width) ** 2) ** 2


def streak(source: Source, rng: Rng, angle: float, reach: float) -> Floats:
    """The long, slightly curved beam of a smeared windscreen or lens. At most 1."""
    along = source.dx * math.cos(angle) + source.dy * math.sin(angle)
    across = source.dy * math.cos(angle) - source.dx * math.sin(angle)
    across += rng.normal(0, 0.04) * along * along
    along = np.abs(along)
    width = log_uniform(rng, 0.004, 0.025) + along * log_uniform(rng, 0.005, 0.12)
    return np.exp(along / -reach) / (1 + (across / width) ** 2) ** 2


def ring(source: Source, rng: Rng) -> Floats:
    """A rainbow halo, red outermost, in RGB. At most 1."""
    radius, width = rng.uniform(0.1, 0.7), log_uniform(rng, 0.008, 0.05)
    offset, dispersion = (source.radius - radius) / width, rng.uniform(0.2, 1.3)
    return cv2.merge([1 / (1 + (offset + shift * dispersion) ** 2) ** 2 for shift in (-1, 0, 1)])


def scatter(source: Source, rng: Rng, reach: float) -> Floats:
    """A dirty aperture's diffraction pattern in RGB, about 1 at `reach` from the source."""
    middle = diffraction.SIZE / 2
    zoom = 10 * reach * source.unit / diffraction.SIZE
    placement: Floats = cv2.getRotationMatrix2D((middle, middle), rng.uniform(0, 360), zoom)
    placement[:, 2] += np.array([source.x, source.y]) - middle
    pattern = diffraction.pattern(int(rng.integers(diffraction.PATTERNS)))
    return cv2.warpAffine(pattern, placement, (source.width, source.height))


def ghosts(source: Source, rng: Rng) -> Floats:
    """Images of the iris on the line through the source and the optical centre. RGB, about 1."""
    centre = np.array([source.width, source.height]) * rng.uniform(0.35, 0.65, 2)
    sides, turn = int(rng.choice([5, 6, 6, 7, 8, 40, 40])), rng.uniform(0, 7)
    total: Bytes = np.zeros((source.height, source.width, 3), np.uint8)
    for _ in range(rng.integers(1, 7)):
        x, y = centre + (np.array([source.x, source.y]) - centre) * rng.uniform(-1.4, 0.9)
        shape = diffraction.polygon(
            (x, y), log_uniform(rng, 0.015, 0.17) * source.unit, sides, turn
        )
        colour = (tint(rng, 0.8) * rng.uniform(20, 100)).tolist()
        total = cv2.add(total, cv2.fillConvexPoly(np.zeros_like(total), shape, colour, shift=4))
    softness = 2 * int(source.unit * log_uniform(rng, 0.003, 0.02)) + 3
    return cv2.blur(total, (softness, softness)).astype(np.float32) / 100


def veil(source: Source, rng: Rng, colour: Floats) -> Floats:
    """Veiling glare: a wash over the whole frame, uneven where the glass is dirty. About 1."""
    dirt = smooth_noise(rng, source.height, source.width, int(rng.integers(2, 6)))
    return paint(np.exp(dirt * log_uniform(rng, 0.02, 0.35)), colour)


def disc(source: Source, radius: float) -> Floats:
    """The light itself: 1 inside `radius`, with a short soft edge."""
    outside = np.clip(source.radius / radius - 1, 0, 3)
    return np.exp(-8 * outside) * (outside < 3)
