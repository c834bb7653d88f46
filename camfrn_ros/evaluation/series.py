"""Summaries of one value a frame."""

from collections.abc import Sequence

import numpy as np

MOST_POINTS = 600
PERCENTS = (50, 95, 99)


def percentiles(name: str, milliseconds: Sequence[float]) -> dict[str, float]:
    return {f"{name}_p{n}_ms": round(float(np.percentile(milliseconds, n)), 2) for n in PERCENTS}


def thinned(seconds: Sequence[float], values: Sequence[float]) -> list[tuple[float, float]]:
    """Points to plot. Each is the peak of its stretch, so that no spike is lost."""
    starts = range(0, len(values), -(-len(values) // MOST_POINTS))
    peaks = np.maximum.reduceat(values, starts)
    return [(round(seconds[n], 3), round(float(v), 3)) for n, v in zip(starts, peaks, strict=True)]
