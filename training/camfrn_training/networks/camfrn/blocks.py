"""The generator's blocks. Each keeps the shape of its input."""

from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.networks.layers import ChannelAttention, average

DILATIONS = (1, 4, 16)
ATTENTION_GROUPS = 8


def reflected(inputs: int, outputs: int, dilation: int = 1) -> nn.Conv2d:
    """A 3x3 convolution that pads by reflection."""
    return nn.Conv2d(inputs, outputs, 3, 1, dilation, dilation, padding_mode="reflect")


class InstanceNorm(nn.Module):
    """Exports as one operator, whose sums TensorRT keeps in FP32."""

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return functional.instance_norm(features)
        # The same, without leaving the channels-last layout: several times faster on a CPU.
        centred = features - average(features)
        return centred * (average(centred * centred) + 1e-5).rsqrt()


def two_convolutions(inputs: int, outputs: int, activation: nn.Module) -> nn.Sequential:
    return nn.Sequential(
        reflected(inputs, outputs),
        InstanceNorm(),
        activation,
        reflected(outputs, outputs),
        InstanceNorm(),
    )


class Adcarb(nn.Module):
    """The atrous convolution dual channel attention residual block: Table 3 and Eq. 9."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = channels // 16
        self.dilated = nn.ModuleList(reflected(channels, narrow, rate) for rate in DILATIONS)
        self.fuse = two_convolutions(narrow * len(DILATIONS), channels, nn.GELU())
        self.damage = reflected(channels, channels)
        self.attention = ChannelAttention(channels)

    def forward(self, features: Tensor) -> Tensor:
        scales = torch.cat([branch(features) for branch in self.dilated], 1)
        fused = self.fuse(functional.gelu(scales))
        mask = self.attention(self.damage(features)).sigmoid()
        return features + self.attention(features * (1 - mask) + fused * mask)


class ResidualBlock(nn.Module):
    """CycleGAN's block, which stands in for the ADCARB in Tables 6 to 11."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = two_convolutions(channels, channels, nn.ReLU())

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


class LocalSelfAttention(nn.Module):
    """Ramachandran et al.'s stand-alone self-attention, over each pixel's 3x3 neighbours."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (
            nn.Conv2d(channels, channels, 1, bias=False) for _ in range(3)
        )
        # Half of a key's channels learn the neighbour's row, and half its column.
        self.rows = nn.Parameter(torch.randn(3, channels // 2, 1, 1))
        self.columns = nn.Parameter(torch.randn(3, channels // 2, 1, 1))
        # Sums each group's channels, and spreads a group's weight back over them.
        groups = torch.eye(ATTENTION_GROUPS).repeat_interleave(channels // ATTENTION_GROUPS, 1)
        self.groups: Tensor
        self.register_buffer("groups", groups[..., None, None], persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        height, width = features.shape[2:]
        padded = functional.pad(features, (1, 1, 1, 1))
        query, keys, values = self.query(features), self.key(padded), self.value(padded)
        scores, neighbours = [], []
        for row, column in product(range(3), repeat=2):
            window = (..., slice(row, row + height), slice(column, column + width))
            position = torch.cat([self.rows[row], self.columns[column]]).to(keys.dtype)
            scores.append(functional.conv2d(query * (keys[window] + position), self.groups))
            neighbours.append(values[window])
        weights = torch.stack(scores).softmax(0).unbind()
        spread = self.groups.transpose(0, 1)
        parts = (functional.conv2d(w, spread) * v for w, v in zip(weights, neighbours, strict=True))
        return sum(parts, next(parts))


class AttentionFusion(nn.Module):
    """Figure 7: the latent, with and without self-attention, fused by a convolution."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.attention = LocalSelfAttention(channels)
        self.fuse = reflected(2 * channels, channels)

    def forward(self, latent: Tensor) -> Tensor:
        return self.fuse(torch.cat([latent, self.attention(latent)], 1))
