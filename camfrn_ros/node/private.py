"""A node of the package's own, in its own process and namespace, to demonstrate or to measure."""

import json
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rclpy.node import Node
from sensor_msgs.msg import Image

from camfrn_ros.arrays import Bytes
from camfrn_ros.node.roundtrip import Roundtrip, spinning
from camfrn_ros.topics import NODE_NAME


def settings_for(model: str, backend: str, rgb: Bytes) -> dict[str, object]:
    """The parameters of a node that warms up for frames like this one."""
    return {"model": model, "backend": backend, "width": rgb.shape[1], "height": rgb.shape[0]}


@contextmanager
def private_node(
    parameters: Mapping[str, object],
    topics: Sequence[str],
    on_image: Callable[[str, Image], None] | None = None,
    module: str = "camfrn_ros.node",
) -> Iterator[tuple[Roundtrip, subprocess.Popen[bytes]]]:
    """Yield once the node listens, and end it afterwards."""
    namespace = f"/camfrn_{uuid.uuid4().hex[:8]}"
    command = [sys.executable, "-m", module, "--ros-args", "-r", f"__ns:={namespace}"]
    # Not on /diagnostics, where a vehicle's monitor would take it for its own node.
    command += ["-r", "~/input/image:=camera/image_raw", "-r", "/diagnostics:=diagnostics"]
    for name, value in parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    node = Node("roundtrip", namespace=namespace)
    trip = Roundtrip(node, NODE_NAME, "camera/image_raw", topics, on_image)
    with spinning(node), subprocess.Popen(command) as process:
        try:
            trip.wait_for(process)
            yield trip, process
        finally:
            process.terminate()
