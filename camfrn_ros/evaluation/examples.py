"""Keeps a few frames of a drive to show, in memory that does not grow with it."""

import base64
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import cv2

from camfrn_ros.arrays import Bytes
from camfrn_ros.imaging.palette import Colour, overlay

SHOWN = 2  # of each kind
CANDIDATES = 16  # for the typical frames, spread evenly over the drive
LONGEST_SIDE = 960


class Example(NamedTuple):
    badness: float
    name: str
    before: Bytes
    after: Bytes
    labels: Bytes | None


def shrunk(pixels: Bytes, method: int = cv2.INTER_LINEAR) -> Bytes:
    zoom = min(LONGEST_SIDE / max(pixels.shape[:2]), 1)
    size = [max(round(side * zoom), 1) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=method)


def data_url(rgb: Bytes) -> str:
    jpeg = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.data).decode()


class Examples:
    def __init__(self) -> None:
        self.worst: list[Example] = []
        self.spread: list[Example] = []
        self.seen, self.stride = 0, 1

    def offer(self, example: Example) -> None:
        is_spread = self.seen % self.stride == 0
        self.seen += 1
        if not is_spread and example.badness <= self.worst[-1].badness:
            return
        labels = None if example.labels is None else shrunk(example.labels, cv2.INTER_NEAREST)
        example = Example(*example[:2], shrunk(example.before), shrunk(example.after), labels)
        self.worst = sorted([*self.worst, example], key=lambda each: -each.badness)[:SHOWN]
        if is_spread:
            self.spread.append(example)
        if len(self.spread) > CANDIDATES:
            self.spread, self.stride = self.spread[::2], self.stride * 2

    def shown(
        self, median: float, describe: Callable[[float], str], palette: Sequence[Colour]
    ) -> list[dict[str, Any]]:
        """The frames nearest the median badness, then the worst."""
        others = [e for e in self.spread if not any(e is worst for worst in self.worst)]
        typical = sorted(others, key=lambda each: abs(each.badness - median))[:SHOWN]
        return [
            {
                "kind": kind,
                "name": each.name,
                "note": describe(each.badness),
                "before": data_url(each.before),
                "after": data_url(each.after),
                "overlay": None
                if each.labels is None
                else data_url(overlay(each.after, each.labels, palette)),
            }
            for kind, examples in (("Typical", typical), ("Worst", self.worst))
            for each in examples
        ]
