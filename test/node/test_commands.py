"""The commands that use ROS."""

import json
import signal

import pytest

from camfrn_ros.node.soak import Phase, faults
from camfrn_ros.recordings import open_recording
from support.cli import COMMAND, camfrn_process
from support.recordings import CAMERA, flat, write_bag, write_video


def test_replay_publishes_a_recording_as_a_camera(rig, mirror, tmp_path):
    video = write_video(tmp_path / "in.mp4", [flat(40), flat(200)])
    rig.start(model=mirror)
    rig.watch("output/image")
    topic = f"{rig.namespace}/camera/image_raw"
    replay = rig.run([*COMMAND, "replay", video, "--to", topic, "--loop", "--size", "16x12"])
    images = rig.received["output/image"]
    rig.until(lambda: len({image.data[0] for image in images}) == 2 < len(images))
    assert {(image.width, image.height) for image in images} == {(16, 12)}
    replay.send_signal(signal.SIGINT)
    assert replay.wait(60) == 0


def test_the_demo_films_before_after_and_segmentation(tmp_path):
    done = camfrn_process("demo", "--frames", 8, "-o", tmp_path / "demo.mp4")
    assert "480x360 through ROS 2" in done.stdout, done.stderr
    assert next(iter(open_recording(tmp_path / "demo.mp4"))).rgb.shape[1] == 3 * 480


@pytest.fixture
def evaluate_live(tmp_path, mirror):
    bag = write_bag(tmp_path / "drive", {CAMERA: [flat(level) for level in range(20)]})
    out = tmp_path / "report"

    def evaluate(*arguments):
        done = camfrn_process("evaluate", bag, "--model", mirror, "-o", out, "--live", *arguments)
        return done.stderr if done.returncode else json.loads((out / "report.json").read_text())

    return evaluate


def test_a_live_evaluation_uses_the_running_node_but_never_a_live_camera(rig, evaluate_live):
    rig.start()
    rig.camera()
    rig.diagnosis("no frames")
    node = "--node", f"{rig.namespace}/camfrn"
    assert "something already publishes" in evaluate_live(*node)
    rig.node.destroy_publisher(rig.publisher)
    (live,) = evaluate_live(*node)["live"]
    assert (live["name"], live["sent"]) == (f"camfrn-rt, live in {node[1]}", 20)
    rig.until(lambda: 0 < live["returned"] <= rig.counts()["published"])
    assert live["figures"]["live_dropped"] == 5 * (20 - live["returned"])


def test_a_live_evaluation_starts_a_node_if_none_runs(evaluate_live):
    (live,) = evaluate_live()["live"]
    assert 0 < live["figures"]["live_p50_ms"] <= live["figures"]["live_p99_ms"]


def test_bench_gives_a_row_for_each_thing_timed(tmp_path, mirror):
    options = "--size", "64x48", "--seconds", 0.5, "--node", 10, "-o", tmp_path / "bench.json"
    done = camfrn_process("bench", "--model", mirror, *options)
    assert done.returncode == 0, done.stderr
    rows = {row["what"]: row for row in json.loads((tmp_path / "bench.json").read_text())["rows"]}
    assert {"Pipeline", "node", "node that only republishes"} <= set(rows)
    assert all(row["latency_p50_ms"] <= row["latency_p99_ms"] for row in rows.values())


def test_a_soak_fails_on_growing_memory_silence_or_a_stale_result():
    steady = [Phase("480x360", True, 500, 300, 160, 9, 20, 200)] * 19
    assert not list(faults(steady))
    for change in ({"memory_mb": 230}, {"returned": 0}, {"worst_ms": 1500}):
        assert len(list(faults([*steady, steady[0]._replace(**change)]))) == 1
