"""NIQE (Mittal, Soundararajan and Bovik, 2013): how far an image's statistics are from natural.

The model of what is natural is fitted to clean images that the user gives, since the authors' own
comes in no maintained, freely licensed library. Figures compare only under one such model.
"""

from collections.abc import Iterable
from math import gamma
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import FrameError

Array = NDArray[Any]
PATCH = 96
# A pristine patch has at least this share of its image's peak sharpness.
SHARPNESS = 0.75
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))
# For each shape of a generalised Gaussian, Gamma(1 / shape), Gamma(2 / shape) and Gamma(3 / shape).
SHAPES = np.arange(0.2, 10, 0.001)
FIRST, SECOND, THIRD = (np.array([gamma(n / shape) for shape in SHAPES]) for n in (1, 2, 3))
RATIOS = SECOND**2 / (FIRST * THIRD)


def fit_asymmetric_gaussian(values: Array) -> tuple[float, float, float, float]:
    """Return the shape, the mean, and the left and right scales, by matching moments."""
    squares = np.square(values) + 1e-12
    left, right = (
        np.sqrt(squares[side].sum() / max(side.sum(), 1)) + 1e-6
        for side in (values < 0, values > 0)
    )
    skew = left / right
    ratio = np.abs(values).mean() ** 2 / squares.mean()
    ratio *= (skew**3 + 1) * (skew + 1) / (skew**2 + 1) ** 2
    n = np.abs(RATIOS - ratio).argmin()
    left, right = np.sqrt(FIRST[n] / THIRD[n]) * np.array([left, right])
    return SHAPES[n], (right - left) * SECOND[n] / FIRST[n], left, right


def patch_features(patch: Array) -> list[float]:
    shape, _, left, right = fit_asymmetric_gaussian(patch)
    products = (patch * np.roll(patch, shift, (0, 1)) for shift in NEIGHBOURS)
    return [shape, (left + right) / 2, *(v for p in products for v in fit_asymmetric_gaussian(p))]


def patches(image: Array, side: int) -> Array:
    rows, columns = image.shape[0] // side, image.shape[1] // side
    return image.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(-1, side, side)


def features(rgb: Bytes) -> tuple[Array, Array]:
    """Each patch's 36 features, over two scales, and its sharpness."""
    height, width = (side // PATCH * PATCH for side in rgb.shape[:2])
    if height * width < 2 * PATCH**2:
        raise FrameError(f"NIQE needs two patches of {PATCH} pixels a side")
    grey = cv2.cvtColor(rgb[:height, :width], cv2.COLOR_RGB2GRAY).astype(np.float64)
    half = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    found, sharpness = [], []
    for image, side in ((grey, PATCH), (half, PATCH // 2)):
        mean, power = (cv2.GaussianBlur(each, (7, 7), 7 / 6) for each in (image, image * image))
        spread = np.sqrt(np.abs(power - mean * mean))
        found.append([patch_features(p) for p in patches((image - mean) / (spread + 1), side)])
        sharpness.append(patches(spread, side).mean((1, 2)))
    return np.hstack(found), sharpness[0]


class Niqe:
    def __init__(self, pristine: Iterable[Bytes]) -> None:
        sharp = np.vstack(
            [found[each >= SHARPNESS * each.max()] for found, each in map(features, pristine)]
        )
        self.mean, self.covariance = sharp.mean(0), np.cov(sharp, rowvar=False)

    def __call__(self, rgb: Bytes) -> float:
        """Lower is more natural."""
        found, _ = features(rgb)
        gap = self.mean - found.mean(0)
        covariance = (self.covariance + np.cov(found, rowvar=False)) / 2
        return float(np.sqrt(gap @ np.linalg.pinv(covariance) @ gap))
