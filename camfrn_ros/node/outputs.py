"""The node's publishers."""

from importlib.util import find_spec
from typing import Any

from rclpy.lifecycle import LifecycleNode
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Float32, Float64, Header

from camfrn_ros.inference.bundle import Bundle
from camfrn_ros.inference.pipeline import Result
from camfrn_ros.node.messages import to_image
from camfrn_ros.node.parameters import qos_overrides
from camfrn_ros.topics import IMAGE_TOPICS, topics_of

# Reliable suits every viewer, and a short history means that a stalled one holds nothing up.
DEPTH = 2
Batch = list[tuple[Any, Any]]  # publishers, each with its message


class Outputs:
    def __init__(self, node: LifecycleNode, bundle: Bundle) -> None:
        self.node, self.manifest = node, bundle.manifest
        self.publishers: list[Any] = []
        self.images = {
            name: self.advertise(Image, f"~/output/{name}") for name in topics_of(bundle.outputs)
        }
        self.camera_info = self.advertise(CameraInfo, "~/output/camera_info")
        self.flare_score = None
        if "flare_score" in bundle.outputs:
            self.flare_score = self.advertise(Float32, "~/output/flare_score")
        self.processing_time = self.advertise(Float64, "~/debug/processing_time_ms")
        if self.manifest.classes and find_spec("vision_msgs"):
            self.latch_label_info()

    def advertise(self, message_type: type, topic: str, **qos: Any) -> Any:
        options = qos_overrides(self.node, topic, "publisher")
        profile = QoSProfile(depth=DEPTH, **qos)
        self.publishers.append(
            self.node.create_publisher(message_type, topic, profile, qos_overriding_options=options)
        )
        return self.publishers[-1]

    def latch_label_info(self) -> None:
        from vision_msgs.msg import LabelInfo, VisionClass

        classes = [
            VisionClass(class_id=n, class_name=name) for n, name in enumerate(self.manifest.classes)
        ]
        header = Header(stamp=self.node.get_clock().now().to_msg())
        publisher = self.advertise(
            LabelInfo, "~/output/label_info", durability=DurabilityPolicy.TRANSIENT_LOCAL
        )
        publisher.publish(LabelInfo(header=header, class_map=classes))

    def subscribed(self) -> list[str]:
        """The image topics that someone listens to."""
        return [
            name for name, publisher in self.images.items() if publisher.get_subscription_count()
        ]

    def render(
        self, topics: list[str], result: Result, header: Header, info: CameraInfo | None
    ) -> Batch:
        """Make every message of a frame before any is sent."""
        batch: Batch = [(self.camera_info, info)] if info else []
        for name in topics:
            pixels = IMAGE_TOPICS[name].render(result, self.manifest.palette)
            batch.append((self.images[name], to_image(pixels, header)))
        if self.flare_score:
            batch.append((self.flare_score, Float32(data=result.flare_score)))
        return batch

    def publish(self, batch: Batch, milliseconds: float) -> None:
        for publisher, message in batch:
            publisher.publish(message)
        self.processing_time.publish(Float64(data=milliseconds))

    def close(self) -> None:
        for publisher in self.publishers:
            self.node.destroy_publisher(publisher)
