"""He, Sun and Tang's dark channel prior, OTGAN's first baseline, with their settings."""

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats

PATCH, BRIGHTEST_SHARE, REMOVED, LEAST_TRANSMISSION = 15, 0.001, 0.95, 0.1
GUIDE_WINDOW, GUIDE_EPSILON = (81, 81), 1e-3


def dark_channel(image: Floats) -> Floats:
    return cv2.erode(image.min(2), np.ones((PATCH, PATCH), np.uint8))


def guided(values: Floats, guide: Floats) -> Floats:
    """The guided filter, which gives `values` the edges of `guide`."""

    def box(each: Floats) -> Floats:
        return cv2.blur(each, GUIDE_WINDOW)

    level, mean = box(guide), box(values)
    slope = (box(guide * values) - level * mean) / (box(guide**2) - level**2 + GUIDE_EPSILON)
    return box(slope) * guide + box(mean - slope * level)


def dehaze(rgb: Bytes) -> Bytes:
    image = rgb.astype(np.float32) / 255
    dark = dark_channel(image)
    haziest = image[dark >= np.quantile(dark, 1 - BRIGHTEST_SHARE)]
    airlight = np.maximum(haziest[haziest.sum(1).argmax()], 1e-3)
    transmission = guided(1 - REMOVED * dark_channel(image / airlight), image.mean(2))
    clear = (image - airlight) / np.maximum(transmission, LEAST_TRANSMISSION)[..., None] + airlight
    return cv2.convertScaleAbs(np.maximum(clear, 0), alpha=255)
