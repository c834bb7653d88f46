import json
import socket
import subprocess
import sys
import time

import pytest
import torch

from camfrn_ros import Pipeline
from camfrn_ros.errors import TrainingError
from camfrn_ros.inference.graph import to_fp16
from camfrn_ros.resources import shipped
from camfrn_training.checkpoint import load_checkpoint
from camfrn_training.export import export
from camfrn_training.recipe import load_recipe
from camfrn_training.tasks import TASKS, check_stages
from camfrn_training.tasks.otgan import OtganTask
from support.cli import COMMAND, camfrn
from support.graphs import check_tensorrt_rules


def log_of(run):
    return [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("path", sorted(shipped("recipes").iterdir()), ids=lambda path: path.stem)
def test_a_shipped_recipe_is_valid(path):
    recipe = load_recipe(path.stem)
    check_stages(recipe, TASKS[recipe.task])
    assert recipe.licence or recipe.start_from


@pytest.mark.parametrize("name", ["camfrn-rt", "camfrn", "otgan"])
def test_every_model_trains_and_exports_to_a_bundle(tiny, data, tmp_path, glare, name):
    camfrn("train", tiny(name), "--data", data, "-o", tmp_path)
    assert log_of(tmp_path)[-1]["clean_psnr"] > 5
    assert list(tmp_path.glob("samples/**/*.png"))
    pipeline = Pipeline.load(tmp_path / "bundle", "cpu")
    assert pipeline(glare.flared[:77, :33]).restored.shape == (77, 33, 3)
    assert [each.credit for each in pipeline.bundle.manifest.training_data] == ["the drive"]
    check_tensorrt_rules(to_fp16(pipeline.bundle.graph))
    with pytest.raises(TrainingError, match="already holds a bundle"):
        export(load_checkpoint(tmp_path), tmp_path, tmp_path / "bundle")


def test_a_frozen_layer_keeps_its_weights_and_an_unknown_one_is_named(train, tmp_path):
    first, last = (train("camfrn-rt", tmp_path, f"schedule.steps={n}").weights for n in (1, 3))
    kept = {key.split(".")[2] for key in first if torch.equal(first[key], last[key])}
    assert {"conv_stem", "bn1"} <= kept
    norms = [key for key in first if ".encoder." in key and key.endswith("running_mean")]
    assert norms and all(torch.equal(first[key], last[key]) for key in norms)
    assert not torch.equal(*(each["network.classes.weight"] for each in (first, last)))
    with pytest.raises(TrainingError, match="conv9"):
        train("camfrn-rt", tmp_path / "other", "network.frozen=[conv9]")


def test_the_joint_model_learns(train, tmp_path):
    # A random encoder is not worth keeping.
    changes = "network.frozen=[]", "network.fixed_norms=false", "losses.encoder_share=1"
    changes += "schedule.batch=4", "schedule.final_share=0"
    train("camfrn-rt", tmp_path, *changes, "schedule.steps=80", "schedule.checkpoint_every=10")
    first, *_, last = log_of(tmp_path)
    assert last["entropy"] < 0.7 * first["entropy"]


def test_the_joint_model_can_finish_on_whole_frames(train, tmp_path):
    stages = "stages={crops: {schedule: {final_share: 0}}, frames: {schedule: {final_share: 1}}}"
    train("camfrn-rt", tmp_path, stages, "schedule.steps=1", "data.spotlit=1")
    assert [row["stage"] for row in log_of(tmp_path)] == ["crops", "frames"]
    with pytest.raises(TrainingError, match="stages of realtime are crops, frames"):
        train("camfrn-rt", tmp_path / "other", "stages.warm={}")


def test_each_stage_changes_its_own_network_alone(train, tmp_path):
    one = train(
        "camfrn", tmp_path, "stages={classifier: {schedule: {steps: 2}, data: {crop: [72, 72]}}}"
    )
    before = {key: value.clone() for key, value in one.weights.items() if value.ndim}
    after = train("camfrn", tmp_path).weights
    changed = {key for key in before if not torch.equal(before[key], after[key])}
    parts = {key.removeprefix("network.").split(".")[0] for key in changed}
    assert parts == {"segmenter", "generator", "discriminator"}
    last = train("camfrn", tmp_path, "stages.adaptation={data: {crop: [72, 72]}}").weights
    assert {key.split(".")[1] for key in before if not torch.equal(last[key], after[key])} == {
        "segmenter"
    }


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(train, tiny, data, tmp_path):
    steps = "stages.generator.schedule.steps=12"
    run = tmp_path / "killed"
    command = [*COMMAND, "train", tiny("camfrn"), "--data", data, "-o", run, "--set", steps]
    with subprocess.Popen(command) as process:
        while (
            not (run / "log.jsonl").exists() or "divergence" not in (run / "log.jsonl").read_text()
        ):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert load_checkpoint(run).step < 12
    resumed, unbroken = train("camfrn", run, steps), train("camfrn", tmp_path / "whole", steps)
    torch.testing.assert_close(resumed.weights, unbroken.weights)
    assert [row["step"] for row in log_of(run) if row["stage"] == "classifier"] == [1, 2]


def test_a_run_under_muon_resumes_to_the_weights_of_an_unbroken_one(train, tmp_path):
    steady = "schedule.optimiser=muon", "schedule.decay_share=0", "schedule.final_share=0"
    train("camfrn-rt", tmp_path / "halted", *steady, "schedule.steps=2")
    resumed, unbroken = (train("camfrn-rt", tmp_path / run, *steady) for run in ("halted", "whole"))
    torch.testing.assert_close(resumed.weights, unbroken.weights)


def test_loader_workers_change_no_weight(train, tmp_path):
    alone, helped = (train("camfrn-rt", tmp_path / n, f"schedule.workers={n}") for n in "02")
    torch.testing.assert_close(alone.weights, helped.weights)


def test_a_nan_loss_stops_with_the_last_checkpoint_intact(train, tmp_path, monkeypatch):
    good = train("otgan", tmp_path).weights
    forward = OtganTask.forward
    nan = {"fault": torch.tensor(float("nan"))}
    monkeypatch.setattr(OtganTask, "forward", lambda task, batch: forward(task, batch) | nan)
    with pytest.raises(TrainingError, match="not finite at step 5"):
        train("otgan", tmp_path, "schedule.steps=9")
    torch.testing.assert_close(load_checkpoint(tmp_path).weights, good)


RANK = """
import sys, torch
from pathlib import Path
from camfrn_training import run
from camfrn_training.recipe import load_recipe

recipe, out = load_recipe(Path(sys.argv[1])), Path(sys.argv[3])
accelerator = run.start_accelerator(recipe)
checkpoint = run.train(recipe, Path(sys.argv[2]), out / "run", accelerator)
torch.save(checkpoint.weights, out / f"{accelerator.process_index}of{accelerator.num_processes}.pt")
accelerator.end_training()
"""


def test_two_processes_end_with_equal_weights_and_one_checkpoint(train, tiny, data, tmp_path):
    (tmp_path / "rank.py").write_text(RANK)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    subprocess.run(
        [*torchrun, tmp_path / "rank.py", tiny("camfrn"), data, tmp_path], check=True, timeout=600
    )
    first, second = (torch.load(tmp_path / f"{rank}of2.pt") for rank in range(2))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    torch.testing.assert_close(load_checkpoint(tmp_path / "run").weights, first)
    assert len(list(tmp_path.glob("run/*.pt"))) == 1
    assert len(log_of(tmp_path / "run")) == 6
    # The second process brought samples of its own.
    key = "network.classifier.classes.weight"
    assert not torch.allclose(train("camfrn", tmp_path / "alone").weights[key], first[key])


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("schedule.stepz=3", "schedule.stepz"),
        ("network.widht=3", "widht"),
        ("schedule.steps", "should look like"),
        ("data.crop=[60, 64]", "multiples of 8"),
        ("data.train.0.path=elsewhere", "no images in .*elsewhere"),
        ("stages.warm={}", "stages of otgan are none"),
    ],
)
def test_a_wrong_recipe_names_its_fault(train, tmp_path, override, cause):
    with pytest.raises(TrainingError, match=cause):
        train("otgan", tmp_path, override)


def test_a_run_of_another_network_and_a_broken_checkpoint_are_left_alone(train, tmp_path):
    train("otgan", tmp_path)
    with pytest.raises(TrainingError, match="another network"):
        train("camfrn-rt", tmp_path)
    (tmp_path / "checkpoint.pt").write_bytes(b"PK")
    with pytest.raises(TrainingError, match="not a readable checkpoint"):
        train("otgan", tmp_path)
