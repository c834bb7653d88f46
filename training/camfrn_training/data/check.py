"""Reads a whole data set, so that its faults show before training and not hours into it."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from camfrn_ros.errors import CamfrnError
from camfrn_training.data.labels import LabelSet
from camfrn_training.data.layouts import Entry


def check_entries(
    entries: Sequence[Entry], label_set: LabelSet
) -> tuple[dict[str, float], list[str]]:
    """Return each label's share of the pixels, and the faults."""
    pixels, faults = np.zeros(len(label_set.candidates), np.int64), []
    for entry in tqdm(entries, unit="frame", disable=None):
        try:
            pixels += np.bincount(entry.load().labels.ravel(), minlength=len(pixels))
        except (CamfrnError, OSError) as error:
            faults.append(str(error))
    names = [" or ".join(label_set.names[n] for n in each) for each in label_set.candidates]
    names[label_set.void] = "unlabelled"
    return {names[n]: pixels[n] / pixels.sum() for n in np.flatnonzero(pixels)}, faults
