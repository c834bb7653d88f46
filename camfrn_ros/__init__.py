"""Flare and haze removal with semantic segmentation, for a vehicle camera."""
