"""Lifecycle, parameters and start-up."""

import runpy
from pathlib import Path

import psutil
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters

from camfrn_ros.node.session import FAILED_START, PROFILE_VARIABLES, use_large_frame_profile
from camfrn_ros.node.settings import SCHEMA
from support.bundles import mirror_bundle
from support.frames import bars

ROOT = Path(__file__).parents[2]


def test_every_transition_repeats_without_leaks(rig, monkeypatch):
    # Or glibc keeps freed blocks, and the resident set swings by as much as the bound below.
    monkeypatch.setenv("MALLOC_MMAP_THRESHOLD_", "16384")
    process = psutil.Process(rig.start(autostart=False, threads=2).pid)
    rig.camera()
    rig.watch("output/image")
    assert rig.state() == "unconfigured"
    used = []
    for _ in range(4):
        assert rig.transition("configure")
        for _ in range(2):
            assert rig.transition("activate")
            rig.ask(bars())
            assert rig.transition("deactivate")
        rig.until(lambda: not rig.publisher.get_subscription_count())
        assert rig.transition("cleanup")
        rig.until(lambda: not rig.node.count_publishers("camfrn/output/image"))
        # The watchdog holds the model until its next look.
        rig.diagnosis("unconfigured")
        used.append((process.num_threads(), process.num_fds(), process.memory_info().rss))
    threads, files, memory = zip(*used, strict=True)
    # Each session has a thread, so a model that awaited a garbage collection would show here.
    assert len(set(threads[1:])) == 1
    assert files[-1] == files[1]
    assert memory[-1] < memory[1] + 30e6

    assert not rig.transition("activate")
    wrong = Transition(id=Transition.TRANSITION_DEACTIVATE)
    client = rig.node.create_client(ChangeState, "camfrn/change_state")
    rig.until(client.service_is_ready)
    client.call_async(ChangeState.Request(transition=wrong))
    assert rig.transition("configure")
    assert rig.transition("activate")
    assert rig.transition("shutdown")
    assert rig.state() == "finalized"


def test_parameters_are_described_checked_and_changed(rig, mirror):
    rig.start("--params-file", str(ROOT / "config/camfrn.param.yaml"), autostart=False)
    described = rig.call(DescribeParameters, "describe_parameters", names=list(SCHEMA)).descriptors
    assert all(each.description for each in described)
    assert described[list(SCHEMA).index("max_age")].floating_point_range[0].to_value == 60

    assert rig.set("model", "missing").successful
    assert not rig.transition("configure")
    assert rig.set("model", str(mirror)).successful
    assert rig.transition("configure")
    assert "only while the node is unconfigured" in rig.set("model", "camfrn-rt").reason
    assert rig.set("max_age", 2).successful
    assert not any(rig.set("max_age", value).successful for value in (-1.0, "soon", float("nan")))
    assert ("model", "mirror") in [(v.key, v.value) for v in rig.diagnosis("inactive").values]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"model": "/no/such/bundle"}, "/no/such/bundle"),
        ({"max_aeg": 1.0}, "unknown parameter 'max_aeg': did you mean max_age?"),
        ({"backend": "cuda"}, "parameter backend"),
        ({"width": 640}, "set both width and height"),
    ],
)
def test_a_wrong_parameter_fails_the_start_and_is_named(rig, parameters, cause):
    rig.start(**parameters)
    assert rig.exit_status() == FAILED_START
    assert cause in rig.log
    assert "Traceback" not in rig.log


@pytest.mark.parametrize(
    ("fields", "cause"), [({"sha256": "0"}, "is damaged"), ({"format_version": 9}, "has format 9")]
)
def test_a_corrupt_or_newer_bundle_fails_the_start(rig, tmp_path, fields, cause):
    rig.start(model=mirror_bundle(tmp_path / "bundle", **fields))
    assert rig.exit_status() == FAILED_START
    assert cause in rig.log


def test_build_only_exits_once_it_is_ready(rig):
    rig.start(build_only=True, width=64, height=48, wheel_base=2.7, ignore_unknown=True)
    assert rig.exit_status() == 0
    assert "active" not in rig.log


def test_the_users_own_dds_profile_is_left_alone(monkeypatch):
    environment = {PROFILE_VARIABLES[0]: "mine.xml"}
    monkeypatch.setattr("os.environ", environment)
    use_large_frame_profile()
    assert environment == {PROFILE_VARIABLES[0]: "mine.xml"}
    environment.clear()
    use_large_frame_profile()
    assert "SHM" in Path(environment[PROFILE_VARIABLES[0]]).read_text()


def test_the_parameter_file_and_the_manual_are_up_to_date():
    for path, render in runpy.run_path(ROOT / "tools/render_parameters.py")["RENDERED"].items():
        assert (ROOT / path).read_text() == render(), "run `make docs`"
