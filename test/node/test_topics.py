import numpy as np
import pytest
from builtin_interfaces.msg import Time
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Float32, Float64, Header

from camfrn_ros.imaging.palette import colourise, overlay
from support import faulty_node
from support.bundles import SHIPPED
from support.frames import bars
from support.ros import pixels

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def test_the_node_publishes_the_pipelines_results_under_the_cameras_header(rig, pipeline, glare):
    result = pipeline(glare.flared, pipeline.available)
    expected = {
        "output/image": result.restored,
        "output/labels": result.labels,
        "output/color": colourise(result.labels),
        "output/overlay": overlay(result.restored, result.labels),
        "output/confidence": result.confidence,
        "output/flare": result.flare_map,
    }
    rig.start(blinded_score=0.5)
    rig.camera()
    for topic in expected:
        rig.watch(topic)
    rig.watch("output/flare_score", Float32)
    rig.watch("debug/processing_time_ms", Float64)

    for image, wanted in zip(rig.ask(glare.flared, *expected), expected.values(), strict=True):
        np.testing.assert_array_equal(pixels(image), wanted)
        assert image.step == wanted[0].size
    score = rig.until(lambda: rig.received["output/flare_score"])[-1]
    assert score.data == pytest.approx(result.flare_score)
    assert rig.until(lambda: rig.received["debug/processing_time_ms"])[-1].data > 0
    rig.diagnosis("blinded by flare", lambda: rig.send(glare.flared))

    for size in [(479, 641), (641, 479), (1080, 1920), (360, 480)]:
        image, labels = rig.ask(bars(*size), "output/image", "output/labels")
        assert pixels(image).shape[:2] == pixels(labels).shape == size


@pytest.mark.parametrize("model", sorted(set(SHIPPED) - {"camfrn-rt"}))
def test_each_papers_model_runs_in_the_node(rig, glare, model):
    from camfrn_ros import Pipeline

    rig.start(model=model)
    rig.camera()
    rig.watch("output/image")
    expected = Pipeline.load(model, "cpu")(glare.flared)
    np.testing.assert_array_equal(pixels(rig.ask(glare.flared)), expected.restored)
    segments = rig.node.count_publishers("camfrn/output/labels") > 0
    assert segments == (expected.labels is not None)


def test_an_output_is_computed_only_while_it_is_subscribed(rig):
    rig.start(program=[faulty_node.__file__])
    rig.camera()
    rig.watch("output/labels")
    rig.ask(bars(), "output/labels")
    assert rig.log.endswith("computing flare_score labels\n")
    assert "confidence" not in rig.log
    rig.watch("output/confidence")
    rig.ask(bars(), "output/confidence")
    assert rig.log.endswith("computing confidence flare_score labels\n")


def test_camera_info_goes_out_with_its_own_frame(rig, mirror):
    rig.start(model=mirror)
    rig.camera()
    rig.watch("output/camera_info", CameraInfo)
    infos = rig.node.create_publisher(CameraInfo, "camera/camera_info", LATCHED)

    def calibrate(second):
        infos.publish(CameraInfo(header=Header(stamp=Time(sec=second)), width=second))
        assert rig.ask(bars(), "output/camera_info", stamp=second)
        rig.until(lambda: rig.ask(bars(), "output/camera_info", stamp=99).width == second)

    # The first is latched before the node has subscribed.
    calibrate(5)
    calibrate(6)
    assert rig.ask(bars(), "output/camera_info", stamp=5).width == 5


def test_label_info_is_latched(rig, mirror):
    messages = pytest.importorskip("vision_msgs.msg")
    rig.start(model=mirror)
    rig.diagnosis("no frames")
    rig.watch("output/label_info", messages.LabelInfo, LATCHED)
    (info,) = rig.until(lambda: rig.received["output/label_info"])
    assert [(c.class_id, c.class_name) for c in info.class_map] == [(0, "dark"), (1, "bright")]


def test_two_cameras_run_side_by_side(new_rig, mirror):
    rigs = {50: new_rig(), 200: new_rig()}
    for rig in rigs.values():
        rig.start(model=mirror)
        rig.camera()
        rig.watch("output/image")
    for level, rig in [*rigs.items()] * 2:
        rig.ask(np.full((4, 4, 3), level, np.uint8))
        assert {image.data[0] for image in rig.received["output/image"]} == {level}
