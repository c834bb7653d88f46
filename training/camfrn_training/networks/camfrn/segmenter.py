"""DeepLabV3+ (Figure 8)."""

from segmentation_models_pytorch.decoders.deeplabv3.decoder import DeepLabV3PlusDecoder
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.networks.camfrn.options import CamfrnOptions
from camfrn_training.networks.encoder import build_encoder
from camfrn_training.networks.layers import double, normalised

OUTPUT_STRIDE = 16


class Segmenter(nn.Module):
    """Reads sides that are multiples of 4, and gives logits at a quarter of them."""

    def __init__(self, options: CamfrnOptions, classes: int) -> None:
        super().__init__()
        self.stride = OUTPUT_STRIDE if options.dilate else 2 * OUTPUT_STRIDE
        self.encoder, widths = build_encoder(
            options.segmenter, pretrained=options.pretrained, stride=self.stride
        )
        # The decoder counts levels from the image itself, and reads only two of them.
        self.decoder = DeepLabV3PlusDecoder(
            encoder_channels=[0, 0, *widths],
            encoder_depth=5,
            out_channels=options.segmenter_width,
            atrous_rates=(6, 12, 18),
            output_stride=OUTPUT_STRIDE,
            aspp_separable=options.dilate,
            aspp_dropout=0.1,
        )
        self.classes = nn.Conv2d(options.segmenter_width, classes, 1)

    def forward(self, image: Tensor) -> Tensor:
        height, width = image.shape[2:]
        margins = 0, -width % self.stride, 0, -height % self.stride
        fine, *_, deep = self.encoder(functional.pad(normalised(image), margins))
        deep = deep if self.stride == OUTPUT_STRIDE else double(deep)
        logits = self.classes(self.decoder([None, None, fine, deep]))
        return logits[..., : height // 4, : width // 4]
