"""Whether two ways of running one model agree, on the frames most likely to tell them apart."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from camfrn_ros.arrays import Bytes
from camfrn_ros.synthesis.drive import Drive

Run = Callable[[Bytes], Mapping[str, NDArray[Any]]]
MAX_SCORE_ERROR = 0.02
MAX_MEAN_LEVELS = 1.0
# No more than this share of a map may be off by more than `FAR_LEVELS`.
MAX_FAR_SHARE, FAR_LEVELS = 0.002, 12
MAX_RELABELLED_SHARE = 0.03


def probes(height: int, width: int) -> Iterator[tuple[str, Bytes]]:
    yield "black", np.zeros((height, width, 3), np.uint8)
    yield "white", np.full((height, width, 3), 255, np.uint8)
    yield "glare", cv2.resize(Drive().frame(Drive.GLARE_TIME).flared, (width, height))


def difference(name: str, found: NDArray[Any], expected: NDArray[Any]) -> str | None:
    if found.shape != expected.shape:
        return f"has shape {found.shape}, not {expected.shape}"
    if name == "flare_score":
        return None if abs(found - expected) <= MAX_SCORE_ERROR else f"is {found}, not {expected}"
    if name == "labels":
        share = np.mean(found != expected)
        return None if share <= MAX_RELABELLED_SHARE else f"differs at {share:.1%} of pixels"
    error = cv2.absdiff(found, expected)
    if error.mean() <= MAX_MEAN_LEVELS and np.mean(error > FAR_LEVELS) <= MAX_FAR_SHARE:
        return None
    return f"is off by {error.mean():.1f} levels on average and {error.max()} at worst"


def disagreement(candidate: Run, reference: Run, height: int, width: int) -> str | None:
    """Describe the first output on which the two differ by more than rounding explains."""
    for probe, frame in probes(height, width):
        found = candidate(frame)
        for name, expected in reference(frame).items():
            if fault := difference(name, found[name], expected):
                return f"on a {probe} frame, {name} {fault}"
    return None
