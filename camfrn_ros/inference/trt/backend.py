"""Finds, or builds, checks and caches, the engine for each frame size."""

import hashlib
import logging
import os
import platform
from pathlib import Path

import tensorrt as trt

from camfrn_ros.arrays import Bytes
from camfrn_ros.atomic import replacing
from camfrn_ros.errors import BackendError
from camfrn_ros.inference.agreement import disagreement
from camfrn_ros.inference.backend import Outputs
from camfrn_ros.inference.bundle import Bundle
from camfrn_ros.inference.cpu import CpuBackend
from camfrn_ros.inference.graph import to_fp16
from camfrn_ros.inference.trt import cuda
from camfrn_ros.inference.trt.build import build_engine
from camfrn_ros.inference.trt.runner import Runner, UnreadableEngineError

log = logging.getLogger(__name__)
# Raise it when a change to `to_fp16` or `build_engine` outdates cached engines.
BUILD_VERSION = 1
# Sizes whose engines stay on the GPU.
RESIDENT_SIZES = 3


def cache_folder() -> Path:
    """One folder for each kind of machine, since a home folder may be shared or copied."""
    machine = f"{BUILD_VERSION} {trt.__version__} {platform.machine()} {cuda.describe_gpu()}"
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return root / "camfrn_ros" / hashlib.sha256(machine.encode()).hexdigest()[:16]


class TensorRtBackend:
    name = "tensorrt"

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.folder = cache_folder()
        # The least recently used comes first.
        self.runners: dict[tuple[int, int], Runner] = {}

    def prepare(self, height: int, width: int, outputs: frozenset[str]) -> None:
        self.runner(height, width).prepare(outputs)

    def run(self, rgb: Bytes, outputs: frozenset[str]) -> Outputs:
        return self.runner(rgb.shape[0], rgb.shape[1]).run(rgb, outputs)

    def runner(self, height: int, width: int) -> Runner:
        size = height, width
        self.runners[size] = self.runners.pop(size) if size in self.runners else self.load(*size)
        if len(self.runners) > RESIDENT_SIZES:
            del self.runners[next(iter(self.runners))]
        return self.runners[size]

    def load(self, height: int, width: int) -> Runner:
        path = self.folder / f"{self.bundle.manifest.sha256[:16]}-{width}x{height}.engine"
        try:
            if path.exists():
                try:
                    return Runner(path.read_bytes(), height, width)
                except UnreadableEngineError as error:
                    log.warning("rebuilding %s, because %s", path, error)
            # Fail now, not after the build, if the cache cannot be made.
            self.folder.mkdir(parents=True, exist_ok=True)
            return self.build(height, width, path)
        except OSError as error:
            raise BackendError(
                f"the engine cache is unusable; set XDG_CACHE_HOME: {error}"
            ) from error

    def build(self, height: int, width: int, path: Path) -> Runner:
        """Build in FP16, or in FP32 if FP16's results are not the CPU's."""
        for precision, graph in (("FP16", to_fp16(self.bundle.graph)), ("FP32", self.bundle.graph)):
            log.info(
                "building an %s engine for %dx%d, which may take minutes", precision, width, height
            )
            engine = build_engine(graph, height, width, self.folder / "timings")
            runner = Runner(engine, height, width)
            if not (fault := self.check(runner, height, width)):
                with replacing(path) as scratch:
                    scratch.write_bytes(engine)
                log.info("the engine agrees with the CPU, and is cached as %s", path)
                return runner
            log.warning("the %s engine disagrees with the CPU: %s", precision, fault)
        raise BackendError(f"even the FP32 engine disagrees with the CPU: {fault}")

    def check(self, runner: Runner, height: int, width: int) -> str | None:
        cpu, outputs = CpuBackend(self.bundle), self.bundle.outputs
        return disagreement(
            lambda rgb: runner.run(rgb, outputs), lambda rgb: cpu.run(rgb, outputs), height, width
        )
