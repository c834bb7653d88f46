"""Trains the networks of camfrn_ros, and exports them as bundles."""
