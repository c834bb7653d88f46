"""Flare and haze removal with semantic segmentation, for a vehicle's camera."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from camfrn_ros.errors import BackendError, BundleError, CamfrnError, FrameError

if TYPE_CHECKING:
    from camfrn_ros.inference.pipeline import Pipeline, Result

__all__ = ["BackendError", "BundleError", "CamfrnError", "FrameError", "Pipeline", "Result"]

# ONNX Runtime uploads telemetry unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `camfrn --help` does not wait for NumPy and OpenCV.
    if name in ("Pipeline", "Result"):
        return getattr(import_module("camfrn_ros.inference.pipeline"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
