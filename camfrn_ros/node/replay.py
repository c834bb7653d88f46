"""Publishes frames as a live camera would."""

import time
from collections.abc import Iterable, Iterator

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from camfrn_ros.node.messages import to_image
from camfrn_ros.recordings.recording import DEFAULT_RATE, NANOSECONDS, Frame, stamp_of

# A recording's gaps are cut to this many seconds.
LONGEST_PAUSE = 1.0
# Discovery tells each side separately, so the subscriber may not be ready when we see it.
SETTLING = 0.5
DEPTH = 2


def paced(frames: Iterable[Frame], rate: float | None) -> Iterator[Frame]:
    """Yield each frame when it is due: at `rate` a second, or else as it was recorded."""
    due, previous = 0.0, None
    for frame in frames:
        recorded = -1 if previous is None else (frame.time - previous) / NANOSECONDS
        pause = min(recorded, LONGEST_PAUSE) if recorded > 0 else 1 / DEFAULT_RATE
        # A slow source delays the rest; a camera would not send a burst to catch up.
        due = max(due + (1 / rate if rate else pause), time.monotonic())
        time.sleep(max(due - time.monotonic(), 0))
        previous = frame.time
        yield frame


class LiveCamera:
    """Publishes rgb8, reliably, stamped with the present time."""

    def __init__(self, node: Node, topic: str) -> None:
        self.node, self.topic = node, topic
        self.publisher = node.create_publisher(Image, topic, DEPTH)

    def restart(self, *, reliable: bool) -> None:
        self.node.destroy_publisher(self.publisher)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=DEPTH, reliability=policy)
        self.publisher = self.node.create_publisher(Image, self.topic, qos)

    def has_subscriber(self) -> bool:
        """Wait a moment for one."""
        found = self.publisher.get_subscription_count() > 0
        time.sleep(SETTLING if found else 0.05)
        return bool(found)

    def publish(self, frame: Frame) -> int:
        """Return the frame's stamp."""
        header = Header(stamp=self.node.get_clock().now().to_msg(), frame_id=frame.frame_id)
        message = to_image(frame.rgb, header)
        self.publisher.publish(message)
        return stamp_of(message)
