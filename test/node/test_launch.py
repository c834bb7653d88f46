"""The real `ros2 launch`, from a colcon workspace. It runs wherever ROS's launch is installed."""

import signal

import psutil
import pytest

from support.frames import bars
from support.installs import colcon_build
from support.recordings import flat, write_video

pytest.importorskip("ros2launch")


@pytest.fixture(scope="module")
def sourced(tmp_path_factory):
    return colcon_build(tmp_path_factory.mktemp("workspace"))


@pytest.fixture
def launch(rig, sourced):
    def launch(**arguments):
        arguments |= {"namespace": rig.namespace, "backend": "cpu"}
        command = [*sourced, "ros2", "launch", "camfrn_ros", "pipeline.launch.py"]
        process = rig.run([*command, *(f"{name}:={value}" for name, value in arguments.items())])
        # Only SIGINT makes launch stop its children.
        rig.stack.callback(process.wait)
        rig.stack.callback(process.send_signal, signal.SIGINT)
        rig.watch("output/image")
        return process

    return launch


def test_the_node_starts_active_comes_back_from_a_crash_and_stops_on_ctrl_c(rig, launch, tmp_path):
    (tmp_path / "my params.yaml").write_text("/**: {ros__parameters: {max_age: 60.0}}")
    process = launch(image_topic="front/image", params_file=tmp_path / "my params.yaml")
    rig.camera(topic="front/image")
    assert rig.ask(bars())
    (node,) = psutil.Process(process.pid).children()
    node.kill()
    assert rig.ask(bars())
    process.send_signal(signal.SIGINT)
    assert rig.exit_status() == 0
    assert "Traceback" not in rig.log


def test_a_source_is_replayed_through_another_model(rig, launch, mirror, tmp_path):
    launch(source=write_video(tmp_path / "a $drive.mp4", [flat(90)] * 2), model=mirror)
    assert rig.until(lambda: rig.received["output/image"])[0].data[0] == pytest.approx(90, abs=2)


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ({"model": "missing"}, 1, "'missing' is neither"),
        ({"params_file": "missing.yaml"}, 1, "missing.yaml"),
        ({"source": "missing.mp4"}, 1, "missing.mp4 does not exist"),
        ({"build_only": "true", "width": 64, "height": 48}, 0, "finished cleanly"),
    ],
)
def test_a_failed_start_and_a_build_each_end_the_launch(rig, launch, arguments, status, text):
    launch(**arguments)
    assert rig.exit_status() == status
    assert text in rig.log
