"""Restoration and segmentation scores."""

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes

MAX_PSNR = 50.0


def psnr(a: Bytes, b: Bytes) -> float:
    """In dB, capped so that one untouched frame cannot carry a mean."""
    return min(cv2.PSNR(a, b), MAX_PSNR)


class Confusion:
    """Counts pixels by true and predicted class. True ids past the last class are void."""

    def __init__(self, classes: int) -> None:
        self.counts = np.zeros((classes, classes), np.int64)

    def add(self, truth: Bytes, predicted: Bytes) -> None:
        classes = len(self.counts)
        pairs = (truth.astype(np.intp) * classes + predicted)[truth < classes]
        self.counts += np.bincount(pairs, minlength=classes**2).reshape(classes, classes)

    def iou(self) -> dict[int, float]:
        """Intersection over union in percent, for each class that occurs in the truth."""
        hits, actual = self.counts.diagonal(), self.counts.sum(1)
        union = self.counts.sum(0) + actual - hits
        return {int(n): float(100 * hits[n] / union[n]) for n in np.flatnonzero(actual)}

    def mean_iou(self) -> float:
        return float(np.mean(list(self.iou().values())))
