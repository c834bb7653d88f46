"""Streams frames through a node in another process, and collects what comes back."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from subprocess import Popen

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image

from camfrn_ros.errors import CamfrnError
from camfrn_ros.evaluation.series import percentiles
from camfrn_ros.node.replay import LiveCamera, paced
from camfrn_ros.recordings.recording import NANOSECONDS, Frame, stamp_of

# Seconds to wait for the last frame's results.
DRAIN = 1.0
# Seconds to wait for a node that another program started.
PATIENCE = 10.0


@contextmanager
def spinning(node: Node) -> Iterator[Node]:
    """Serve a node's callbacks from a thread, and destroy the node afterwards."""
    executor, done = SingleThreadedExecutor(), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(0.1)

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield node
    finally:
        done.set()
        thread.join()
        executor.shutdown()
        node.destroy_node()


def main_topics(outputs: Iterable[str]) -> list[str]:
    """What a consumer of a model with these outputs subscribes to."""
    return ["image", "labels"] if "labels" in outputs else ["image"]


class Roundtrip:
    """A camera, and a viewer of the node named `target`. `on_image` takes a topic and a message."""

    def __init__(
        self,
        node: Node,
        target: str,
        camera_topic: str,
        topics: Sequence[str],
        on_image: Callable[[str, Image], None] | None = None,
    ) -> None:
        self.node, self.camera = node, LiveCamera(node, camera_topic)
        self.on_image, self.last_topic = on_image, topics[-1]
        self.stamps: list[int] = []
        # By stamp, the milliseconds until the last topic's message arrived here.
        self.latencies: dict[int, float] = {}
        for topic in topics:
            receive = partial(self.receive, topic)
            node.create_subscription(Image, f"{target}/output/{topic}", receive, 10)

    def receive(self, topic: str, message: Image) -> None:
        if topic == self.last_topic:
            stamp = stamp_of(message)
            self.latencies[stamp] = (self.node.get_clock().now().nanoseconds - stamp) / 1e6
        if self.on_image:
            self.on_image(topic, message)

    def wait_for(self, process: Popen[bytes] | None) -> None:
        """Return once the node listens. Its own process may take long, to build an engine."""
        deadline = time.monotonic() + PATIENCE
        while not self.camera.has_subscriber():
            if process and process.poll() is not None:
                raise CamfrnError(f"the node exited with status {process.returncode}")
            if not process and time.monotonic() > deadline:
                raise CamfrnError(f"the node does not listen to {self.camera.topic}")

    def stream(self, frames: Iterable[Frame], rate: float | None) -> None:
        """Replaces the last stream's stamps and latencies."""
        self.latencies = {}
        self.stamps = [self.camera.publish(frame) for frame in paced(frames, rate)]
        time.sleep(DRAIN)

    def returned(self) -> dict[int, float]:
        """The latencies of the last stream's own frames."""
        return {stamp: self.latencies[stamp] for stamp in self.stamps if stamp in self.latencies}

    def figures(self) -> dict[str, float]:
        latencies, sent = list(self.returned().values()), len(self.stamps)
        if sent < 2:
            raise CamfrnError("a live stream needs two frames or more")
        share = len(latencies) / sent
        rate = (sent - 1) * NANOSECONDS / (self.stamps[-1] - self.stamps[0]) * share
        figures = {"live_rate_hz": round(rate, 2), "live_dropped": round(100 * (1 - share), 2)}
        return figures | (percentiles("live", latencies) if latencies else {})

    def summary(self) -> str:
        if not (returned := self.returned()):
            raise CamfrnError("no frame came back from the node; see its log above")
        text = "{live_rate_hz:.1f} Hz, latency p50 {live_p50_ms:.0f} ms, p95 {live_p95_ms:.0f} ms"
        return f"{len(returned)} of {len(self.stamps)} frames, {text.format(**self.figures())}"
