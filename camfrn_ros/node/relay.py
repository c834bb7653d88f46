"""A node that only republishes: what ROS itself costs, for `camfrn bench`."""

import signal
from contextlib import suppress

import rclpy
from rclpy.node import Node
from sensor_msgs.msg import Image

from camfrn_ros.node.session import ros_session
from camfrn_ros.topics import NODE_NAME

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ros_session(), suppress(KeyboardInterrupt):
        node = Node(NODE_NAME)
        publisher = node.create_publisher(Image, "~/output/image", 2)
        node.create_subscription(Image, "~/input/image", publisher.publish, 1)
        while True:
            rclpy.spin_once(node, timeout_sec=0.1)
