"""Gradients of depthwise convolutions, as forward convolutions.

PyTorch has no fast CPU kernel for them past 3x3 or at a stride, and they took half of a step.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class DepthwiseFunction(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, stride: int) -> Tensor:
        ctx.save_for_backward(features, weight)
        ctx.stride = stride
        return functional.conv2d(
            features, weight, None, stride, weight.shape[2] // 2, 1, len(weight)
        )

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (features, weight), stride = ctx.saved_tensors, ctx.stride
        channels, _, size, _ = weight.shape
        spread = gradient = gradient.to(features.dtype)
        if stride > 1:
            spread = torch.zeros_like(features)
            spread[..., ::stride, ::stride] = gradient
        of_features = functional.conv2d(spread, weight.flip(2, 3), None, 1, size // 2, 1, channels)
        # Each map of each frame is convolved with its own gradient.
        maps = features.permute(2, 3, 0, 1).flatten(2).contiguous()[None].permute(0, 3, 1, 2)
        kernels = gradient.flatten(0, 1)[:, None]
        each = functional.conv2d(maps, kernels, None, 1, size // 2, stride, len(kernels))
        of_weight = each[0, :, :size, :size].reshape(-1, *weight.shape).sum(0)
        # Distributed training wants a gradient laid out as its weight is.
        return of_features, torch.empty_like(weight).copy_(of_weight), None


class Depthwise(nn.Conv2d):
    def forward(self, features: Tensor) -> Tensor:
        weight = self.weight.to(features.dtype)
        return DepthwiseFunction.apply(features, weight, self.stride[0])


def speed_up_depthwise(model: nn.Module) -> None:
    """Switch the layers that gain. Their weights and results stay as they are."""
    for layer in model.modules():
        if type(layer) is nn.Conv2d and 1 < layer.groups == layer.out_channels == layer.in_channels:
            size = layer.kernel_size[0]
            is_plain = layer.padding == (size // 2,) * 2 and layer.dilation == (1, 1)
            if is_plain and layer.bias is None and (size > 3 or layer.stride[0] > 1):
                layer.__class__ = Depthwise
