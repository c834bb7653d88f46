"""Reads a whole data set, so that its faults show before training and not hours into it."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from camfrn_ros.errors import CamfrnError
from camfrn_ros.imaging.palette import VOID
from camfrn_training.data.labels import CANDIDATES
from camfrn_training.data.layouts import Entry


def check_entries(entries: Sequence[Entry]) -> tuple[dict[str, float], list[str]]:
    """Return each label's share of the pixels, and the faults."""
    pixels, faults = np.zeros(len(CANDIDATES), np.int64), []
    for entry in tqdm(entries, unit="frame", disable=None):
        try:
            pixels += np.bincount(entry.load().labels.ravel(), minlength=len(pixels))
        except (CamfrnError, OSError) as error:
            faults.append(str(error))
    names = {
        label: " or ".join(each.name.lower() for each in classes)
        for label, classes in CANDIDATES.items()
    }
    names[VOID] = "unlabelled"
    return {
        names[int(label)]: pixels[label] / pixels.sum() for label in np.flatnonzero(pixels)
    }, faults
