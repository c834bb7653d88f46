"""Contact sheets."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.imaging.palette import overlay
from camfrn_training.data.samples import TrainingSamples
from camfrn_training.recipe import Recipe


def contact_sheet(groups: Sequence[Sequence[Bytes]], per_row: int = 1) -> Bytes:
    """Lay out groups of pictures of one size, `per_row` groups to a row."""
    strips = [np.hstack(group) for group in groups]
    strips += [np.zeros_like(strips[0])] * (-len(strips) % per_row)
    return np.vstack([np.hstack(strips[n : n + per_row]) for n in range(0, len(strips), per_row)])


def preview(recipe: Recipe, root: Path, count: int) -> Bytes:
    """The first samples that training would see, each as input, target and labels."""
    stream = TrainingSamples(recipe.data, root, recipe.seed)
    palette = stream.label_set.palette
    samples = (stream[index] for index in range(count))
    return contact_sheet(
        [(s.image, s.target, overlay(s.target, s.labels, palette)) for s in samples], 2
    )
