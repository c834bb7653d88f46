"""Whatever a camera sends, and however it sends it."""

import signal
import sys
from functools import partial

import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String

from support import frames
from support.frames import altered, bar_colours, bars, compressed, raw
from support.ros import BEST_EFFORT, ERROR, RELIABLE, pixels


@pytest.fixture
def rig(rig, mirror):
    rig.watch("output/image")
    rig.start_mirror = lambda *arguments, **more: rig.start(*arguments, model=mirror, **more)
    return rig


def test_every_raw_encoding_arrives_in_its_colours(rig):
    rig.start_mirror()
    rig.camera()
    for encoding in frames.COLOUR_ENCODINGS:
        image = rig.ask(raw(bars(), encoding, padding=3, big_endian=True))
        np.testing.assert_allclose(bar_colours(pixels(image)), frames.COLOURS, atol=2)


def test_every_compressed_format_arrives_in_its_colours(rig):
    rig.start_mirror(transport="compressed")
    rig.camera(CompressedImage, topic="camera/image_raw/compressed")
    for description in frames.COMPRESSED_FORMATS:
        image = rig.ask(compressed(bars(), description))
        np.testing.assert_allclose(bar_colours(pixels(image)), frames.COLOURS, atol=4)
    rig.diagnosis("corrupt", lambda: rig.send(altered(compressed(bars()), data=b"\xff\xd8\xff")))
    assert rig.ask(compressed(bars()))


def test_bad_frames_are_counted_throttled_and_survived(rig):
    rig.start_mirror()
    rig.camera()
    rig.ask(bars())
    causes = {"data has 9": {"data": bytes(9)}, "step is 0": {"step": 0}, "empty": {"height": 0}}
    for cause, fields in (causes | {"depth image": {"encoding": "32FC1"}}).items():
        rig.diagnosis(cause, partial(rig.send, altered(raw(bars()), **fields)))
        assert rig.ask(bars())
    assert 1 <= rig.log.count("bad frame: ") < rig.counts()["bad"] / 2


def test_frames_flow_with_any_stamps_while_simulated_time_is_paused(rig):
    rig.start_mirror(use_sim_time=True)
    rig.camera(qos=BEST_EFFORT)
    for stamp in (100, 5, 0, 0, 101):
        assert rig.ask(bars(), stamp=stamp).header.stamp.sec == stamp
    assert rig.diagnosis("no frames").level == ERROR


def test_the_camera_may_start_late_restart_and_change_reliability(rig):
    rig.start_mirror(silence_timeout=0.2)
    assert rig.diagnosis(f"nothing publishes {rig.namespace}/camera/image_raw").level == ERROR
    for qos in (RELIABLE, BEST_EFFORT, BEST_EFFORT, RELIABLE):
        rig.camera(qos=qos)

        def matched(qos=qos):
            found = rig.node.get_subscriptions_info_by_topic(f"{rig.namespace}/camera/image_raw")
            return [each.qos_profile.reliability for each in found] == [qos.reliability]

        rig.until(matched)
        assert rig.ask(bars(720, 1280)).width == 1280
    rig.diagnosis("it has stopped")


def test_silence_is_explained(rig):
    topic = f"{rig.namespace}/camera/image_raw"
    override = f"qos_overrides.{topic}.subscription.reliability:=reliable"
    rig.start_mirror("-p", override, silence_timeout=0.2)
    rig.camera(topic="front/image")
    rig.diagnosis(f"{rig.namespace}/front/image")
    rig.camera(qos=BEST_EFFORT)
    rig.diagnosis("is best effort, but qos_overrides ask for reliable")


def test_a_topic_of_another_type_is_explained(rig):
    rig.start_mirror(transport="compressed", silence_timeout=0.2)
    rig.camera(String, topic="camera/image_raw/compressed")
    assert rig.diagnosis("carries std_msgs/msg/String, not images").level == ERROR


def test_a_frozen_camera_is_an_error_until_it_moves(rig):
    rig.start_mirror(silence_timeout=1)
    rig.camera()
    assert rig.diagnosis("frozen", lambda: rig.send(bars())).level == ERROR
    rng = np.random.default_rng(0)
    rig.diagnosis("OK", lambda: rig.send(rng.integers(0, 200, (8, 8, 3), np.uint8), stamp=0))


VIEWER = """
import sys, rclpy
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("viewer")
node.create_subscription(Image, sys.argv[1], lambda image: print("viewed", flush=True), 1)
rclpy.spin(node)
"""


def test_any_viewer_gets_frames_and_a_stalled_one_holds_nothing_up(rig):
    rig.start_mirror()
    rig.camera()
    rig.watch("output/labels", qos=BEST_EFFORT)
    viewer = rig.run([sys.executable, "-c", VIEWER, f"{rig.namespace}/camfrn/output/image"])
    rig.stack.callback(viewer.kill)
    rig.until(lambda: "viewed" in rig.log, lambda: rig.send(bars()))
    viewer.send_signal(signal.SIGSTOP)
    # Far more frames than any history holds, and more bytes than the shared-memory segment.
    for _ in range(40):
        rig.ask(bars(720, 1280), "output/image", "output/labels")
        rig.received.clear()
    assert rig.counts()["failed"] == 0
