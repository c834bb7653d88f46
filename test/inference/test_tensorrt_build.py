"""Real engines, from the product's own build code."""

import numpy as np
import onnx
import pytest

from camfrn_ros import BackendError, Pipeline
from camfrn_ros.inference.agreement import disagreement
from camfrn_ros.inference.backend import tensorrt_obstacle
from camfrn_ros.inference.bundle import load_bundle
from camfrn_ros.inference.cpu import CpuBackend
from camfrn_ros.inference.graph import to_fp16
from support.bundles import SHIPPED


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize(("half", "size"), [(True, (1080, 1920)), (False, (641, 479))])
def test_a_shipped_graph_builds(trt, tmp_path, name, half, size):
    from camfrn_ros.inference.trt.build import build_engine

    graph = load_bundle(name).graph
    engine = build_engine(to_fp16(graph) if half else graph, *size, tmp_path / "timings")
    assert len(engine) > graph.ByteSize() / 3


def test_a_graph_that_does_not_parse_names_the_operator(trt, tmp_path, pipeline):
    from camfrn_ros.inference.trt.build import build_engine

    graph = onnx.load_from_string(pipeline.bundle.graph.SerializeToString())
    next(node for node in graph.graph.node if node.op_type == "Relu").op_type = "Unheard"
    with pytest.raises(BackendError, match="cannot parse"):
        build_engine(graph, 360, 480, tmp_path / "timings")


@pytest.mark.gpu
@pytest.mark.skipif(bool(tensorrt_obstacle()), reason=str(tensorrt_obstacle()))
@pytest.mark.parametrize("name", SHIPPED)
def test_on_a_gpu_tensorrt_gives_the_cpus_results(name, tmp_path, monkeypatch, glare):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    gpu = Pipeline.load(name, "tensorrt")
    cpu, outputs = CpuBackend(gpu.bundle), gpu.available
    runs = (lambda rgb, each=each: each.run(rgb, outputs) for each in (gpu.backend, cpu))
    assert disagreement(*runs, 720, 1280) is None
    built, cached = gpu(glare.flared), Pipeline.load(name, "tensorrt")(glare.flared)
    np.testing.assert_array_equal(built.restored, cached.restored)
