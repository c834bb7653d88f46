import json
import shutil

import numpy as np
import pytest

from camfrn_ros import Pipeline
from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.palette import CamVid
from camfrn_ros.synthesis.drive import Drive
from camfrn_training import export, run
from camfrn_training.checkpoint import load_checkpoint
from camfrn_training.parent import inherited, load_parent
from camfrn_training.recipe import load_recipe
from support.cli import camfrn
from support.recordings import CAMERA, write_bag, write_folder

SCENES = [Drive().scene(second) for second in range(4)]
SHORT = [
    "schedule.steps=3",
    "schedule.batch=2",
    "schedule.precision='no'",
    "data.final_crop=[96, 128]",
]
OPTIONS = [word for change in SHORT for word in ("--set", change)]


def test_a_bag_becomes_a_bundle_that_keeps_its_parents_labels_and_terms(tmp_path, pipeline, glare):
    bag = write_bag(tmp_path / "drive", {CAMERA: [glare.flared] + [rgb for rgb, _ in SCENES]})
    camfrn("train", "finetune", "--data", bag, "-o", tmp_path / "run", *OPTIONS)
    # The flared frame is left out.
    assert len(list(tmp_path.glob("run/frames/*/images/*"))) == 4
    assert json.loads((tmp_path / "run/log.jsonl").read_text())["distillation"] > 0
    tuned = Pipeline.load(tmp_path / "run/bundle", "cpu")
    child, parent = tuned.bundle.manifest, pipeline.bundle.manifest
    assert child.sha256 != parent.sha256
    assert len(list(tmp_path.glob("run/calibration/*.png"))) == 32
    assert (child.licence, child.training_data[:-1]) == (parent.licence, parent.training_data)
    assert np.mean(tuned(glare.flared).labels == pipeline(glare.flared).labels) > 0.95

    other = write_folder(tmp_path / "other", [rgb for rgb, _ in SCENES])
    with pytest.raises(TrainingError, match="other data"):
        camfrn("train", "finetune", "--data", other, "-o", tmp_path / "run", *OPTIONS)


def test_a_run_resumes_by_its_name_after_its_parent_changed(tmp_path, train, monkeypatch):
    first, frames = tmp_path / "first", write_folder(tmp_path / "own", [rgb for rgb, _ in SCENES])
    monkeypatch.setattr(export, "export", lambda *_, **__: None)
    train("camfrn-rt", first, "network.curve=false", "schedule.steps=1")
    start = "--set", f"start_from.path={first}", "--set", "licence=Mine."
    camfrn("train", "finetune", "--data", frames, "-o", tmp_path / "run", *start, *OPTIONS)
    terms = load_checkpoint(tmp_path / "run").recipe.licence
    shutil.rmtree(first)
    train("camfrn-rt", first, "schedule.steps=1")
    camfrn("train", tmp_path / "run", "--data", frames, "--set", "schedule.steps=4")
    last = load_checkpoint(tmp_path / "run")
    assert (last.step, last.recipe.network["curve"]) == (4, False)
    assert last.recipe.licence == terms == f"{load_recipe('camfrn-rt').licence} Mine."


@pytest.fixture
def labelled(tmp_path):
    write_folder(tmp_path / "own/images", [rgb for rgb, _ in SCENES])
    write_folder(tmp_path / "own/labels", [np.uint8(ids == CamVid.ROAD) for _, ids in SCENES])
    (tmp_path / "classes.yaml").write_text("façade: [1, 2, 3]\r\nroad: [4, 5, 6]", "utf-8-sig")
    return "--data", tmp_path / "own", "--classes", tmp_path / "classes.yaml"


def test_a_bundle_has_the_users_own_classes_and_passes_them_on(tmp_path, labelled):
    camfrn("train", "finetune", *labelled, "-o", tmp_path / "run", *OPTIONS)
    tuned = Pipeline.load(tmp_path / "run/bundle", "cpu")
    manifest, (rgb, ids) = tuned.bundle.manifest, SCENES[0]
    assert (manifest.classes, manifest.palette) == (["façade", "road"], [(1, 2, 3), (4, 5, 6)])
    # The parent's road is kept by name, under its new id.
    assert tuned(rgb).labels[ids == CamVid.ROAD].mean() > 0.9
    parent = load_parent(str(tmp_path / "run/bundle"))
    grandchild = inherited(load_recipe("finetune"), parent.recipe)
    assert grandchild.data.label_set.names == ("façade", "road")


def test_training_from_scratch_owes_nothing_to_the_shipped_weights(tmp_path, labelled, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    recipe = load_recipe("from-scratch", [*SHORT, "data.crop=[64, 64]"])
    accelerator = run.start_accelerator(recipe)
    trained = run.train(recipe, labelled[1], tmp_path / "run", accelerator).recipe
    assert list(trained.all_credits()) == ["the user's own frames"]
    assert "commercial" not in trained.licence
    with pytest.raises(TrainingError, match="images/ and labels/"):
        run.train(recipe, labelled[1] / "images", tmp_path / "unlabelled", accelerator)


def test_a_wrong_class_file_shows_the_form(tmp_path):
    (tmp_path / "classes.yaml").write_text("- road\n- car")
    with pytest.raises(TrainingError, match=r"road: \[128, 64, 128\]"):
        camfrn("train", "finetune", "--classes", tmp_path / "classes.yaml")
