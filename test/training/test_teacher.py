"""A teacher with random weights, which still tells plain colours apart."""

import json

import numpy as np
import pytest
import timm
import torch

from camfrn_ros.imaging.files import write_png
from camfrn_ros.imaging.palette import CamVid
from camfrn_training.data.crops import pasted, random_crop
from camfrn_training.data.labels import BACKDROP, CAMVID
from camfrn_training.data.layouts import Entry, Scene
from camfrn_training.data.teacher import Teacher


@pytest.fixture
def model(tmp_path):
    torch.manual_seed(0)
    timm.models.save_for_hf(
        timm.create_model("test_vit3"), tmp_path / "vit", safe_serialization=True
    )
    return f"local-dir:{tmp_path / 'vit'}"


def test_a_coarse_label_becomes_the_class_that_looks_alike(tmp_path, model):
    rgb, exact = np.zeros((96, 128, 3), np.uint8), np.full((96, 128), CamVid.TREE, np.uint8)
    rgb[:, :64], rgb[:, 64:], exact[:, :64] = (200, 60, 60), (20, 160, 20), CamVid.BUILDING
    coarse = np.full_like(exact, BACKDROP)
    coarse[:8] = CamVid.SKY
    write_png(tmp_path / "a.png", rgb)
    write_png(tmp_path / "b.png", rgb[:, ::-1].copy())
    known = Entry(tmp_path / "a.png", tmp_path, lambda _: exact)
    vague = Entry(tmp_path / "b.png", tmp_path, lambda _: coarse)
    teacher = Teacher(model, {known: 6, vague: 6}, CAMVID, tmp_path / "notes")
    taught = teacher.teach(vague, vague.load())
    assert taught.labels[[0, 50, 50], [5, 5, 120]].tolist() == [
        CamVid.SKY,
        CamVid.TREE,
        CamVid.BUILDING,
    ]
    assert taught.features.shape == (6, 8, 64)
    np.testing.assert_array_equal(teacher.teach(known, known.load()).labels, exact)


def test_a_run_learns_from_a_teacher_and_keeps_its_notes(tmp_path, train, model):
    train("camfrn-rt", tmp_path / "run", f"data.teacher={model}", "schedule.steps=1")
    assert json.loads((tmp_path / "run/log.jsonl").read_text())["imitation"] > 0
    assert len(list(tmp_path.glob("run/teacher/*.npy"))) == 20


@pytest.mark.parametrize("seed", range(6))
def test_a_crops_features_stay_with_its_pixels(seed):
    rows, columns = np.indices((200, 240))
    places = np.dstack([rows, columns, rows]).astype(np.uint8)
    features = places.reshape(20, 10, 24, 10, 3).mean((1, 3), dtype=np.float32)
    scene = Scene(places, np.zeros((200, 240), np.uint8), features=features)
    crop = random_crop(np.random.default_rng(seed), scene, 260, (96, 128), CAMVID.rare)
    np.testing.assert_allclose(
        crop.features, crop.rgb.reshape(6, 16, 8, 16, 3).mean((1, 3)), atol=0.6
    )


def test_pasting_moves_pixels_labels_and_features_together():
    scene, donor = (
        Scene(
            np.full((32, 32, 3), n, np.uint8),
            np.zeros((32, 32), np.uint8),
            None,
            np.full((2, 2, 4), n, np.float32),
        )
        for n in (10, 200)
    )
    donor.labels[:, :16] = CamVid.PEDESTRIAN
    both = pasted(scene, donor, [CamVid.PEDESTRIAN])
    np.testing.assert_array_equal(both.labels, donor.labels)
    assert both.rgb[9, [3, 28], 0].tolist() == [200, 10]
    np.testing.assert_allclose(both.features[0, :, 0], [200, 10], atol=7)
