"""The two-fold protocol of the CAM-FRN paper."""

from pathlib import Path
from typing import Literal

import numpy as np

from camfrn_training.data.layouts import Entry, list_entries
from camfrn_training.recipe import Data, Source

Part = Literal["train", "validation", "test"]
VALIDATED_EVERY = 10


def in_first_fold(entries: list[Entry], listing: Path) -> list[bool]:
    """As a file of frames' names says, or else by a fixed random halving."""
    if listing.exists():
        names = set(listing.read_text(encoding="utf-8-sig").split())
        return [entry.image.stem in names for entry in entries]
    return list(np.random.default_rng(0).permutation(len(entries)) < len(entries) // 2)


def entries_of(source: Source, root: Path, data: Data, part: Part) -> list[Entry]:
    """With a fold, a tenth of it validates, the rest trains, and the other fold tests."""
    folder, fold = root / source.path, data.fold
    splits = source.split.split("+")
    entries = [
        entry
        for split in splits
        for entry in list_entries(source.layout, folder, split, data.label_set)
    ]
    if fold is None:
        return entries
    wanted = (fold == 1) != (part == "test")
    first = in_first_fold(entries, folder / "fold1.txt")
    half = [entry for entry, is_first in zip(entries, first, strict=True) if is_first == wanted]
    if part == "test":
        return half
    validating = part == "validation"
    return [entry for n, entry in enumerate(half) if (n % VALIDATED_EVERY == 0) == validating]
