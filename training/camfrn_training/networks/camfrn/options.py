"""The `network` section of a CAM-FRN recipe. The defaults are the paper's."""

from typing import Literal

from pydantic import Field, PositiveInt

from camfrn_training.recipe import Section, Share

# The inputs that Eq. 5 adds to the flared image, I_AF, M_F and I_MF, and their channels.
Extra = Literal["attended", "mask", "covered"]
EXTRA_CHANNELS: dict[Extra, int] = {"attended": 3, "mask": 1, "covered": 3}


class CamfrnOptions(Section):
    # Encoders, by their names in timm.
    classifier: str = "resnet50.a1_in1k"
    segmenter: str = "resnet101.a1_in1k"
    pretrained: bool = True
    segmenter_width: PositiveInt = 256
    # Without dilation the encoder is far cheaper, and its last features are enlarged instead.
    dilate: bool = True

    width: int = Field(default=128, gt=0, multiple_of=16)
    latent: int = Field(default=512, gt=0, multiple_of=16)
    blocks: PositiveInt = 5
    threshold: Share = 0.2

    # The ablations of Tables 6 to 11, 12 and 13, and 14 to 17.
    cam: bool = True
    adcarb: bool = True
    self_attention: bool = True
    extras: list[Extra] = list(EXTRA_CHANNELS)
    variational: bool = True

    # The heights that frames are resized to. Widths follow the frame's aspect.
    restore_height: int = Field(default=360, ge=72, multiple_of=4)
    segment_height: int = Field(default=360, gt=0, multiple_of=4)
    max_work_width: int = Field(default=1216, ge=128, multiple_of=16)
    # The correction fades in as the probability of flare crosses this range.
    gate: tuple[float, float] = (0.3, 0.6)

    @property
    def used_extras(self) -> list[Extra]:
        return [name for name in EXTRA_CHANNELS if self.cam and name in self.extras]
