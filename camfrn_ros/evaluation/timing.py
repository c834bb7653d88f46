"""Times several ways of processing a frame, in turns, so that they share the machine's moods."""

import os
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime as ort

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import BackendError
from camfrn_ros.evaluation.machine import peak_memory
from camfrn_ros.evaluation.series import percentiles
from camfrn_ros.inference.backend import open_backend
from camfrn_ros.inference.bundle import INPUT
from camfrn_ros.inference.cpu import CpuBackend, open_session, session_options
from camfrn_ros.inference.graph import stages
from camfrn_ros.inference.pipeline import DEFAULT_OUTPUTS, Pipeline

Call = Callable[[], object]
TURNS = 5


def time_in_turns(calls: Mapping[str, Call], seconds: float) -> dict[str, dict[str, float]]:
    """Give each call about `seconds` in all, and at least one run in each turn."""
    samples: dict[str, list[float]] = {name: [] for name in calls}
    for call in calls.values():
        call()
    for _ in range(TURNS):
        for name, call in calls.items():
            now = time.perf_counter()
            end = now + seconds / TURNS
            while now < end:
                call()
                began, now = now, time.perf_counter()
                samples[name].append(1000 * (now - began))
    return {
        name: percentiles("latency", times) | {"rate_hz": round(1000 / float(np.mean(times)), 2)}
        for name, times in samples.items()
    }


def pipeline_calls(pipeline: Pipeline, rgb: Bytes) -> dict[str, Call]:
    """A whole call, then shorter ones. Each starts from the camera's bytes."""
    calls: dict[str, Call] = {"Pipeline": partial(pipeline, rgb)}
    for output in sorted(pipeline.available & DEFAULT_OUTPUTS):
        calls[f"Pipeline, {output} alone"] = partial(pipeline, rgb, {output})
    if isinstance(backend := pipeline.backend, CpuBackend):
        if backend.graph is pipeline.bundle.int8_graph:
            exact = Pipeline(pipeline.bundle, *open_backend(pipeline.bundle, "cpu-fp32", 0))
            calls["Pipeline, in FP32"] = partial(exact, rgb)
        for end, graph in stages(backend.graph).items():
            session = open_session(graph, session_options())
            call = partial(session.run, None, {INPUT: rgb[None]})
            calls[f"Pipeline, to its {end} convolution"] = call
    return calls


def memory_after_calls(model: str, backend: str, rgb: Bytes) -> int:
    pipeline = Pipeline.load(model, backend)
    for _ in range(TURNS):
        pipeline(rgb)
    return peak_memory(os.getpid())


def memory_alone(model: str, backend: str, rgb: Bytes) -> int:
    """The peak megabytes of a process that holds nothing but a `Pipeline`."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(memory_after_calls, model, backend, rgb).result()


def onnx_call(graph: Path | bytes, rgb: Bytes) -> Call:
    """A peer with one float NCHW input, on the CPU. Making that input is not timed."""
    try:
        session = ort.InferenceSession(graph, session_options(), ["CPUExecutionProvider"])
        (tensor,) = session.get_inputs()
        sides = zip(tensor.shape[2:], rgb.shape[:2], strict=True)
        height, width = (side if isinstance(side, int) else given for side, given in sides)
        planes = cv2.resize(rgb, (width, height)).transpose(2, 0, 1)[None] / np.float32(255)
        feed: dict[str, Any] = {tensor.name: np.ascontiguousarray(planes)}
        session.run(None, feed)
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        name = graph if isinstance(graph, Path) else "a peer"
        raise BackendError(f"cannot run {name} on one float NCHW image: {error}") from error
    return lambda: session.run(None, feed)
