"""Where haze lies among the Krawtchouk bands: OTGAN's Figure 4."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from matplotlib.figure import Figure

from camfrn_ros.arrays import Bytes, Floats
from camfrn_training.networks.deployed import to_floats
from camfrn_training.networks.otgan.krawtchouk import Kcl
from camfrn_training.networks.otgan.network import luma

LOW_BANDS = 6  # orders 0 to 2


class Spectrum(NamedTuple):
    """Each band's mean absolute moment."""

    hazy: Floats
    clear: Floats
    difference: Floats

    @property
    def low_share(self) -> float:
        return float(
            np.square(self.difference[:LOW_BANDS]).sum() / np.square(self.difference).sum()
        )


def spectrum(pairs: Iterable[tuple[Bytes, Bytes]]) -> Spectrum:
    kcl, rows = Kcl(), []
    for pair in pairs:
        hazy, clear = kcl(luma(to_floats(torch.tensor(np.stack(pair)))))
        rows.append(torch.stack([hazy, clear, hazy - clear]).abs().mean((2, 3)))
    return Spectrum(*torch.stack(rows).mean(0).numpy())


def plot(found: Spectrum, path: Path) -> None:
    figure = Figure((8, 5), layout="constrained")
    both, change = figure.subplots(2, sharex=True)
    both.semilogy(found.hazy, ".-", label="hazy")
    both.semilogy(found.clear, ".-", label="clear")
    both.set_ylabel("mean absolute moment")
    both.legend()
    change.bar(range(len(found.difference)), found.difference, color="tab:red")
    change.set(xlabel="Krawtchouk band, in zig-zag order", ylabel="mean absolute difference")
    title = f"The first {LOW_BANDS} bands hold {found.low_share:.0%} of the squared difference"
    figure.suptitle(title)
    figure.savefig(path, dpi=100)
