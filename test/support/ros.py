"""Real node processes, and a real ROS node that talks to them over DDS."""

import array
import itertools
import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from support.frames import raw

DEADLINE = 60.0  # seconds; generous, as the machine may be busy
RELIABLE = QoSProfile(depth=10)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
WARN, ERROR = b"\x01", b"\x02"
numbers = itertools.count(1)


def to_message(fields, stamp=None):
    """`fields` is an RGB array, or comes from support.frames."""
    fields = raw(fields) if isinstance(fields, np.ndarray) else fields
    kind = CompressedImage if hasattr(fields, "format") else Image
    number = next(numbers)
    stamp = Time(sec=number, nanosec=7) if stamp is None else Time(sec=stamp)
    header = Header(stamp=stamp, frame_id=f"optical_{number}")
    return kind(header=header, **vars(fields) | {"data": array.array("B", fields.data)})


def pixels(image):
    shape = (image.height, image.width, 3)[: 3 if image.encoding == "rgb8" else 2]
    return np.frombuffer(image.data, np.uint8).reshape(shape)


class Rig:
    """One namespace, with a camera, a viewer and the processes under test."""

    def __init__(self, folder):
        self.namespace = f"/rig{os.getpid()}_{next(numbers)}"
        self.log_file = folder / f"{self.namespace[1:]}.log"
        self.node = Node("rig", namespace=self.namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.stack = ExitStack()
        self.received, self.statuses, self.publisher = defaultdict(list), [], None
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self.on_diagnostics, 50)

    def run(self, command, **options):
        log = self.stack.enter_context(self.log_file.open("ab"))
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        self.stack.callback(process.wait)
        self.stack.callback(process.terminate)
        self.process = process
        return process

    def start(self, *arguments, program=("-m", "camfrn_ros.node"), **parameters):
        command = [sys.executable, *program, "--ros-args", "-r", f"__ns:={self.namespace}"]
        command += ["-r", "~/input/image:=camera/image_raw", *arguments]
        for name, value in ({"max_age": 60, "backend": "cpu"} | parameters).items():
            command += ["-p", f"{name}:={value}"]
        return self.run(command)

    def close(self):
        self.stack.close()
        self.executor.shutdown()
        self.node.destroy_node()

    @property
    def log(self):
        return self.log_file.read_text()

    def until(self, condition, meanwhile=None, period=0.1):
        """Spin until `condition` gives something, calling `meanwhile` every `period`."""
        deadline, due = time.monotonic() + DEADLINE, 0
        while not (found := condition()):
            assert time.monotonic() < deadline, f"{self.statuses[-1:]}\n{self.log}"
            if meanwhile and time.monotonic() >= due:
                due = time.monotonic() + period
                meanwhile()
            self.executor.spin_once(0.005)
        return found

    def exit_status(self, meanwhile=None):
        self.until(lambda: self.process.poll() is not None, meanwhile)
        return self.process.returncode

    def camera(self, kind=Image, qos=RELIABLE, topic="camera/image_raw"):
        """Start the camera, or restart it."""
        if self.publisher:
            self.node.destroy_publisher(self.publisher)
        self.publisher = self.node.create_publisher(kind, topic, qos)

    def watch(self, topic, kind=Image, qos=RELIABLE):
        return self.node.create_subscription(
            kind, f"camfrn/{topic}", lambda message: self.received[topic].append(message), qos
        )

    def send(self, fields, stamp=None):
        self.publisher.publish(message := to_message(fields, stamp))
        return message

    def ask(self, fields, *topics, stamp=None):
        """Publish a frame until every topic has a message with its header, and return those."""
        message, topics = to_message(fields, stamp), topics or ["output/image"]

        def answers():
            found = [
                next((m for m in self.received[topic] if m.header == message.header), None)
                for topic in topics
            ]
            return all(found) and found

        found = self.until(answers, lambda: self.publisher.publish(message), period=0.3)
        return found if len(found) > 1 else found[0]

    def on_diagnostics(self, message):
        self.statuses += [s for s in message.status if s.name.startswith(f"{self.namespace}/")]

    def diagnosis(self, text="", meanwhile=None):
        """Wait for a new status whose message holds `text`."""
        self.statuses.clear()
        return self.until(
            lambda: next((s for s in self.statuses if text in s.message), None), meanwhile
        )

    def counts(self):
        """The frames' fates, from a status that was made after this call."""
        self.diagnosis()
        values = {each.key: each.value for each in self.diagnosis().values}
        return {key[7:]: int(value) for key, value in values.items() if key.startswith("frames_")}

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, f"camfrn/{name}")
        self.until(client.service_is_ready)
        # The reply's path may be discovered later than the request's.
        settled = time.monotonic() + 0.1
        self.until(lambda: time.monotonic() > settled)
        reply = client.call_async(kind.Request(**fields))
        self.until(reply.done)
        self.node.destroy_client(client)
        return reply.result()

    def state(self):
        return self.call(GetState, "get_state").current_state.label

    def transition(self, label):
        return self.call(ChangeState, "change_state", transition=Transition(label=label)).success

    def set(self, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, "set_parameters", parameters=parameters).results[0]
