"""What a backend does, and which one runs."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Protocol, get_args

from numpy.typing import NDArray

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import BackendError
from camfrn_ros.inference.bundle import Bundle
from camfrn_ros.inference.cpu import CpuBackend

BackendName = Literal["auto", "tensorrt", "cpu", "cpu-fp32"]
BACKENDS = get_args(BackendName)
Outputs = dict[str, NDArray[Any]]


class Backend(Protocol):
    name: str

    def prepare(self, height: int, width: int, outputs: frozenset[str]) -> None:
        """Do whatever is slow about the first such frame. It is quick when repeated."""

    def run(self, rgb: Bytes, outputs: frozenset[str]) -> Outputs:
        """Return arrays, without a batch axis, that no later call changes."""


def has_nvidia_gpu() -> bool:
    """Whether the machine has a GPU, even one that no installed library can use."""
    return any(Path("/dev").glob("nvidia[0-9]*")) or Path("/etc/nv_tegra_release").exists()


def tensorrt_obstacle() -> str | None:
    """Why TensorRT cannot be chosen, if it cannot."""
    if find_spec("tensorrt") is None:
        return "TensorRT is not installed"
    if find_spec("cuda") is None or find_spec("cuda.bindings") is None:
        return "cuda-bindings is not installed"
    from camfrn_ros.inference.trt.cuda import missing_gpu

    return missing_gpu()


def open_backend(bundle: Bundle, name: str, threads: int) -> tuple[Backend, str]:
    """Return the backend, and the reason that it was chosen."""
    if name not in BACKENDS:
        raise BackendError(f"unknown backend {name!r}; the backends are {', '.join(BACKENDS)}")
    if name.startswith("cpu"):
        return CpuBackend(bundle, threads, int8=name == "cpu"), "it was asked for"
    if obstacle := tensorrt_obstacle():
        if name == "auto":
            return CpuBackend(bundle, threads, int8=True), obstacle
        raise BackendError(f"the tensorrt backend cannot start: {obstacle}")
    try:
        from camfrn_ros.inference.trt.backend import TensorRtBackend
    except (ImportError, OSError) as error:
        raise BackendError(f"TensorRT is installed but does not load: {error}") from error
    reason = "TensorRT and a GPU are present" if name == "auto" else "it was asked for"
    return TensorRtBackend(bundle), reason
