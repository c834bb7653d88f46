"""Restoration and segmentation scores."""

from array import array

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats
from camfrn_ros.errors import FrameError

MAX_PSNR = 50.0
SSIM_WINDOW = cv2.getGaussianKernel(11, 1.5, cv2.CV_32F)
SSIM_MARGIN = len(SSIM_WINDOW) // 2
LUMINANCE_FLOOR, CONTRAST_FLOOR = (0.01 * 255) ** 2, (0.03 * 255) ** 2


def psnr(a: Bytes, b: Bytes) -> float:
    """In dB, capped so that one untouched frame cannot carry a mean."""
    return min(cv2.PSNR(a, b), MAX_PSNR)


def ssim(a: Bytes, b: Bytes) -> float:
    """Wang et al. (2004), over every whole window of each channel."""
    if min(a.shape[:2]) < len(SSIM_WINDOW):
        raise FrameError(f"SSIM needs {len(SSIM_WINDOW)} pixels a side")

    def local(values: Floats) -> Floats:
        inner = slice(SSIM_MARGIN, -SSIM_MARGIN)
        return cv2.sepFilter2D(values, -1, SSIM_WINDOW, SSIM_WINDOW)[inner, inner]

    # In terms of the difference, whose squares are small enough for float32 to keep.
    x, y = a.astype(np.float32), b.astype(np.float32)
    mean_x, mean_y, error = local(x), local(y), x - y
    shift, power = np.square(mean_x - mean_y), mean_x * mean_x + mean_y * mean_y
    luminance = 1 - shift / (power + LUMINANCE_FLOOR)
    spread = local(x * x + y * y) - power
    structure = 1 - (local(error * error) - shift) / (spread + CONTRAST_FLOOR)
    return float(np.mean(luminance * structure))


class Confusion:
    """Counts pixels by true and predicted class. True ids past the last class are void."""

    def __init__(self, classes: int) -> None:
        self.counts = np.zeros((classes, classes), np.int64)

    def add(self, truth: Bytes, predicted: Bytes) -> float:
        """Return the share of this frame's labelled pixels that are right."""
        classes = len(self.counts)
        pairs = (truth.astype(np.intp) * classes + predicted)[truth < classes]
        counts = np.bincount(pairs, minlength=classes**2).reshape(classes, classes)
        self.counts += counts
        return float(counts.trace() / len(pairs)) if len(pairs) else 1.0

    def iou(self) -> dict[int, float]:
        """Intersection over union in percent, for each class that occurs in the truth."""
        hits, actual = self.counts.diagonal(), self.counts.sum(1)
        union = self.counts.sum(0) + actual - hits
        return {int(n): float(100 * hits[n] / union[n]) for n in np.flatnonzero(actual)}

    def figures(self) -> dict[str, float]:
        """In percent. Class accuracy is mean recall; CAM-FRN's Eq. 34 is `class_precision`."""
        hits, actual, claimed = self.counts.diagonal(), self.counts.sum(1), self.counts.sum(0)
        if not (present := actual > 0).any():
            return {}
        return {
            "miou": float(np.mean(list(self.iou().values()))),
            "pixel_accuracy": float(100 * hits.sum() / actual.sum()),
            "class_accuracy": float(100 * np.mean(hits[present] / actual[present])),
            "class_precision": float(100 * np.mean((hits / np.maximum(claimed, 1))[present])),
        }


class Fidelity:
    """How near each frame is to its target, before and after restoration."""

    def __init__(self) -> None:
        self.before, self.after, self.structure = array("f"), array("f"), array("f")

    def add(self, frame: Bytes, restored: Bytes, target: Bytes) -> float:
        """Return the restored frame's PSNR."""
        self.structure.append(ssim(restored, target))
        self.before.append(psnr(frame, target))
        self.after.append(psnr(restored, target))
        return self.after[-1]

    def figures(self) -> dict[str, float]:
        if not self.after:
            return {}
        gains = np.subtract(self.after, self.before)
        return {
            "input_psnr": float(np.mean(self.before)),
            "psnr": float(np.mean(self.after)),
            "ssim": float(np.mean(self.structure)),
            "gain": float(gains.mean()),
            "worst_psnr": min(self.after),
            "worst_gain": float(gains.min()),
        }
