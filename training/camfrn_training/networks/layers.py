"""Small building blocks that ONNX Runtime and TensorRT both fuse well."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Of ImageNet's pixels, in 0 to 1.
MEAN, DEVIATION = 0.45, 0.225


def conv(inputs: int, outputs: int, size: int = 1, *, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def plain(inputs: int, outputs: int, size: int = 1) -> nn.Sequential:
    """`conv` for paths that carry absolute light levels, which a batch's statistics would blur."""
    layer = nn.Conv2d(inputs, outputs, size, padding=size // 2)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return nn.Sequential(layer, nn.ReLU(inplace=True))


def summary(inputs: int, hidden: int, outputs: int, leak: float) -> nn.Sequential:
    """Two layers for a whole frame's statistics. Without a `leak`, every unit may die."""
    first = plain(inputs, hidden)
    if leak:
        first[1] = nn.LeakyReLU(leak, inplace=True)
    return nn.Sequential(first, nn.Conv2d(hidden, outputs, 1))


def separable(inputs: int, outputs: int, size: int) -> nn.Sequential:
    return nn.Sequential(conv(inputs, inputs, size, groups=inputs), conv(inputs, outputs))


def fix_norms(model: nn.Module) -> None:
    """Have the batch norms use their stored statistics, and keep them."""
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.eval()


def exactly(layer: nn.Module, features: Tensor) -> Tensor:
    """Run a layer in FP32 under mixed precision: near black, bf16 would be grey levels out."""
    if not torch.is_autocast_enabled(features.device.type):
        return layer(features)
    with torch.autocast(features.device.type, enabled=False):
        return layer(features.float())


def double(features: Tensor) -> Tensor:
    # A constant factor, unlike a size, lets ONNX Runtime stay in its blocked memory layout.
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


def average(features: Tensor) -> Tensor:
    # adaptive_avg_pool2d would export with a needless Gather.
    return features.mean((2, 3), keepdim=True)


def enlarge(maps: Tensor, like: Tensor) -> Tensor:
    """Resize `maps` to the height and width of `like`."""
    return functional.interpolate(maps, size=like.shape[2:], mode="bilinear")


def ramp(values: Tensor, low: float, high: float) -> Tensor:
    """0 up to `low`, and 1 from `high`."""
    return ((values - low) / (high - low)).clamp(0, 1)


def normalised(image: Tensor) -> Tensor:
    """0 to 1, as ImageNet's encoders expect it."""
    return (image - MEAN) / DEVIATION


class ChannelAttention(nn.Module):
    """Weighs each channel by what the whole map holds."""

    def __init__(self, channels: int, reduction: int = 8) -> None:
        super().__init__()
        hidden = max(channels // reduction, 4)
        self.weigh = nn.Sequential(
            nn.Conv2d(channels, hidden, 1), nn.ReLU(), nn.Conv2d(hidden, channels, 1), nn.Sigmoid()
        )

    def forward(self, features: Tensor) -> Tensor:
        return features * self.weigh(average(features))
