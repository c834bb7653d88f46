import cv2
import numpy as np
import pytest

from camfrn_ros.imaging.palette import CamVid
from camfrn_ros.synthesis import camera, flare, haze
from camfrn_ros.synthesis.degrade import degrade
from camfrn_ros.synthesis.drive import Drive
from camfrn_ros.synthesis.published import add_published_flare

SCENE, LABELS = Drive(96, 128).scene(0)
MASKS = {"ground": LABELS == CamVid.ROAD, "sky": LABELS == CamVid.SKY}
rng = np.random.default_rng


@pytest.mark.parametrize("kind", ["sun", "night", "haze", "paper"])
def test_a_seed_fixes_a_degradation(kind):
    first, again, other = (degrade(rng(seed), SCENE, kind, **MASKS) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first[0], other[0])
    assert (first[0].dtype, first[0].shape) == (np.uint8, SCENE.shape)


@pytest.mark.parametrize("kind", ["sun", "night", "paper"])
@pytest.mark.parametrize("seed", range(8))
def test_flare_only_adds_light(kind, seed):
    flared, target = degrade(rng(seed), SCENE, kind, **MASKS)
    assert (flared.astype(int) - target).min() >= -1
    assert flared.sum() > target.sum()


def test_a_target_keeps_the_sun_unless_it_is_the_papers():
    layers = flare.sun_flare(rng(0), 96, 128, at=(40, 80))
    assert flare.add_flare(SCENE, layers, 2, 1)[1][80, 40].tolist() == [255] * 3
    flared, target = add_published_flare(rng(0), SCENE, layers)
    assert flared[80, 40].min() > 200 > target[80, 40].max()


def test_night_flare_can_start_at_a_lamp_of_the_scene():
    dark = cv2.circle(np.zeros((96, 128, 3), np.uint8), (30, 20), 3, (255, 255, 255), -1)
    assert flare.find_lamps(dark) == [(30, 20)]


def test_a_users_flare_photograph_is_used():
    red = np.full((64, 64, 3), (150, 0, 0), np.uint8)
    added = flare.photographed_flare(rng(0), red, 96, 128).stray
    assert added[..., 0].min() > 0.05
    assert not added[..., 1:].any()


def test_haze_thickens_with_distance():
    depth = haze.guess_depth(rng(0), **MASKS)
    assert depth[-1, 64] < depth[60, 64] < depth[0, 64]
    hazy = haze.add_haze(rng(0), np.zeros_like(SCENE), depth)
    assert hazy[-1, 64, 1] < hazy[60, 64, 1] < hazy[0, 64, 1]


def test_against_the_light_shadows_darken_more_than_the_sky():
    levels = np.array([[0, 60, 240]], np.uint8)
    black, shadow, sky = camera.backlight(rng(0), levels)[0]
    assert black == 0 < shadow / 60 < sky / 240 < 1


def test_sharpening_steepens_an_edge_and_keeps_flat_levels():
    edge = np.repeat(np.uint8([[100] * 4 + [140] * 4]), 4, 0)
    first, *_, before, after, _, _, last = camera.sharpen(rng(0), edge)[0]
    assert before < first == 100 and after > last == 140


@pytest.mark.parametrize("seed", range(4))
def test_a_spotlight_brightens_a_wall_and_unlike_a_veil_leaves_black_dark(seed):
    def light_added(level):
        lit = flare.add_spotlight(rng(seed), np.full((96, 128, 3), level, np.uint8))
        return np.median(lit) ** 2 - level**2

    assert light_added(140) > 2 * light_added(0)


def test_the_drive_has_a_street_and_the_sun_comes_out(glare):
    assert {CamVid.ROAD, CamVid.SKY, CamVid.CAR, CamVid.BUILDING} <= set(glare.labels.flat)
    assert cv2.PSNR(glare.flared, glare.target) < 20
    before = Drive(96, 128).frame(0)
    np.testing.assert_array_equal(before.flared, before.target)
