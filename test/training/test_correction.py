"""What the default model's correction can do to a pixel, whatever the network says."""

import hashlib

import pytest
import torch

from camfrn_training.networks.deployed import to_floats
from camfrn_training.networks.realtime.curve import Cells, Trim, curve_of
from camfrn_training.networks.realtime.deployed import DeployedRealtime
from camfrn_training.networks.realtime.network import ATTENTION_GAIN, RealtimeNetwork
from camfrn_training.networks.realtime.options import RealtimeOptions
from camfrn_training.networks.realtime.physics import Physics

SIDE, MIDDLE = 48, 22


def cells(channels, value):
    return (
        torch.tensor(value).float().reshape(1, -1, 1, 1).expand(1, channels, SIDE // 4, SIDE // 4)
    )


def corrected(pixel, flare=0.0, gain=1.0, *, curve, around=None, contrast=1):
    """A frame of one colour, or a 3x3 spot of it. The trim gives lights no help."""
    levels = torch.tensor(around or pixel).float().repeat(1, SIDE, SIDE, 1)
    levels[0, MIDDLE - 1 : MIDDLE + 2, MIDDLE - 1 : MIDDLE + 2] = torch.tensor(pixel)
    image = levels.permute(0, 3, 1, 2) / 255
    correction = Physics(cells(3, flare), cells(1, gain), torch.full((1, 3, 1, 1), 0.9))
    if curve:
        trim = Trim(cells(1, 0), cells(3, 0), cells(1, contrast))
        correction = curve_of(correction, trim, Cells.of(image))
    frame = correction.restore_frame(levels)
    trained = correction.restore(image).clamp(0, 1).permute(0, 2, 3, 1) * 255
    assert (frame - trained).abs().max() < 0.6
    return frame[0, MIDDLE, MIDDLE].tolist()


@pytest.mark.parametrize("curve", [False, True])
@pytest.mark.parametrize("pixel", [[0, 0, 0], [255, 255, 255], [255, 0, 130], [1, 254, 77]])
def test_no_correction_changes_nothing(pixel, curve):
    assert corrected(pixel, curve=curve) == pixel


@pytest.mark.parametrize("curve", [False, True])
def test_flare_is_subtracted_in_linear_light_and_haze_by_koschmieders_law(curve):
    assert corrected([170, 102, 50], flare=0.16, curve=curve) == [136, 0, 0]
    assert corrected([200, 180, 160], gain=3, curve=curve) == [141, 81, 21]


def test_by_physics_alone_a_clipped_light_neither_goes_out_nor_turns_purple():
    assert corrected([255, 255, 255], flare=1, curve=False) == [209, 209, 209]
    assert corrected([255, 225, 255], flare=1, curve=False) == [209, 173, 209]
    assert corrected([255, 140, 140], flare=0.3, curve=False) == [213, 71, 71]


def test_under_a_curve_a_wide_light_neither_goes_out_nor_takes_the_flares_complement():
    assert corrected([255, 255, 255], flare=1, curve=True) == [209, 209, 209]
    assert corrected([255, 255, 255], flare=[0.2, 0.9, 0.2], curve=True) == [250, 250, 250]
    assert corrected([255, 225, 255], flare=[0.2, 0.7, 0.2], curve=True) == [228, 201, 228]


@pytest.mark.parametrize("contrast", [0.2, 1])
def test_under_a_curve_a_small_red_lamp_outlasts_heavy_flare(contrast):
    red, green, blue = corrected(
        [255, 180, 180], 0.48, curve=True, around=[180, 180, 180], contrast=contrast
    )
    assert red >= 200 and green == blue < 60


def test_under_a_curve_a_lamp_against_the_sky_and_a_small_white_one_stay_lit():
    assert corrected([255, 140, 140], 0.9, curve=True, around=[255, 255, 255])[0] >= 200
    assert min(corrected([255, 255, 255], 0.9, curve=True, around=[240, 240, 240])) >= 150


def test_under_a_curve_a_pale_spot_beside_white_is_not_kept_as_a_lamp():
    assert corrected([255, 190, 190], 0.9, curve=True, around=[255, 255, 255])[0] < 200


@pytest.mark.parametrize(("flare", "haze", "gain"), [(0, 0, 1.05), (0.25, 0, 1.55), (0, 1, 3)])
def test_strong_dehazing_needs_haze_or_flare(flare, haze, gain):
    physics = Physics(cells(3, flare), cells(1, 3), torch.ones(1, 3, 1, 1))
    torch.testing.assert_close(physics.bounded(cells(3, 0.7), haze).gain, cells(1, gain))


def test_a_closed_gate_keeps_every_level():
    torch.manual_seed(0)
    levels = torch.randint(256, (1, 37, 53, 3)).float()
    network = RealtimeNetwork(RealtimeOptions(pretrained=False, curve=True), 11).eval()
    correction = network(torch.rand(1, 3, 64, 64)).correction.faded(torch.zeros(1, 1, 1, 1))
    assert torch.equal(correction.restore_frame(levels), levels.byte())


@pytest.mark.parametrize(
    ("flare", "haze", "opening"), [(0.6, 0, 0.5), (0, 0.6, 1), (0.3, 0.3, 0.5), (0.1, 0.1, 0)]
)
def test_haze_opens_its_own_gate_sooner_than_flare(flare, haze, opening):
    options = RealtimeOptions(
        pretrained=False, work_height=64, gate=(0.3, 0.9), haze_gate=(0.3, 0.6)
    )
    network = RealtimeNetwork(options, 11).eval()
    verdict = network.attention[-1].requires_grad_(False)
    verdict.weight.zero_()
    verdict.bias.copy_(torch.tensor([flare, haze]).logit(1e-6) / ATTENTION_GAIN)
    network.restorer.maps4.bias.data.fill_(3)
    grey = torch.full((1, 64, 128, 3), 200, dtype=torch.uint8)
    expected = network(to_floats(grey)).correction.faded(opening).restore_frame(grey.float())
    restored = DeployedRealtime(network)(grey)[0]
    torch.testing.assert_close(restored, expected, atol=1, rtol=0)
    assert torch.equal(restored, grey) == (opening == 0)


@pytest.mark.parametrize(("leak", "learns"), [(0, False), (0.1, True)])
def test_a_leak_lets_a_dead_summary_learn_again(leak, learns):
    options = RealtimeOptions(pretrained=False, unveil=True, unveiler_widths=(4, 8, 12), leak=leak)
    network = RealtimeNetwork(options, 11).eval()
    (layer, _), _ = network.scene
    layer.bias.data.fill_(-1e3)
    network(torch.rand(1, 3, 64, 64)).logits.sum().backward()
    assert layer.weight.grad.any() == learns


def test_the_default_options_fit_the_weights_of_recipes_that_name_none():
    weights = RealtimeNetwork(RealtimeOptions(pretrained=False), 11).state_dict()
    shapes = sorted((name, list(value.shape)) for name, value in weights.items())
    assert hashlib.sha256(str(shapes).encode()).hexdigest()[:16] == "efa83da167d9b025"
