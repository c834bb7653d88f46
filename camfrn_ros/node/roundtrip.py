"""Streams frames through a node in another process, and collects what comes back."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image

from camfrn_ros.errors import CamfrnError
from camfrn_ros.node.messages import stamp_of
from camfrn_ros.node.replay import LiveCamera, paced
from camfrn_ros.recordings.recording import Frame
from camfrn_ros.topics import NODE_NAME

# Seconds to wait for the last frame's results.
DRAIN = 1.0


@contextmanager
def spinning(node: Node) -> Iterator[None]:
    """Serve a node's callbacks from a thread, and destroy the node afterwards."""
    executor, done = SingleThreadedExecutor(), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(0.1)

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        executor.shutdown()
        node.destroy_node()


@contextmanager
def node_process(
    namespace: str, parameters: dict[str, object]
) -> Iterator[subprocess.Popen[bytes]]:
    """Run the real node, whose camera is `<namespace>/camera/image_raw`."""
    command = [sys.executable, "-m", "camfrn_ros.node", "--ros-args", "-r", f"__ns:={namespace}"]
    command += ["-r", "~/input/image:=camera/image_raw"]
    for name, value in parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.terminate()


def private_namespace() -> str:
    """One that no node of the user's has."""
    return f"/camfrn_{os.getpid()}"


class Roundtrip:
    """A camera and a viewer of the node in `namespace`. `on_image` takes a topic and its message."""

    def __init__(
        self,
        namespace: str,
        topics: Sequence[str],
        on_image: Callable[[str, Image], None] | None = None,
    ) -> None:
        self.node = Node("camfrn_roundtrip", namespace=namespace)
        self.camera = LiveCamera(self.node, "camera/image_raw")
        self.on_image, self.last_topic = on_image, topics[-1]
        self.stamps: list[int] = []
        # Seconds from the camera's stamp to the last topic's arrival here.
        self.latencies: list[float] = []
        for topic in topics:
            self.node.create_subscription(
                Image, f"{NODE_NAME}/output/{topic}", partial(self.receive, topic), 10
            )

    def receive(self, topic: str, message: Image) -> None:
        if topic == self.last_topic:
            self.latencies.append(
                (self.node.get_clock().now().nanoseconds - stamp_of(message)) / 1e9
            )
        if self.on_image:
            self.on_image(topic, message)

    def wait_for(self, process: subprocess.Popen[bytes]) -> None:
        while not self.camera.has_subscriber():
            if process.poll() is not None:
                raise CamfrnError(f"the node exited with status {process.returncode}")

    def stream(self, frames: Iterable[Frame], rate: float | None) -> None:
        with spinning(self.node):
            self.stamps += [self.camera.publish(frame) for frame in paced(frames, rate)]
            time.sleep(DRAIN)

    def summary(self) -> str:
        if not self.latencies or len(self.stamps) < 2:
            raise CamfrnError("too few frames came back from the node; see its log above")
        sent, returned = len(self.stamps), len(self.latencies)
        rate = (sent - 1) * 1e9 / (self.stamps[-1] - self.stamps[0]) * returned / sent
        median, worst = 1000 * np.percentile(self.latencies, (50, 95))
        return f"{returned} of {sent} frames, {rate:.1f} Hz, latency p50 {median:.0f} ms, p95 {worst:.0f} ms"
