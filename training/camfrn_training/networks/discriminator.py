"""The PatchGAN discriminator."""

from torch import nn
from torch.nn.utils.parametrizations import spectral_norm


def patch_discriminator(inputs: int, width: int) -> nn.Sequential:
    """CAM-FRN's Table 4, whose `width` is 64. It gives each patch's probability of being real."""
    widths = inputs, width, 2 * width, 4 * width, 8 * width, 1
    layers: list[nn.Module] = []
    for number, stride in enumerate((2, 2, 2, 1, 1)):
        convolution = nn.Conv2d(widths[number], widths[number + 1], 4, stride, 1)
        layers += [spectral_norm(convolution), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Sigmoid())
