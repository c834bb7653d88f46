"""Scattering flare: the diffraction pattern of a dusty, scratched aperture (Wu et al. 2021)."""

from functools import cache

import cv2
import numpy as np

from camfrn_ros.arrays import Floats, Rng

SIZE = 384
PATTERNS = 96
WAVELENGTHS = np.linspace(420, 680, 12)
# Peak and width, in nanometres, of the red, green and blue filters of a typical sensor.
FILTERS = ((605, 45), (535, 45), (460, 40))


def polygon(centre: tuple[float, float], radius: float, sides: int, turn: float) -> Floats:
    """The corners of a regular polygon, in the 1/16 pixels that OpenCV's `shift=4` takes."""
    angles = turn + np.arange(sides) * 2 * np.pi / sides
    corners = np.stack([np.cos(angles), np.sin(angles)], 1) * radius + centre
    return np.asarray(corners * 16, np.int32)


def dirty_aperture(rng: Rng) -> Floats:
    """An iris's transmission, with specks of dust and groups of parallel scratches."""
    aperture = np.zeros((SIZE, SIZE), np.uint8)
    sides = int(rng.choice([5, 6, 7, 8, 9, 40]))
    iris = polygon((SIZE / 2, SIZE / 2), SIZE * rng.uniform(0.25, 0.45), sides, rng.uniform(0, 7))
    cv2.fillConvexPoly(aperture, iris, 255, cv2.LINE_AA, 4)
    for x, y in rng.integers(SIZE, size=(rng.integers(10, 250), 2)).tolist():
        cv2.circle(aperture, (x, y), int(rng.integers(0, 4)), int(rng.integers(160)), -1)
    for _ in range(rng.integers(0, 6)):
        wipe = rng.uniform(0, np.pi)
        for _ in range(rng.integers(1, 14)):
            angle, start = wipe + rng.normal(0, 0.06), rng.uniform(0, SIZE, 2)
            end = start + np.array([np.cos(angle), np.sin(angle)]) * rng.uniform(20, 250)
            ends = np.array([start, end], np.int32)
            cv2.polylines(aperture, [ends], False, int(rng.integers(160)), 1, cv2.LINE_AA)
    return aperture.astype(np.float32) / 255


@cache
def pattern(index: int) -> Floats:
    """The RGB point spread function of aperture number `index`, centred.

    Its mean is 1 at a tenth of its size from the centre. It fades to nothing at its rim.
    """
    spectrum = np.fft.fftshift(np.fft.fft2(dirty_aperture(np.random.default_rng(index))))
    power = (np.abs(spectrum) ** 2).astype(np.float32)
    spread = np.zeros((SIZE, SIZE, 3), np.float32)
    for wavelength in WAVELENGTHS:
        # Fraunhofer diffraction scales with the wavelength.
        zoom = cv2.getRotationMatrix2D((SIZE / 2, SIZE / 2), 0, wavelength / WAVELENGTHS[0])
        response = [np.exp(-(((wavelength - peak) / width) ** 2) / 2) for peak, width in FILTERS]
        spread += cv2.warpAffine(power, zoom, (SIZE, SIZE))[..., None] * np.array(response, "f4")
    radius = np.hypot(*(np.indices((SIZE, SIZE), np.float32) - SIZE / 2)) / SIZE
    spread /= spread[(radius > 0.09) & (radius < 0.11)].mean(0)
    fade = np.clip(1 - 2 * radius, 0, 0.5)[..., None] * 2
    return np.asarray(np.minimum(cv2.GaussianBlur(spread, (0, 0), 0.6), 300) * fade, np.float32)
