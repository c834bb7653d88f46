"""The `network` section of a recipe for `camfrn-rt`.

Stored recipes leave out what they do not change, so a default here can never change.
"""

from pydantic import Field

from camfrn_training.recipe import Section

STRIDE = 32


class RealtimeOptions(Section):
    encoder: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    pretrained: bool = True
    # Layers of the encoder that do not learn. The first ones have the dearest gradients.
    frozen: list[str] = []
    # Whether the encoder's batch norms keep their pretrained statistics.
    fixed_norms: bool = False
    # Whether the encoder sees the frame with its local contrast evened out.
    equalise: bool = False
    # Channels of the segmenter at strides 16, 8 and 4, and of the restorer at 8 and 4.
    widths: tuple[int, int, int] = (96, 64, 32)
    restorer_widths: tuple[int, int] = (32, 16)
    # Whether the class attention map guides the decoders.
    cam: bool = True
    # Whether the restorer has one of CAM-FRN's ADCARB blocks.
    adcarb: bool = False
    # Whether the restorer refines a first estimate of the flare, and sees what that leaves.
    unveil: bool = False
    # Channels of that estimate's U-Net at strides 8, 16 and 32.
    unveiler_widths: tuple[int, int, int] = (16, 32, 32)
    # The slope below zero in the layers that sum up the whole frame.
    leak: float = 0
    # Whether the physics becomes a tone curve for each cell, which the restorer may trim.
    curve: bool = False
    # Whether strong dehazing needs the classifier to see haze.
    bounded: bool = False
    work_height: int = Field(352, multiple_of=STRIDE, gt=0)
    max_work_width: int = Field(1024, multiple_of=STRIDE, ge=128)
    # A correction fades in as the probability of flare or haze crosses this range.
    gate: tuple[float, float] = (0.3, 0.6)
    # Or as the probability of haze alone crosses this one.
    haze_gate: tuple[float, float] | None = None
