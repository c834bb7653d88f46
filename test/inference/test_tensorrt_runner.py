"""The TensorRT backend's logic, on a FAKE GPU: see support/fake_gpu.py."""

import gc
from types import SimpleNamespace

import numpy as np
import pytest

from camfrn_ros import BackendError, Pipeline

pytest.importorskip("cuda.bindings")
from support.fake_gpu import STATUS, FakeCuda, FakeEngine


@pytest.fixture
def gpu(trt, monkeypatch, tmp_path):
    from camfrn_ros.inference.trt import backend, cuda

    fake = FakeCuda()
    fake.builds, fake.is_wrong = [], lambda engine: False

    def build(graph, height, width, timings):
        fake.builds.append((height, width))
        return graph.SerializeToString() + b"end"

    def deserialise(engine):
        return FakeEngine(fake, trt, engine[:-3]) if engine.endswith(b"end") else None

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(cuda, "cudart", fake)
    monkeypatch.setattr(backend, "build_engine", build)
    monkeypatch.setattr(
        trt, "Runtime", lambda _: SimpleNamespace(deserialize_cuda_engine=deserialise)
    )
    return fake


@pytest.fixture
def pipeline():
    return Pipeline.load(backend="cpu-fp32")


@pytest.fixture
def frame(glare):
    return glare.flared[::4, ::4]


def engine_of(pipeline):
    (runner,) = pipeline.backend.runners.values()
    return runner.engine


def test_auto_takes_an_fp16_engine_whose_results_last(gpu, pipeline, frame):
    fast = Pipeline.load()
    assert "tensorrt backend, because TensorRT and a GPU are present" in str(fast)
    result = fast(frame)
    fast(255 - frame)
    assert engine_of(fast).is_fp16
    assert np.abs(result.restored.astype(int) - pipeline(frame).restored).mean() < 1


def test_a_frame_is_one_launch_that_downloads_only_what_is_asked_for(gpu, frame):
    fast = Pipeline.load()
    fast.prepare(90, 120, {"labels"})
    gpu.launches = gpu.downloaded = 0
    fast(frame, {"labels"})
    assert (gpu.launches, gpu.downloaded) == (1, 90 * 120 + 4)


def test_an_engine_is_built_once_and_again_if_its_file_is_cut_short(gpu, frame, tmp_path):
    Pipeline.load()(frame)
    Pipeline.load()(frame)
    assert gpu.builds == [(90, 120)]
    (path,) = tmp_path.rglob("*.engine")
    path.write_bytes(path.read_bytes()[:1000])
    Pipeline.load()(frame)
    assert gpu.builds == [(90, 120)] * 2


def test_fp32_is_built_when_fp16_disagrees(gpu, pipeline, frame):
    gpu.is_wrong = lambda engine: engine.is_fp16
    fast = Pipeline.load()
    assert np.abs(fast(frame).restored.astype(int) - pipeline(frame).restored).max() <= 1
    assert not engine_of(fast).is_fp16


def test_an_engine_that_is_wrong_is_an_error_and_is_not_cached(gpu, frame, tmp_path):
    gpu.is_wrong = lambda engine: True
    with pytest.raises(BackendError, match="even the FP32 engine disagrees"):
        Pipeline.load()(frame)
    assert not list(tmp_path.rglob("*.engine"))


def test_plain_enqueue_serves_when_capture_fails(gpu, pipeline, frame):
    gpu.can_capture = False
    assert np.mean(Pipeline.load()(frame).labels == pipeline(frame).labels) > 0.97
    assert gpu.launches == 0


def test_a_cuda_error_is_raised_and_the_cpu_does_not_take_over(gpu, frame):
    fast = Pipeline.load()
    fast(frame)
    gpu.status = STATUS.cudaErrorIllegalAddress
    for _ in range(2):
        with pytest.raises(BackendError, match="cudaErrorIllegalAddress"):
            fast(frame)


def test_memory_is_bounded_over_sizes_and_freed_at_the_end(gpu, frame):
    fast = Pipeline.load()
    for rows in (20, 21, 22, 23):
        fast(frame[:rows, :20])
    gc.collect()
    assert len(gpu.memory) == 3 * 2 * (1 + len(fast.available))
    del fast
    gc.collect()
    assert not gpu.memory
