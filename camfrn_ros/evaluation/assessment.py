"""What one model makes of a drive."""

import time
from array import array
from collections import defaultdict
from typing import Any

import cv2
import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.evaluation.cases import Case
from camfrn_ros.evaluation.examples import Example, Examples
from camfrn_ros.evaluation.metrics import Confusion, Fidelity
from camfrn_ros.evaluation.series import percentiles, thinned
from camfrn_ros.inference.pipeline import Pipeline

FLARED_ABOVE = 0.5
# How a frame's badness reads, by what it is judged on. The first that a drive has is used.
NOTES = {
    "psnr": lambda badness: f"PSNR {-badness:.1f} dB",
    "labels": lambda badness: f"{-badness:.1%} of labels right",
    "change": lambda badness: f"changed by {badness:.1f} grey levels",
}


class Assessment:
    def __init__(self, name: str, pipeline: Pipeline) -> None:
        self.name, self.pipeline, self.manifest = name, pipeline, pipeline.bundle.manifest
        self.fidelity = Fidelity()
        # Against true labels, and against the model's own before a degradation was injected.
        self.accuracy, self.agreement = (Confusion(len(self.manifest.classes)) for _ in range(2))
        self.series: defaultdict[str, array[float]] = defaultdict(lambda: array("f"))
        self.examples = {basis: Examples() for basis in NOTES}
        self.badness = {basis: array("f") for basis in NOTES}
        self.previous: Bytes | None = None
        self.start: int | None = None

    def add(self, case: Case) -> None:
        frame, series = case.frame, self.series
        self.pipeline.prepare(*frame.rgb.shape[:2])
        began = time.perf_counter()
        result = self.pipeline(frame.rgb)
        series["latency_ms"].append(1000 * (time.perf_counter() - began))
        restored, labels = np.asarray(result.restored), result.labels

        self.start = frame.time if self.start is None else self.start
        series["seconds"].append((frame.time - self.start) / 1e9)
        if "flare_score" in self.pipeline.available:
            series["flare_score"].append(result.flare_score)
        series["change"].append(cv2.norm(restored, frame.rgb, cv2.NORM_L1) / restored.size)
        badness = {"change": series["change"][-1]}
        if labels is not None:
            self.follow(labels)
            if case.labels is not None:
                badness = {"labels": -self.accuracy.add(case.labels, labels)}
            if case.clean is not None:
                self.agreement.add(np.asarray(self.pipeline(case.clean, {"labels"}).labels), labels)
        if case.target is not None:
            badness = {"psnr": -self.fidelity.add(frame.rgb, restored, case.target)}
        for basis, value in badness.items():
            self.badness[basis].append(value)
            self.examples[basis].offer(Example(value, frame.name, frame.rgb, restored, labels))

    def follow(self, labels: Bytes) -> None:
        if self.previous is not None and self.previous.shape == labels.shape:
            changed = np.count_nonzero(labels != self.previous)
            self.series["flicker"].append(100 * changed / labels.size)
        self.previous = labels

    def figures(self) -> dict[str, float]:
        series = self.series
        figures = self.fidelity.figures() | self.accuracy.figures()
        if agreement := self.agreement.figures():
            figures["agreement_miou"] = agreement["miou"]
        for name in ("flare_score", "change", "flicker"):
            if name in series:
                figures[name] = float(np.mean(series[name]))
        if "flare_score" in series:
            figures["flared_frames"] = 100 * np.greater(series["flare_score"], FLARED_ABOVE).mean()
        figures["rate_hz"] = float(1000 / np.mean(series["latency_ms"]))
        figures |= percentiles("latency", series["latency_ms"])
        return {name: round(float(value), 3) for name, value in figures.items()}

    def summary(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        scored = self.accuracy if self.accuracy.counts.any() else self.agreement
        timed = [name for name in ("flare_score", "change", "latency_ms") if name in self.series]
        return {
            "name": self.name,
            "sha256": self.manifest.sha256,
            "backend": self.pipeline.backend.name,
            "backend_reason": self.pipeline.backend_reason,
            "figures": self.figures(),
            "iou": {self.manifest.classes[n]: round(iou, 3) for n, iou in scored.iou().items()},
            "palette": dict(zip(self.manifest.classes, self.manifest.palette, strict=True)),
            "timeline": {
                name: thinned(self.series["seconds"], self.series[name]) for name in timed
            },
        }

    def pictures(self) -> list[dict[str, Any]]:
        basis = next(basis for basis in NOTES if self.badness[basis])
        median = float(np.median(self.badness[basis]))
        return self.examples[basis].shown(median, NOTES[basis], self.manifest.palette)
