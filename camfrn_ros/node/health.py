"""Counts what becomes of each frame, and judges whether the node is well."""

import threading
import time
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.node.settings import Settings

Loss = Literal["superseded", "late", "bad", "failed"]
COUNTERS = ("received", "published", "superseded", "late", "bad", "failed")
WINDOW = 3.0  # seconds that rates and warnings look back
SATURATED_LEVEL, BLINDED_SHARE = 250, 0.6
TOLERATED_LOSS = 0.1
WHY_MISSING = (
    "going by their stamps: the camera skips them, "
    "or its publisher needs reliable QoS or a larger shared-memory segment"
)


class Level(IntEnum):
    """As in DiagnosticStatus."""

    OK = 0
    WARN = 1
    ERROR = 2


class Published(NamedTuple):
    at: float
    latency: float
    flare_score: float


class Health:
    """Safe to use from any thread. Times are monotonic, so simulated time does not matter."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.lock = threading.Lock()
        self.counts: Counter[str] = Counter()
        self.arrivals: deque[tuple[float, int]] = deque(maxlen=512)
        self.results: deque[Published] = deque(maxlen=512)
        self.losses: dict[Loss, tuple[float, str]] = {}
        self.started = self.last_arrival = self.last_change = self.last_seen = clock()
        self.fingerprint, self.saturated = 0, 0.0

    def start(self) -> None:
        """Silence counts from now."""
        self.started = self.last_arrival = self.last_change = self.last_seen = self.clock()

    def received(self, stamp: int) -> None:
        with self.lock:
            self.counts["received"] += 1
            self.last_arrival = self.clock()
            self.arrivals.append((self.last_arrival, stamp))

    def saw(self, rgb: Bytes) -> None:
        """Sample a frame, to tell a frozen or a saturated camera."""
        sample = np.ascontiguousarray(rgb[:: rgb.shape[0] // 48 + 1, :: rgb.shape[1] // 48 + 1])
        fingerprint = zlib.crc32(sample.data)
        self.saturated = np.count_nonzero(sample >= SATURATED_LEVEL) / sample.size
        self.last_seen = self.clock()
        if fingerprint != self.fingerprint:
            self.fingerprint, self.last_change = fingerprint, self.last_seen

    def lost(self, loss: Loss, cause: str = "") -> None:
        with self.lock:
            self.counts[loss] += 1
            self.losses[loss] = self.clock(), cause

    def published(self, latency: float, flare_score: float) -> None:
        with self.lock:
            self.counts["published"] += 1
            self.results.append(Published(self.clock(), latency, flare_score))

    def recent(self) -> tuple[list[int], list[Published], dict[Loss, str]]:
        """The window's stamps, results, and the last cause of each kind of loss."""
        since = max(self.clock() - WINDOW, self.started)
        with self.lock:
            return (
                [stamp for at, stamp in self.arrivals if at >= since],
                [result for result in self.results if result.at >= since],
                {loss: cause for loss, (at, cause) in self.losses.items() if at >= since},
            )

    def figures(self) -> dict[str, str]:
        stamps, results, _ = self.recent()
        span = min(max(self.clock() - self.started, 0.1), WINDOW)
        figures = {f"frames_{name}": str(self.counts[name]) for name in COUNTERS}
        figures |= {
            "input_hz": f"{len(stamps) / span:.1f}",
            "output_hz": f"{len(results) / span:.1f}",
        }
        if results:
            _, latencies, scores = np.array(results).T
            for percent in (50, 95):
                figures[f"latency_p{percent}_ms"] = (
                    f"{1000 * np.percentile(latencies, percent):.1f}"
                )
            figures["flare_score"] = f"{scores.mean():.2f}"
        return figures

    def faults(
        self, settings: Settings, why_silent: Callable[[], str]
    ) -> Iterator[tuple[Level, str]]:
        stamps, results, losses = self.recent()
        if (silence := self.clock() - self.last_arrival) > settings.silence_timeout:
            yield Level.ERROR, f"no frames for {silence:.0f} s: {why_silent()}"
            return
        if self.last_seen - self.last_change > settings.silence_timeout:
            yield Level.ERROR, "the camera is frozen: its frames do not change"
        # Losing some frames is a warning; losing all of them is an error.
        level = Level.WARN if results else Level.ERROR
        if "failed" in losses:
            yield Level.ERROR, f"inference failed: {losses['failed']}"
        if "bad" in losses:
            yield level, f"bad frames: {losses['bad']}"
        if "late" in losses:
            yield level, f"late results are dropped: {losses['late']}"
        if "superseded" in losses and len(results) + 1 < (1 - TOLERATED_LOSS) * len(stamps):
            yield (
                Level.WARN,
                f"overloaded: {len(results)} results for the last {len(stamps)} frames",
            )
        if (missing := missing_share(stamps)) > TOLERATED_LOSS:
            yield Level.WARN, f"{missing:.0%} of frames never arrive, {WHY_MISSING}"
        if results and self.saturated > BLINDED_SHARE:
            yield (
                Level.WARN,
                f"the camera is blinded: {self.saturated:.0%} of the frame is saturated",
            )
        elif (
            results and np.mean([result.flare_score for result in results]) > settings.blinded_score
        ):
            yield Level.WARN, "the camera is blinded by flare"


def missing_share(stamps: list[int]) -> float:
    """The share of a steady camera's frames that the gaps between stamps imply."""
    gaps = np.diff(stamps)
    # A jump back, or further than the window, is a new recording and no loss.
    gaps = gaps[(gaps > 0) & (gaps < WINDOW * 1e9)]
    if len(gaps) < 8:
        return 0.0
    periods = np.maximum(np.floor(gaps / np.percentile(gaps, 25) + 0.25), 1)
    return float(1 - len(gaps) / periods.sum())
