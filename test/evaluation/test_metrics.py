import numpy as np
import pytest

from camfrn_ros.evaluation.examples import CANDIDATES, Example, Examples
from camfrn_ros.evaluation.metrics import Confusion, psnr, ssim
from camfrn_ros.evaluation.series import MOST_POINTS, thinned
from support.recordings import flat


def test_psnr_has_the_peak_squared_and_a_cap():
    assert psnr(flat(100), flat(110)) == pytest.approx(20 * np.log10(25.5))
    assert psnr(flat(100), flat(100)) == 50


def test_ssim_is_scikit_images(glare):
    reference = pytest.importorskip("skimage.metrics").structural_similarity
    options = {"gaussian_weights": True, "use_sample_covariance": False, "channel_axis": 2}
    for pair in (glare[:2], (flat(255), flat(250)), (glare.flared, glare.flared[::-1].copy())):
        assert ssim(*pair) == pytest.approx(reference(*pair, **options), abs=2e-5)


def test_segmentation_figures_match_a_count_by_hand():
    confusion = Confusion(3)
    right = confusion.add(np.array([0, 0, 0, 1, 3, 255]), np.array([0, 0, 1, 1, 2, 2]))
    assert right == 0.75
    assert confusion.iou() == pytest.approx({0: 200 / 3, 1: 50})
    expected = {"miou": 175 / 3, "pixel_accuracy": 75, "class_accuracy": 250 / 3}
    assert confusion.figures() == pytest.approx(expected | {"class_precision": 75})


def test_a_long_timeline_is_thinned_and_keeps_its_spike():
    values = [0.0] * 50_000
    values[31_337] = 9.0
    points = thinned(range(len(values)), values)
    assert len(points) <= MOST_POINTS
    assert max(value for _, value in points) == 9


def test_few_frames_are_kept_and_the_worst_and_typical_are_among_them():
    examples = Examples()
    for badness in np.random.default_rng(0).permutation(500):
        examples.offer(Example(badness, str(badness), flat(0), flat(0), None))
    assert len(examples.spread) <= CANDIDATES
    *typical, worst, second = (int(each["name"]) for each in examples.shown(250, str, ()))
    assert (worst, second) == (499, 498)
    assert typical == pytest.approx([250, 250], abs=100)
