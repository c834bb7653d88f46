"""Whether two methods differ by more than chance."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import ttest_ind


def compare(first: Sequence[float], second: Sequence[float]) -> tuple[float, float]:
    """Student's p for two samples of one size, and Cohen's d, as in CAM-FRN's Figure 17."""
    pooled = np.sqrt((np.var(first, ddof=1) + np.var(second, ddof=1)) / 2)
    effect = (np.mean(first) - np.mean(second)) / pooled
    return float(ttest_ind(first, second).pvalue), float(effect)
