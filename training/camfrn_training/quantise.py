"""The INT8 variant of a graph, for CPUs with VNNI."""

import logging
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnxruntime import quantization

from camfrn_ros.arrays import Bytes
from camfrn_ros.inference.bundle import INPUT, Bundle
from camfrn_ros.inference.cpu import CpuBackend

log = logging.getLogger(__name__)
# Against FP32, over the calibration frames.
LEAST_PSNR, LEAST_SAME_LABELS = 40, 0.96


class Frames(quantization.CalibrationDataReader):
    def __init__(self, frames: Sequence[Bytes]) -> None:
        self.feeds = ({INPUT: rgb[None]} for rgb in frames)

    def get_next(self) -> dict[str, Bytes] | None:
        return next(self.feeds, None)


def nodes_of(graph: onnx.GraphProto, layers: str) -> list[str]:
    """The convolutions whose weights' names match, and whatever only joins them."""
    names, tensors = [], set[str]()
    for node in graph.node:
        data = node.input[: 2 if node.op_type == "Add" else 1]
        joins = node.op_type in ("Relu", "Add", "Resize") and tensors.issuperset(data)
        if joins or (node.op_type == "Conv" and re.match(layers, node.input[1])):
            names.append(node.name)
            tensors.update(node.output)
    return names


def quantised(graph: Path, layers: str, frames: Sequence[Bytes]) -> onnx.ModelProto:
    """Q/DQ pairs, with each tensor's range the mean of its ranges on `frames`."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, graph.name)
        # It warns, on the root logger, of a pre-processing that the exporter has done.
        logging.disable(logging.WARNING)
        try:
            quantization.quantize_static(
                graph,
                result,
                Frames(frames),
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
                nodes_to_quantize=nodes_of(onnx.load(graph).graph, layers),
                extra_options={"CalibMovingAverage": True},
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(result)


def emulated(bundle: Bundle, graph: onnx.ModelProto) -> CpuBackend:
    """Runs an INT8 graph on any CPU, with sums that cannot overflow, as VNNI's cannot."""
    backend = CpuBackend(replace(bundle, graph=graph))
    backend.options.add_session_config_entry("session.x64quantprecision", "1")
    return backend


def is_faithful(bundle: Bundle, graph: onnx.ModelProto, frames: Sequence[Bytes]) -> bool:
    """Whether an INT8 graph gives the results of a bundle's FP32 graph."""
    backends = CpuBackend(bundle), emulated(bundle, graph)
    exact, rough = ([each.run(rgb, bundle.outputs) for rgb in frames] for each in backends)

    def both(output: str) -> tuple[Bytes, Bytes]:
        return np.vstack([each[output] for each in exact]), np.vstack(
            [each[output] for each in rough]
        )

    decibels, same = cv2.PSNR(*both("restored")), np.equal(*both("labels")).mean()
    log.info("INT8 against FP32: %.1f dB, and %.1f%% of labels the same", decibels, 100 * same)
    return decibels >= LEAST_PSNR and float(same) >= LEAST_SAME_LABELS
