import cv2
import numpy as np
import pytest
import timm
import torch

from camfrn_ros.imaging.files import read_rgb, write_png
from camfrn_ros.synthesis.drive import Drive
from camfrn_training.checkpoint import load_checkpoint
from camfrn_training.evaluation import dark_channel, niqe, significance
from camfrn_training.evaluation.fid import Fid
from camfrn_training.evaluation.spectrum import spectrum
from support.cli import camfrn
from support.recordings import write_folder

SCENES = [Drive().scene(second)[0] for second in range(4)]


def hazed(rgb):
    return cv2.convertScaleAbs(rgb, alpha=0.5, beta=110)


def cells(table, row):
    line = next(line for line in table.splitlines() if line.startswith(f"| {row} |"))
    return [float(cell) for cell in line.split("|")[2:] if cell.strip()]


def test_fid_is_the_distance_between_two_gaussians():
    class Means(torch.nn.Module):
        num_features = 3

        def forward(self, image):
            return image.mean((2, 3)) * 0.225 * 255

    fid = Fid(Means())
    for colour in np.random.default_rng(0).integers(0, 200, (12, 3), np.uint8):
        fid.add(np.full((4, 4, 3), colour + np.uint8([3, 0, 4])), np.full((4, 4, 3), colour))
    assert fid.figures() == pytest.approx({"fid": 25}, abs=0.01)
    assert "inception_v3.tv_in1k" in timm.list_pretrained("inception_v3*")


def test_niqe_finds_a_distributions_shape_and_prefers_undistorted_images():
    rng = np.random.default_rng(0)
    assert niqe.fit_asymmetric_gaussian(rng.normal(0, 3, 10**5)) == pytest.approx(
        (2, 0, 3 * 2**0.5, 3 * 2**0.5), abs=0.08
    )
    assert niqe.fit_asymmetric_gaussian(rng.laplace(0, 1, 10**5))[0] == pytest.approx(1, abs=0.03)
    score, scene = niqe.Niqe(SCENES[1:]), SCENES[0]
    noisy = cv2.add(scene, rng.integers(0, 40, scene.shape, np.uint8))
    assert score(scene) < min(score(noisy), score(cv2.blur(scene, (7, 7))))


def test_the_t_test_and_cohens_d_match_a_textbook_case():
    assert significance.compare([4, 5, 6], [1, 2, 3]) == pytest.approx((0.02131, 3), abs=1e-5)


def test_the_dark_channel_prior_inverts_haze_on_a_scene_that_obeys_it():
    scene = np.random.default_rng(0).integers(0, 120, (200, 200, 3), np.uint8)
    scene[:20] = 220
    assert cv2.PSNR(dark_channel.dehaze(hazed(scene))[100:], scene[100:]) > 26


def test_haze_lies_in_the_low_bands(tmp_path):
    assert spectrum([(hazed(SCENES[0]), SCENES[0])]).low_share > 0.85
    write_folder(tmp_path / "input", map(hazed, SCENES[:2]))
    write_folder(tmp_path / "target", SCENES[:2])
    camfrn("paper", "spectrum", tmp_path, "-o", tmp_path / "plot.png")
    assert read_rgb(tmp_path / "plot.png").shape == (500, 800, 3)
    table = camfrn(
        "paper", "score", tmp_path, "dark-channel", "input", "--niqe", tmp_path / "target"
    )
    expected = np.mean([cv2.PSNR(hazed(rgb), rgb) for rgb in SCENES[:2]])
    assert cells(table, "input")[0] == pytest.approx(expected, abs=0.01)
    assert "dark-channel against input, psnr by frame: p = " in table


def test_cost_counts_the_transforms_macs(tiny):
    table = camfrn("paper", "cost", tiny("otgan"), "--set", "network.work_height=360")
    assert cells(table, "kcl") == [0, round(368 * 488 * 64 * 64 / 1e9, 2)]


def test_one_command_reproduces_a_table_and_marks_its_protocol(tiny, data, tmp_path):
    def table(number):
        return camfrn(
            "paper", "table", number, "--recipe", tiny("camfrn"), "--data", data, "-o", tmp_path
        )

    printed = table(20)
    assert len(cells(printed, "no masked losses")) == len(cells(printed, "proposed")) == 4
    assert "two folds" in printed
    assert "the drive, under rendered flares" in printed
    runs = tmp_path / "camfrn" / "fold2"
    whole, ablated = (load_checkpoint(runs / row) for row in ("proposed", "no masked losses"))
    key = "network.segmenter.classes.weight"
    assert (ablated.recipe.data.fold, ablated.recipe.losses["masked"]) == (2, False)
    assert torch.equal(whole.averaged[key], ablated.averaged[key])
    assert cells(table(26), "original")

    write_png(tmp_path / "frame.png", SCENES[0])
    camfrn(
        "paper", "grad-cam", runs / "proposed", tmp_path / "frame.png", "-o", tmp_path / "cam.png"
    )
    assert read_rgb(tmp_path / "cam.png").shape == (360, 960, 3)
