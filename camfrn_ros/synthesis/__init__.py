"""Seeded flare, haze and a rendered drive, in NumPy and OpenCV."""
