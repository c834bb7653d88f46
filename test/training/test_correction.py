"""What the default model's correction can do to a pixel, whatever the network says."""

import pytest
import torch

from camfrn_training.networks.realtime.correction import Correction, restore


def corrected(pixel, flare=0.0, gain=1.0):
    maps = (
        torch.full((1, n, 1, 1), float(value)) for n, value in ((3, flare), (1, gain), (3, 0.9))
    )
    image = torch.tensor(pixel, dtype=torch.float32).view(1, 3, 1, 1)
    return restore(image, Correction(*maps), 255).flatten().round().tolist()


@pytest.mark.parametrize("pixel", [[0, 0, 0], [255, 255, 255], [255, 0, 130], [1, 254, 77]])
def test_no_correction_changes_nothing(pixel):
    assert corrected(pixel) == pixel


def test_flare_is_subtracted_in_linear_light_and_haze_by_koschmieders_law():
    assert corrected([170, 102, 50], flare=0.16) == [136, 0, 0]
    assert corrected([200, 180, 160], gain=3) == [141, 81, 21]


def test_a_clipped_light_neither_goes_out_nor_turns_purple():
    assert corrected([255, 255, 255], flare=1) == [209, 209, 209]
    assert corrected([255, 225, 255], flare=1) == [209, 173, 209]
    assert corrected([255, 140, 140], flare=0.3) == [213, 71, 71]
