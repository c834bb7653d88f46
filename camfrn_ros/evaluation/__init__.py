"""Metrics that need no torch."""
