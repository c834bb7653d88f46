"""CAM-FRN with DeepLabV3+. Tables and equations are those of its paper."""
