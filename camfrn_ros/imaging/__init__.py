"""Pixels: camera encodings, image files, palettes and overlays."""
