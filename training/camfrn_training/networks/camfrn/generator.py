"""The generator of Table 2."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from camfrn_training.networks.camfrn.blocks import (
    Adcarb,
    AttentionFusion,
    ResidualBlock,
    reflected,
)
from camfrn_training.networks.camfrn.options import EXTRA_CHANNELS, CamfrnOptions

# Training starts with little noise in the latent, so that the decoder has a signal to learn from.
FIRST_LOG_VARIANCE = -6.0


class Generated(NamedTuple):
    residual: Tensor  # [N, 3, H, W] in -1 to 1, to add to the flared image
    mean: Tensor  # [N, latent, H / 4, W / 4]
    log_variance: Tensor | None  # None without variational inference


class Generator(nn.Module):
    """Reads Eq. 5's input, with sides that are multiples of 4 and at least 68."""

    def __init__(self, options: CamfrnOptions) -> None:
        super().__init__()
        width, latent = options.width, options.latent
        block = Adcarb if options.adcarb else ResidualBlock
        inputs = 3 + sum(EXTRA_CHANNELS[name] for name in options.used_extras)
        self.encoder = nn.Sequential(
            activated(reflected(inputs, width)),
            activated(nn.Conv2d(width, width, 4, 2, 1, padding_mode="reflect")),
            activated(nn.Conv2d(width, width, 4, 2, 1, padding_mode="reflect")),
        )
        self.encoder_blocks = nn.Sequential(*(block(width) for _ in range(options.blocks)))
        self.mean = reflected(width, latent)
        self.log_variance = reflected(width, latent) if options.variational else None
        self.fusion = AttentionFusion(latent) if options.self_attention else nn.Identity()
        self.decoder_blocks = nn.Sequential(*(block(latent) for _ in range(options.blocks)))
        self.decoder = nn.Sequential(
            activated(nn.ConvTranspose2d(latent, width, 4, 2, 1)),
            activated(nn.ConvTranspose2d(width, width, 4, 2, 1)),
        )
        self.output = reflected(width, 3)
        for parameter in self.output.parameters():
            nn.init.zeros_(parameter)

    def forward(self, inputs: Tensor) -> Generated:
        features = self.encoder_blocks(self.encoder(2 * inputs - 1))
        latent = mean = self.mean(features)
        log_variance = None
        if self.log_variance is not None:
            log_variance = self.log_variance(features) + FIRST_LOG_VARIANCE
            # A vehicle needs one answer for each frame, so only training samples.
            if self.training:
                latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        decoded = self.output(self.decoder(self.decoder_blocks(self.fusion(latent))))
        # Centred on zero, or the sigmoid could only add light.
        return Generated(2 * decoded.float().sigmoid() - 1, mean, log_variance)


def activated(convolution: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
    return nn.Sequential(convolution, nn.ReLU(inplace=True))
