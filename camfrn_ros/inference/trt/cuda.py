"""The few CUDA runtime calls that the runner needs, each with its status checked."""

import ctypes
import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from cuda.bindings import runtime as cudart

from camfrn_ros.errors import BackendError


def call(function: Callable[..., tuple[Any, ...]], *arguments: Any) -> Any:
    """Call a runtime function, and return its result if it has one."""
    status, *results = function(*arguments)
    if status != cudart.cudaError_t.cudaSuccess:
        raise BackendError(f"{function.__name__} failed: {status.name}")
    return results[0] if results else None


def missing_gpu() -> str | None:
    """Why CUDA has no device to offer, if it has none."""
    try:
        return None if call(cudart.cudaGetDeviceCount) else "CUDA sees no GPU"
    except (BackendError, RuntimeError) as error:
        return f"CUDA sees no GPU ({error})"


def describe_gpu() -> str:
    """What an engine is tied to."""
    device = call(cudart.cudaGetDeviceProperties, call(cudart.cudaGetDevice))
    name = device.name.split(b"\0")[0].decode()
    return f"{name} sm{device.major}{device.minor} x{device.multiProcessorCount}"


class Buffer:
    """A tensor on the device, and its twin in pinned host memory. CUDA aligns both to 256 bytes."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self.size = math.prod(shape) * np.dtype(dtype).itemsize
        self.device = int(call(cudart.cudaMalloc, self.size))
        weakref.finalize(self, cudart.cudaFree, self.device)
        self.host = int(call(cudart.cudaMallocHost, self.size))
        weakref.finalize(self, cudart.cudaFreeHost, self.host)
        memory = (ctypes.c_uint8 * self.size).from_address(self.host)
        self.array = np.frombuffer(memory, dtype).reshape(shape)


class Stream:
    """A stream that neither waits for the default stream nor holds it up."""

    def __init__(self) -> None:
        self.handle = call(cudart.cudaStreamCreateWithFlags, cudart.cudaStreamNonBlocking)
        weakref.finalize(self, cudart.cudaStreamDestroy, self.handle)

    def upload(self, buffer: Buffer) -> None:
        kind = cudart.cudaMemcpyKind.cudaMemcpyHostToDevice
        call(cudart.cudaMemcpyAsync, buffer.device, buffer.host, buffer.size, kind, self.handle)

    def download(self, buffer: Buffer) -> None:
        kind = cudart.cudaMemcpyKind.cudaMemcpyDeviceToHost
        call(cudart.cudaMemcpyAsync, buffer.host, buffer.device, buffer.size, kind, self.handle)

    def synchronise(self) -> None:
        call(cudart.cudaStreamSynchronize, self.handle)

    def capture(self, enqueue: Callable[[], None]) -> Any:
        """Record what `enqueue` puts on the stream, as a graph for `launch`."""
        mode = cudart.cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal
        call(cudart.cudaStreamBeginCapture, self.handle, mode)
        try:
            enqueue()
        except BackendError:
            # The stream is of no use until its capture ends, however that goes.
            status, graph = cudart.cudaStreamEndCapture(self.handle)
            if status == cudart.cudaError_t.cudaSuccess:
                cudart.cudaGraphDestroy(graph)
            raise
        graph = call(cudart.cudaStreamEndCapture, self.handle)
        try:
            executable = call(cudart.cudaGraphInstantiate, graph, 0)
        finally:
            cudart.cudaGraphDestroy(graph)
        weakref.finalize(self, cudart.cudaGraphExecDestroy, executable)
        return executable

    def launch(self, executable: Any) -> None:
        call(cudart.cudaGraphLaunch, executable, self.handle)


def clear_error() -> None:
    """Forget a failure that has been dealt with, so that a later call is not blamed for it."""
    cudart.cudaGetLastError()
