"""The Krawtchouk transform, as convolutions."""

from itertools import product
from math import comb, sqrt

import torch
from torch import Tensor, nn
from torch.nn import functional

SIZE = 8
BANDS = SIZE * SIZE


def polynomials(p: float = 0.5) -> Tensor:
    """The weighted Krawtchouk polynomials of Yap et al. Row n is order n at x = 0 to 7."""
    last = SIZE - 1

    def value(n: int, x: int) -> float:
        # The hypergeometric function 2F1(-n, -x; -last; 1 / p).
        classical = sum(comb(n, k) * comb(x, k) / comb(last, k) / (-p) ** k for k in range(SIZE))
        weight = comb(last, x) * p**x * (1 - p) ** (last - x)
        norm = ((1 - p) / p) ** n / comb(last, n)
        return classical * sqrt(weight / norm)

    return torch.tensor([[value(n, x) for x in range(SIZE)] for n in range(SIZE)])


def zigzag() -> list[tuple[int, int]]:
    """Vertical and horizontal orders, as JPEG lists them."""
    return sorted(product(range(SIZE), range(SIZE)), key=lambda ij: (sum(ij), ij[1 - sum(ij) % 2]))


def basis() -> Tensor:
    """The 64 basis functions, [64, 8, 8], from the lowest frequency to the highest."""
    rows = polynomials()
    return torch.stack([torch.outer(rows[i], rows[j]) for i, j in zigzag()])


class Kcl(nn.Module):
    """The fixed layer. [N, 1, H, W] gives the moments of every block, [N, 64, H + 8, W + 8]."""

    filters: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("filters", basis()[:, None], persistent=False)

    def forward(self, luma: Tensor) -> Tensor:
        # Each pixel lies in 64 blocks. One block more keeps sides that are multiples of 8 so.
        padded = functional.pad(luma, (SIZE - 1, SIZE) * 2, mode="reflect")
        return functional.conv2d(padded, self.filters)


class Ikcl(nn.Module):
    """The trainable layer. It starts as `Kcl`'s inverse: the mean of each pixel's 64 blocks."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.Parameter(basis().flip(1, 2)[None])

    def forward(self, moments: Tensor) -> Tensor:
        return functional.conv2d(moments, self.filters / BANDS)[..., :-1, :-1]
