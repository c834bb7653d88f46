"""The CPU backend, on ONNX Runtime."""

from functools import cache
from pathlib import Path
from typing import Any

import cv2
import onnx
import onnxruntime as ort
from numpy.typing import NDArray

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import BackendError
from camfrn_ros.inference.bundle import INPUT, Bundle
from camfrn_ros.inference.graph import keep_outputs

# The network's layers are too small to feed more.
MOST_THREADS = 8
# It moves the two transposes of the whole frame about, and so makes four of them.
HARMFUL = {"TransposeOptimizer", "TransposeOptimizer_CPUExecutionProvider"}


@cache
def register_shared_arena() -> None:
    """One pool of memory for all sessions, or each set of outputs would keep its own frames."""
    memory = ort.OrtMemoryInfo(
        "Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT
    )
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({"arena_extend_strategy": 1}))


def has_vnni() -> bool:
    """Without it, x86's sums of 8-bit products overflow, and INT8 gives wrong results."""
    return not {"avx512_vnni", "avx_vnni"}.isdisjoint(Path("/proc/cpuinfo").read_text().split())


def session_options(threads: int = 0) -> ort.SessionOptions:
    register_shared_arena()
    options = ort.SessionOptions()
    # OpenCV's count, unlike ONNX Runtime's, respects a container's share of the machine.
    options.intra_op_num_threads = threads or min(cv2.getNumberOfCPUs(), MOST_THREADS)
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Threads spin between layers, but leave the cores to ROS between frames.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def open_session(graph: onnx.ModelProto, options: ort.SessionOptions) -> ort.InferenceSession:
    return ort.InferenceSession(
        graph.SerializeToString(), options, ["CPUExecutionProvider"], disabled_optimizers=HARMFUL
    )


class CpuBackend:
    """`int8` takes the bundle's INT8 graph, if it has one and this CPU is fit for it."""

    def __init__(self, bundle: Bundle, threads: int = 0, *, int8: bool = False) -> None:
        self.bundle, self.name = bundle, "cpu" if int8 else "cpu-fp32"
        self.graph = (bundle.int8_graph if int8 and has_vnni() else None) or bundle.graph
        self.sessions: dict[frozenset[str], ort.InferenceSession] = {}
        self.options = session_options(threads)

    def prepare(self, height: int, width: int, outputs: frozenset[str]) -> None:
        if outputs not in self.sessions:
            graph = keep_outputs(self.graph, outputs)
            try:
                self.sessions[outputs] = open_session(graph, self.options)
            except Exception as error:  # ONNX Runtime's errors have no narrower base.
                raise BackendError(
                    f"ONNX Runtime cannot load {self.bundle.folder}: {error}"
                ) from error

    def run(self, rgb: Bytes, outputs: frozenset[str]) -> dict[str, NDArray[Any]]:
        self.prepare(rgb.shape[0], rgb.shape[1], outputs)
        names = list(outputs)
        try:
            values = self.sessions[outputs].run(names, {INPUT: rgb[None]})
        except Exception as error:
            raise BackendError(f"ONNX Runtime failed: {error}") from error
        return {name: value[0] for name, value in zip(names, values, strict=True)}
