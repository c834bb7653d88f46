"""The one way from a frame to a result, for the node, the commands and users' programs."""

import logging
import threading
from collections.abc import Collection
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import BackendError, FrameError
from camfrn_ros.imaging.limits import check_size
from camfrn_ros.inference.backend import Backend, open_backend
from camfrn_ros.inference.bundle import Bundle, load_bundle
from camfrn_ros.resources import DEFAULT_MODEL

log = logging.getLogger(__name__)
DEFAULT_OUTPUTS = frozenset({"restored", "labels"})


@dataclass(frozen=True)
class Result:
    """Maps have the frame's size. One that was not asked for, or that the model lacks, is None."""

    flare_score: float  # the probability that the frame has flare; 0 if the model only dehazes
    restored: Bytes | None = None  # HxWx3
    labels: Bytes | None = None  # HxW class ids
    confidence: Bytes | None = None  # HxW, 255 for certain; low where the sensor is saturated
    flare_map: Bytes | None = None  # HxW, 255 where all of a pixel's light is flare


OUTPUTS = frozenset(field.name for field in fields(Result))


class Pipeline:
    """Restores and segments frames. Threads may share one, and take turns."""

    def __init__(self, bundle: Bundle, backend: Backend, backend_reason: str) -> None:
        self.bundle, self.backend, self.backend_reason = bundle, backend, backend_reason
        self.available = bundle.outputs
        self.lock = threading.Lock()

    @classmethod
    def load(
        cls, model: str | Path = DEFAULT_MODEL, backend: str = "auto", *, threads: int = 0
    ) -> "Pipeline":
        """`model` is a shipped name or a bundle's folder. `threads` limits the CPU backend."""
        bundle = load_bundle(model)
        pipeline = cls(bundle, *open_backend(bundle, backend, threads))
        log.info("%s", pipeline)
        return pipeline

    def __str__(self) -> str:
        model, backend = self.bundle.manifest.name, self.backend.name
        return f"{model} on the {backend} backend, because {self.backend_reason}"

    def prepare(self, height: int, width: int, outputs: Collection[str] = DEFAULT_OUTPUTS) -> None:
        """Get ready for frames of a size. With TensorRT, a new size builds an engine."""
        wanted = self.check(height, width, outputs)
        with self.lock:
            self.backend.prepare(height, width, wanted)

    def __call__(self, rgb: Bytes, outputs: Collection[str] = DEFAULT_OUTPUTS) -> Result:
        """Process a uint8 HxWx3 RGB frame. `flare_score` comes whatever `outputs` names."""
        if not isinstance(rgb, np.ndarray):
            raise FrameError(f"a frame must be a NumPy array, not {type(rgb).__name__}")
        if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,):
            raise FrameError(f"a frame must be uint8 HxWx3, not {rgb.dtype} {rgb.shape}")
        wanted = self.check(rgb.shape[0], rgb.shape[1], outputs)
        with self.lock:
            maps = self.backend.run(np.ascontiguousarray(rgb), wanted)
        score = float(maps.pop("flare_score", 0))
        if not 0 <= score <= 1:
            raise BackendError(
                f"the network gave a flare score of {score}, so its maps are unsound"
            )
        return Result(score, **maps)

    def check(self, height: int, width: int, outputs: Collection[str]) -> frozenset[str]:
        """Return the outputs to compute."""
        manifest = self.bundle.manifest
        check_size(height, width, manifest.max_side, manifest.max_pixels)
        if not OUTPUTS.issuperset(outputs):
            raise ValueError(f"outputs must be a set out of {sorted(OUTPUTS)}, not {outputs!r}")
        return self.available & {*outputs, "flare_score"} or frozenset({"restored"})
