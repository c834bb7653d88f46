"""Faults are injected into a real node's backend: see support/faulty_node.py."""

import signal

import numpy as np
import pytest

from camfrn_ros.node.segments import locks_of, segment_of
from camfrn_ros.node.session import FAULT
from support import faulty_node
from support.faulty_node import FAIL, HANG, SLOW
from support.ros import ERROR, WARN


def frame(level):
    return np.full((8, 8, 3), level, np.uint8)


@pytest.fixture
def start(rig, mirror):
    def start(**parameters):
        rig.start(program=[faulty_node.__file__], model=mirror, **parameters)
        rig.camera()
        rig.watch("output/image")

    return start


def levels(rig):
    return {image.data[0] for image in rig.received["output/image"]}


def test_under_overload_the_newest_frame_wins_and_drops_are_counted(rig, start):
    start()
    rig.ask(frame(100))
    sent = []

    def burst():
        sent.extend(rig.send(frame(SLOW)) for _ in range(10))

    assert rig.diagnosis("overloaded", burst).level == WARN
    last = rig.send(frame(101))
    rig.until(lambda: rig.received["output/image"][-1].header == last.header)
    counts = rig.counts()
    assert counts["superseded"] > 0
    assert counts["received"] == counts["published"] + counts["superseded"]
    stamps = [image.header.stamp.sec for image in rig.received["output/image"]]
    assert stamps == sorted(stamps)
    assert len(stamps) < len(sent)


def test_a_late_result_is_dropped_and_counted(rig, start):
    start()
    rig.ask(frame(100))
    assert rig.set("max_age", 0.15).successful
    rig.diagnosis("late results are dropped", lambda: rig.send(frame(SLOW)))
    rig.ask(frame(101))
    assert levels(rig) == {100, 101}
    assert rig.counts()["late"] > 0


def test_one_failure_publishes_nothing_and_a_lasting_one_ends_the_process(rig, start):
    start()
    rig.ask(frame(100))
    failed = rig.send(frame(FAIL))
    assert rig.diagnosis("cudaErrorIllegalAddress").level == ERROR
    rig.ask(frame(101))
    assert failed.header not in [image.header for image in rig.received["output/image"]]
    assert rig.exit_status(lambda: rig.send(frame(FAIL))) == FAULT
    assert "failed 3 times in a row" in rig.log
    assert levels(rig) == {100, 101}


def test_a_hung_backend_is_reported_and_ends_the_process(rig, start):
    start()
    rig.ask(frame(100))
    assert rig.set("hang_timeout", 0.5).successful
    assert rig.diagnosis("has hung", lambda: rig.send(frame(HANG))).level == ERROR
    assert rig.exit_status() == FAULT


def test_a_node_frees_the_shared_memory_of_dead_nodes_alone(rig, mirror):
    def started(module="camfrn_ros.node"):
        process = rig.start(program=["-m", module], model=mirror)
        (lock,) = rig.until(lambda: locks_of(process.pid))
        rig.until(segment_of(lock).exists)
        return process, lock

    (_, living), (node, dead) = started(), started()
    other, foreign = started("camfrn_ros.node.relay")
    rig.stack.callback(foreign.unlink)
    rig.stack.callback(segment_of(foreign).unlink)
    rig.until(lambda: living.read_bytes() and dead.read_bytes())
    for process in (node, other):
        process.kill()
        process.wait()
    rig.start(model=mirror, build_only=True, width=8, height=8)
    assert rig.exit_status() == 0
    assert [segment_of(lock).exists() for lock in (living, dead, foreign)] == [True, False, True]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("fault", [SLOW, HANG])
def test_a_signal_in_mid_frame_is_a_quiet_exit(rig, start, number, fault):
    start()
    rig.ask(frame(100))
    before = rig.log.count("computing")
    rig.until(lambda: rig.log.count("computing") > before, lambda: rig.send(frame(fault)))
    rig.process.send_signal(number)
    assert rig.exit_status() == 0
    assert "Traceback" not in rig.log


def test_the_node_answers_during_a_build_and_goes_active_after(rig, start, tmp_path, monkeypatch):
    monkeypatch.setenv("BUILDING", str(tmp_path / "building"))
    (tmp_path / "building").touch()
    start(hang_timeout=0.5)
    for _ in range(2):
        rig.diagnosis("building an engine")
    assert rig.state() == "inactive"
    (tmp_path / "building").unlink()
    rig.ask(frame(100))
    assert rig.state() == "active"


def test_a_saturated_camera_and_an_unused_gpu_are_warnings(rig, start, monkeypatch):
    monkeypatch.setenv("FAKE_GPU", "1")
    start(silence_timeout=60)
    status = rig.diagnosis("100% of the frame is saturated", lambda: rig.send(frame(255), stamp=0))
    assert status.level == WARN
    assert "the GPU is unused, because it was asked for" in status.message
