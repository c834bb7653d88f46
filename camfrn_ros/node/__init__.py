"""The ROS 2 node, and the only code that imports rclpy."""
