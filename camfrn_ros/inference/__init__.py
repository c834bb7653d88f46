"""Bundles, backends and the `Pipeline` that joins them. Knows nothing of ROS."""
