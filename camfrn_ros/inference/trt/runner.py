"""Runs one engine: one upload, one CUDA graph, and downloads of what is asked for."""

import logging
from typing import Any

import numpy as np
import tensorrt as trt

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import BackendError
from camfrn_ros.inference.backend import Outputs
from camfrn_ros.inference.bundle import INPUT
from camfrn_ros.inference.trt import cuda
from camfrn_ros.inference.trt.build import LOGGER

log = logging.getLogger(__name__)
DTYPES = {trt.DataType.UINT8: np.uint8, trt.DataType.FLOAT: np.float32}


class UnreadableEngineError(BackendError):
    """The engine is cut short, or was built for another GPU or TensorRT."""


class Runner:
    """Allocates once. It is for one frame size, and for one thread at a time."""

    def __init__(self, serialised: bytes, height: int, width: int) -> None:
        self.runtime = trt.Runtime(LOGGER)
        self.engine = self.runtime.deserialize_cuda_engine(serialised)
        if self.engine is None:
            raise UnreadableEngineError("TensorRT cannot read the engine")
        self.context = self.engine.create_execution_context()
        if self.context is None:
            raise BackendError("TensorRT cannot create a context; is the GPU's memory full?")
        if not self.context.set_input_shape(INPUT, trt.Dims([1, height, width, 3])):
            raise UnreadableEngineError(f"the engine is not for {width}x{height} frames")
        names = map(self.engine.get_tensor_name, range(self.engine.num_io_tensors))
        self.buffers = {name: self.bind(name) for name in names}
        self.stream = cuda.Stream()
        # By set of outputs. None where capture failed.
        self.graphs: dict[frozenset[str], Any] = {}

    def bind(self, name: str) -> cuda.Buffer:
        dims = self.context.get_tensor_shape(name)
        shape = tuple(dims[axis] for axis in range(len(dims)))
        buffer = cuda.Buffer(shape, DTYPES[self.engine.get_tensor_dtype(name)])
        if not self.context.set_tensor_address(name, buffer.device):
            raise BackendError(f"TensorRT refused the buffer for {name}")
        return buffer

    def enqueue(self, outputs: frozenset[str]) -> None:
        self.stream.upload(self.buffers[INPUT])
        if not self.context.execute_async_v3(int(self.stream.handle)):
            raise BackendError("TensorRT failed to enqueue the frame; see its log")
        for name in outputs:
            self.stream.download(self.buffers[name])

    def prepare(self, outputs: frozenset[str]) -> None:
        if outputs in self.graphs:
            return
        # TensorRT defers work to its first enqueue, and that work cannot be captured.
        self.enqueue(outputs)
        self.stream.synchronise()
        try:
            self.graphs[outputs] = self.stream.capture(lambda: self.enqueue(outputs))
        except BackendError as error:
            log.warning("running without a CUDA graph, because %s", error)
            cuda.clear_error()
            self.graphs[outputs] = None

    def run(self, rgb: Bytes, outputs: frozenset[str]) -> Outputs:
        self.prepare(outputs)
        self.buffers[INPUT].array[0] = rgb
        if (graph := self.graphs[outputs]) is None:
            self.enqueue(outputs)
        else:
            self.stream.launch(graph)
        self.stream.synchronise()
        return {name: self.buffers[name].array[0].copy() for name in outputs}
