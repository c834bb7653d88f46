"""Subscriptions that follow whatever the camera's driver publishes."""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.clock import Clock, ClockType  # type: ignore[attr-defined]
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from camfrn_ros.node.parameters import qos_overrides
from camfrn_ros.recordings.recording import stamp_of
from camfrn_ros.topics import camera_info_topic

MATCH_PERIOD = 0.25  # seconds
INFO_DEPTH = 30


def type_name(message_type: type) -> str:
    return f"sensor_msgs/msg/{message_type.__name__}"


class MatchedSubscription:
    """Takes the publishers' type and reliability, and with `latched` their durability.

    A best-effort subscription would lose most large frames from a reliable camera, and a reliable
    one hears nothing from a best-effort camera. The first of `types` serves until one is seen.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        types: Sequence[type],
        callback: Callable[[Any], None],
        *,
        depth: int = 1,
        latched: bool = False,
    ) -> None:
        self.node, self.topic, self.callback = node, topic, callback
        self.types = {type_name(each): each for each in types}
        self.depth, self.latched = depth, latched
        self.matched = type_name(types[0]), ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE
        self.subscription = self.subscribe()
        self.match()

    def subscribe(self) -> Any:
        name, reliability, durability = self.matched
        self.qos = QoSProfile(depth=self.depth, reliability=reliability, durability=durability)
        options = qos_overrides(self.node, self.topic, "subscription")
        return self.node.create_subscription(
            self.types[name], self.topic, self.callback, self.qos, qos_overriding_options=options
        )

    def match(self) -> None:
        publishers = self.node.get_publishers_info_by_topic(self.topic)
        usable = [each for each in publishers if each.topic_type in self.types]
        if not usable:
            return
        offers = [each.qos_profile for each in usable]
        reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers)
        latched = self.latched and all(
            qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers
        )
        wanted = (
            min(each.topic_type for each in usable),
            ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        if wanted != self.matched:
            self.close()
            self.matched = wanted
            self.subscription = self.subscribe()
            self.node.get_logger().info(f"{self.topic} is {wanted[0]}, {wanted[1].short_key}")

    def close(self) -> None:
        self.node.destroy_subscription(self.subscription)


class Camera:
    """A camera's images, and the calibration that goes with each."""

    def __init__(self, node: Node, transport: str, on_image: Callable[[Any], None]) -> None:
        self.node = node
        topic = node.resolve_topic_name("~/input/image")
        if transport == "compressed":
            topic = topic.removesuffix("/compressed") + "/compressed"
        types = (
            (CompressedImage, Image) if topic.endswith("/compressed") else (Image, CompressedImage)
        )
        self.images = MatchedSubscription(node, topic, types, on_image)

        info_topic = node.resolve_topic_name("~/input/camera_info")
        if info_topic == node.resolve_topic_name("~/input/camera_info", only_expand=True):
            info_topic = camera_info_topic(topic)
        self.recent: deque[CameraInfo] = deque(maxlen=INFO_DEPTH)
        self.infos = MatchedSubscription(
            node,
            info_topic,
            [CameraInfo],
            lambda info: self.recent.append(info),
            depth=INFO_DEPTH,
            latched=True,
        )
        # A steady clock, since simulated time may be paused.
        self.timer = node.create_timer(
            MATCH_PERIOD, self.match, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def match(self) -> None:
        self.images.match()
        self.infos.match()

    def info_for(self, image: Any) -> CameraInfo | None:
        """The calibration with the image's stamp, or else the newest, under the image's header."""
        newest_first = list(self.recent)[::-1]
        if not newest_first:
            return None
        stamp = stamp_of(image)
        info = copy.copy(next((i for i in newest_first if stamp_of(i) == stamp), newest_first[0]))
        info.header = image.header
        return info

    def why_silent(self) -> str:
        topic, qos = self.images.topic, self.images.qos
        publishers = self.node.get_publishers_info_by_topic(topic)
        if not publishers:
            others = [
                name
                for name, types in self.node.get_topic_names_and_types()
                if self.images.types.keys() & set(types)
                and "/output/" not in name
                and name != topic
            ]
            return f"nothing publishes {topic}" + (
                f" (images are on {', '.join(others)})" if others else ""
            )
        publisher = publishers[0]
        if publisher.topic_type not in self.images.types:
            return f"{topic} carries {publisher.topic_type}, not images"
        offer = publisher.qos_profile
        if qos.reliability == ReliabilityPolicy.RELIABLE != offer.reliability:
            return f"{topic} is best effort, but qos_overrides ask for reliable"
        if qos.durability == DurabilityPolicy.TRANSIENT_LOCAL != offer.durability:
            return f"{topic} is volatile, but qos_overrides ask for transient_local"
        return f"{topic} has a publisher, but it has stopped or its frames are too large for DDS"

    def close(self) -> None:
        self.node.destroy_timer(self.timer)
        self.images.close()
        self.infos.close()
