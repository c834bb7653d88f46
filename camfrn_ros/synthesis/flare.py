"""Whole flares, by day and by night, and how a camera records them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes, Floats, Rng
from camfrn_ros.synthesis import optics
from camfrn_ros.synthesis.light import log_uniform, paint, tint, to_bytes, to_linear
from camfrn_ros.synthesis.optics import Source

# In linear light: white LED, cold LED, halogen, sodium, red, amber, green and blue.
LAMP_COLOURS = np.array(
    [
        (1, 1, 1),
        (0.45, 0.7, 1),
        (1, 0.8, 0.5),
        (1, 0.6, 0.15),
        (1, 0.03, 0.02),
        (1, 0.45, 0.01),
        (0.02, 1, 0.35),
        (0.1, 0.35, 1),
    ],
    np.float32,
)
LAMP_SHARES = (0.2, 0.22, 0.2, 0.12, 0.1, 0.04, 0.04, 0.08)


class Flare(NamedTuple):
    """Two HxWx3 layers of linear light. A restored frame keeps `light` and loses `stray`."""

    stray: Floats
    light: Floats


def sun_position(rng: Rng, height: int, width: int) -> tuple[float, float]:
    """Mostly in the upper frame, and often outside it."""
    if rng.random() < 0.7:
        return rng.uniform(0, width), rng.uniform(0, 0.65) * height
    return rng.uniform(-0.4, 1.4) * width, rng.uniform(-0.5, 0.9) * height


def sun_flare(rng: Rng, height: int, width: int, at: tuple[float, float] | None = None) -> Flare:
    """The flare of a sun at pixel `at`. One seed gives one lens, wherever the sun is."""
    drawn = sun_position(rng, height, width)
    source = Source(*(at or drawn), height, width)
    colour = tint(rng, rng.uniform(0.05, 0.4))
    size, level = log_uniform(rng, 0.012, 0.04), 0.38 * rng.uniform(0.17, 1) ** 2

    glow = (
        level * rng.uniform(0.6, 2.5) * source.falloff(rng.uniform(0.1, 0.5), rng.uniform(0.5, 2))
    )
    glow += log_uniform(rng, 0.3, 3) * source.falloff(size * rng.uniform(0.8, 2), rng.uniform(2, 3))
    if rng.random() < 0.8:
        glow *= optics.rays(source, rng, rng.uniform(0.05, 0.4))
    if rng.random() < 0.65:
        glow += log_uniform(rng, 0.7, 6) * optics.spikes(source, rng, size * rng.uniform(1, 2))
    for _ in range(rng.choice([0, 0, 0, 0, 1, 2])):
        beam = optics.streak(source, rng, rng.uniform(0, math.pi), rng.uniform(0.15, 0.6))
        glow += log_uniform(rng, 0.1, 0.8) * beam
    stray = paint(glow, colour)
    stray += optics.veil(source, rng, colour * tint(rng, 0.12) * level * rng.uniform(0, 0.7))
    if rng.random() < 0.4:
        stray += optics.scatter(source, rng, rng.uniform(0.1, 0.3)) * log_uniform(rng, 0.003, 0.04)
    if rng.random() < 0.65:
        stray += optics.ghosts(source, rng) * log_uniform(rng, 0.04, 0.3)
    if rng.random() < 0.2:
        stray += optics.ring(source, rng) * log_uniform(rng, 0.01, 0.08)
    # Scratches disperse light, so rays may differ in colour.
    if rng.random() < 0.35:
        contrast = log_uniform(rng, 0.015, 0.08)
        stray *= cv2.merge([optics.rays(source, rng, contrast) for _ in range(3)])
    return Flare(stray, paint(optics.disc(source, size), np.full(3, 1.5, np.float32)))


def find_lamps(rgb: Bytes) -> list[tuple[float, float]]:
    """The centres of a scene's compact clipped spots, largest first."""
    clipped = (cv2.max(rgb[..., 0], cv2.max(rgb[..., 1], rgb[..., 2])) > 245).astype(np.uint8)
    _, _, stats, centres = cv2.connectedComponentsWithStats(clipped)
    areas = stats[1:, cv2.CC_STAT_AREA]
    order = [n for n in np.argsort(-areas) if 6 <= areas[n] <= clipped.size / 100]
    return [(float(centres[n + 1, 0]), float(centres[n + 1, 1])) for n in order]


def lamp_colour(rng: Rng) -> Floats:
    return LAMP_COLOURS[rng.choice(len(LAMP_COLOURS), p=LAMP_SHARES)] * tint(rng, 0.12)


def lamp_light(rng: Rng, source: Source, colour: Floats, size: float) -> Floats:
    """A lamp as a clean lens shows it: most have a halo of their own, which is no flare."""
    level = optics.disc(source, size) * log_uniform(rng, 2, 12)
    if rng.random() < 0.75:
        reach = size * log_uniform(rng, 0.8, 2.5)
        level += log_uniform(rng, 0.2, 1.5) * source.falloff(reach, rng.uniform(1.8, 3.2))
    return paint(level, colour)


def add_lamps(rng: Rng, scene: Bytes) -> Bytes:
    """Light a few lamps that do not flare."""
    height, width = scene.shape[:2]
    lit = to_linear(scene, 2)
    for _ in range(rng.integers(1, 4)):
        source = Source(rng.uniform(0, width), rng.uniform(0, 0.75) * height, height, width)
        lit += lamp_light(rng, source, lamp_colour(rng), log_uniform(rng, 0.005, 0.025))
    return to_bytes(lit, 2)


def add_spotlight(rng: Rng, scene: Bytes) -> Bytes:
    """Light a lamp that brightens what is around it. On a bare wall, that looks like flare."""
    height, width = scene.shape[:2]
    source = Source(rng.uniform(0, width), rng.uniform(0, 0.75) * height, height, width)
    colour = lamp_colour(rng) ** rng.uniform(0, 0.5)
    pool = log_uniform(rng, 0.3, 2.5) * source.falloff(log_uniform(rng, 0.05, 0.4), 2)
    lit = to_linear(scene, 2) * (1 + paint(pool, colour))
    return to_bytes(lit + lamp_light(rng, source, colour, log_uniform(rng, 0.01, 0.04)), 2)


def night_flare(rng: Rng, scene: Bytes) -> Flare:
    """The flares of a few lamps: those really in `scene` first, else new ones."""
    height, width = scene.shape[:2]
    flare = Flare(*np.zeros((2, height, width, 3), np.float32))
    lamps = find_lamps(scene)
    # One smear on the glass streaks every lamp in the same direction.
    smears = rng.uniform(0, math.pi, rng.choice([0, 1, 1, 1, 2, 3]))
    strength = log_uniform(rng, 0.35, 2.5)
    # A thin smear streaks a lamp and hardly widens it.
    smeared_glow = log_uniform(rng, 0.1, 1) if len(smears) and rng.random() < 0.6 else 1
    for rank in range(rng.choice([1, 1, 1, 2, 2, 3])):
        real = bool(lamps) and rng.random() < 0.7
        at = lamps.pop(0) if real else (rng.uniform(0, width), rng.uniform(0, 0.75) * height)
        source = Source(at[0], at[1], height, width)
        colour, size = lamp_colour(rng), log_uniform(rng, 0.007, 0.03)
        if not real:
            flare.light[:] += lamp_light(rng, source, colour, size)
        power = strength / (1 + rank)
        glow = rng.uniform(0.2, 0.8) * source.falloff(
            log_uniform(rng, 0.02, 0.1), rng.uniform(1.4, 3)
        )
        glow += log_uniform(rng, 0.003, 0.08) * source.falloff(rng.uniform(0.2, 0.6), 2)
        if rng.random() < 0.5:
            glow *= optics.rays(source, rng, rng.uniform(0.1, 0.5))
        glow *= smeared_glow
        for angle in smears:
            beam = optics.streak(source, rng, angle, log_uniform(rng, 0.07, 0.5))
            glow += log_uniform(rng, 0.15, 1) * beam
        if rng.random() < 0.2:
            glow += optics.spikes(source, rng, 1.5 * size)
        flare.stray[:] += paint(glow, colour * power)
        if rng.random() < 0.3:
            flare.stray[:] += optics.scatter(source, rng, rng.uniform(0.04, 0.12)) * (0.02 * power)
        if rng.random() < 0.1:
            flare.stray[:] += optics.ghosts(source, rng) * (0.02 * power)
    return flare


def photographed_flare(rng: Rng, photograph: Bytes, height: int, width: int) -> Flare:
    """Turn, shift and tint a photograph of flare on black. Its clipped core is the light."""
    rows, columns = photograph.shape[:2]
    # Large enough to cover the frame at any angle and shift, so no edge of it shows.
    zoom = math.hypot(height, width) / min(rows, columns) * rng.uniform(1.3, 1.7)
    placement = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.uniform(0, 360), zoom)
    shift = np.array([width, height]) * rng.uniform(0.35, 0.65, 2)
    placement[:, 2] += shift - (columns / 2, rows / 2)
    layer = to_linear(cv2.warpAffine(photograph, placement, (width, height)), 2.2)
    core = cv2.blur((layer.min(2) > 0.95).astype(np.float32), (3, 3))
    return Flare(layer * tint(rng, 0.1) * rng.uniform(0.5, 1.1), cv2.merge([core] * 3))


def add_flare(scene: Bytes, flare: Flare, gamma: float, exposure: float) -> tuple[Bytes, Bytes]:
    """Return the flared frame and its target. `exposure` dims both, as auto-exposure would."""
    lit = to_linear(scene, gamma) * exposure + flare.light
    return to_bytes(lit + flare.stray, gamma), to_bytes(lit, gamma)
