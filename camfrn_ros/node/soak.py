"""A long run of the real node, under everything that a camera can do to it."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import cv2
import numpy as np
from sensor_msgs.msg import Image

from camfrn_ros.errors import CamfrnError
from camfrn_ros.evaluation.machine import peak_memory
from camfrn_ros.inference.pipeline import Pipeline
from camfrn_ros.node.private import private_node
from camfrn_ros.node.roundtrip import Roundtrip, main_topics
from camfrn_ros.recordings.recording import Frame
from camfrn_ros.synthesis.drive import Drive

SIZES = ((480, 360), (1280, 720), (641, 479), (1920, 1080))
ROUNDS = 5  # through the sizes
OVERLOAD = 3
BAD_EVERY = 50
MOST_GROWTH, MOST_LATENCY = 1.1, 1000  # a factor on memory; milliseconds


class Phase(NamedTuple):
    """One life of the camera."""

    size: str
    reliable: bool
    sent: int
    sent_hz: float
    returned: int
    p50_ms: float
    worst_ms: float
    memory_mb: float


def capacity(pipeline: Pipeline, frames: Sequence[Frame]) -> float:
    """The frames a second that the model manages with the machine to itself."""
    pipeline(frames[0].rgb)
    began = time.perf_counter()
    for frame in frames:
        pipeline(frame.rgb)
    return len(frames) / (time.perf_counter() - began)


def with_bad_frames(trip: Roundtrip, frames: Sequence[Frame], count: int) -> Iterator[Frame]:
    for number, frame in enumerate(islice(cycle(frames), count)):
        if number % BAD_EVERY == 1:
            trip.camera.publisher.publish(Image(height=9, width=9, encoding="rgb8", step=27))
        yield frame


def soak(model: str, backend: str, count: int) -> Iterator[Phase]:
    pipeline, drive = Pipeline.load(model, backend), Drive()
    scenes = [drive.frame(second).flared for second in range(6)]
    clips = {size: [Frame("", 0, cv2.resize(rgb, size)) for rgb in scenes] for size in SIZES}
    rates = {size: OVERLOAD * capacity(pipeline, frames) for size, frames in clips.items()}
    each = max(-(-count // (ROUNDS * len(SIZES))), 2)
    parameters = {"model": model, "backend": backend}
    with private_node(parameters, main_topics(pipeline.available)) as (trip, process):
        for number, size in enumerate(SIZES * ROUNDS):
            reliable = number % 3 != 2
            trip.camera.restart(reliable=reliable)
            trip.wait_for(process)
            trip.stream(with_bad_frames(trip, clips[size], each), rates[size])
            if process.poll() is not None:
                raise CamfrnError(f"the node exited with status {process.returncode}")
            latencies = list(trip.returned().values())
            yield Phase(
                "{}x{}".format(*size),
                reliable,
                each,
                (each - 1) * 1e9 / (trip.stamps[-1] - trip.stamps[0]),
                len(latencies),
                float(np.median(latencies or 0)),
                max(latencies, default=0.0),
                peak_memory(process.pid),
            )


def faults(phases: Sequence[Phase]) -> Iterator[str]:
    """Memory settles over the first two rounds, as each size is met and its buffers are made."""
    settled = max(phase.memory_mb for phase in phases[: 2 * len(SIZES)])
    if (peak := max(phase.memory_mb for phase in phases)) > settled * MOST_GROWTH:
        yield f"memory grew from {settled:.0f} to {peak:.0f} MB"
    for number, phase in enumerate(phases, 1):
        if not phase.returned:
            yield f"nothing came back in phase {number}"
        elif phase.worst_ms > MOST_LATENCY:
            yield f"a result of phase {number} took {phase.worst_ms:.0f} ms"
