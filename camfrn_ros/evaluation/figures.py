"""The figures that an evaluation can give, and the limits that users set on them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from camfrn_ros.errors import CamfrnError


class Figure(NamedTuple):
    label: str
    unit: str = ""
    digits: int = 1

    def text(self, value: float) -> str:
        return f"{value:.{self.digits}f} {self.unit}".strip()


# In the order that they are shown.
FIGURES = {
    "gain": Figure("PSNR gained", "dB"),
    "miou": Figure("mIoU", "%"),
    "agreement_miou": Figure("mIoU against its own labels of the clean frames", "%"),
    "flared_frames": Figure("Frames with flare", "%", 0),
    "rate_hz": Figure("Pipeline rate", "Hz", 0),
    "input_psnr": Figure("PSNR of the input", "dB", 2),
    "psnr": Figure("PSNR", "dB", 2),
    "ssim": Figure("SSIM", "", 3),
    "worst_psnr": Figure("PSNR of the worst frame", "dB"),
    "worst_gain": Figure("Least PSNR gained by a frame", "dB"),
    "pixel_accuracy": Figure("Pixel accuracy", "%"),
    "class_accuracy": Figure("Mean recall of the classes", "%"),
    "class_precision": Figure("Mean precision of the classes", "%"),
    "flare_score": Figure("Mean flare score", "", 2),
    "change": Figure("Mean change to a frame", "grey levels"),
    "flicker": Figure("Labels that change between frames, motion included", "%"),
    "latency_p50_ms": Figure("Pipeline latency, median", "ms"),
    "latency_p95_ms": Figure("Pipeline latency, 95th percentile", "ms"),
    "latency_p99_ms": Figure("Pipeline latency, 99th percentile", "ms"),
    "live_rate_hz": Figure("Results a second", "Hz"),
    "live_dropped": Figure("Frames dropped", "%"),
    "live_p50_ms": Figure("Camera to subscriber, median", "ms"),
    "live_p95_ms": Figure("Camera to subscriber, 95th percentile", "ms"),
    "live_p99_ms": Figure("Camera to subscriber, 99th percentile", "ms"),
}


class Limit(NamedTuple):
    figure: str
    bound: float
    is_minimum: bool

    @classmethod
    def parse(cls, text: str, *, is_minimum: bool) -> "Limit":
        figure, _, number = text.partition("=")
        if figure not in FIGURES:
            raise CamfrnError(f"{figure!r} is not one of the figures: {', '.join(FIGURES)}")
        try:
            if math.isfinite(bound := float(number)):
                return cls(figure, bound, is_minimum)
        except ValueError:
            pass
        raise CamfrnError(f"{text!r} should look like {figure}=25")


def misses(limits: Sequence[Limit], measured: Mapping[str, Mapping[str, float]]) -> Iterator[str]:
    """`measured` is by model. A limit on a figure that nothing measured is missed too."""
    for figure, bound, is_minimum in limits:
        values = {name: each[figure] for name, each in measured.items() if figure in each}
        if not values:
            yield f"{figure} was not measured"
        for name, value in values.items():
            if value < bound if is_minimum else value > bound:
                side = "below" if is_minimum else "above"
                yield f"{name}: {figure} is {value:g}, {side} {bound:g}"
