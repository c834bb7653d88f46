import sys
from importlib.util import find_spec

import pytest


@pytest.fixture
def trt(monkeypatch):
    """The real TensorRT where it is installed. Otherwise TensorRT-RTX, which needs no GPU."""
    if "tensorrt" not in sys.modules and find_spec("tensorrt") is None:
        pytest.importorskip("tensorrt_rtx_libs")
        monkeypatch.setitem(sys.modules, "tensorrt", pytest.importorskip("tensorrt_rtx_bindings"))
    return pytest.importorskip("tensorrt")
