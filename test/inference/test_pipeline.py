import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from camfrn_ros import BackendError, FrameError, Pipeline
from camfrn_ros.imaging.palette import CamVid
from camfrn_ros.inference import cpu
from camfrn_ros.inference.backend import tensorrt_obstacle
from camfrn_ros.synthesis.drive import Drive
from support.bundles import SHIPPED, mirror_bundle

MAPS = {"restored", "labels", "confidence", "flare_map"}


@pytest.mark.parametrize("name", SHIPPED)
def test_every_map_has_the_frames_size(name):
    pipeline = Pipeline.load(name, "cpu")
    for size in [(1, 1), (2, 3), (479, 641), (641, 479), (8, 8192), (1080, 1920)]:
        result = pipeline(np.full((*size, 3), 90, np.uint8), MAPS)
        assert 0 <= result.flare_score <= 1
        for field in MAPS & pipeline.available:
            found = getattr(result, field)
            assert (found.dtype, found.shape[:2]) == (np.uint8, size)


def test_flare_is_removed_and_the_sun_is_kept(pipeline, glare):
    result = pipeline(glare.flared, MAPS)
    assert result.flare_score > 0.9
    assert cv2.PSNR(result.restored, glare.target) > cv2.PSNR(glare.flared, glare.target) + 4
    sun = glare.target.min(2) == 255
    assert result.restored[sun].min() >= 200
    assert result.confidence[sun].mean() < 100 < result.confidence[~sun].mean()
    assert result.flare_map.mean() > 40
    assert np.mean(result.labels[glare.labels == CamVid.ROAD] == CamVid.ROAD) > 0.8


def test_a_clean_frame_keeps_its_bytes(pipeline):
    clean = Drive().frame(0).flared
    result = pipeline(clean, MAPS)
    np.testing.assert_array_equal(result.restored, clean)
    assert not result.flare_map.any()


@pytest.mark.parametrize("colour", [(255, 30, 25), (255, 175, 10), (25, 255, 130)])
def test_a_signal_in_the_glare_keeps_its_colour(pipeline, glare, colour):
    frame = cv2.circle(glare.flared.copy(), (150, 120), 3, colour, -1)
    before, after = (
        cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)[120, 150].astype(int)
        for rgb in (frame, pipeline(frame).restored)
    )
    hue, saturation, value = after
    assert abs((hue - before[0] + 90) % 180 - 90) * 2 <= 14
    assert saturation >= 0.6 * before[1]
    assert value >= 200


def test_int8_is_close_to_fp32_and_a_cpu_without_vnni_gets_fp32(glare, monkeypatch):
    usual, exact = (Pipeline.load(backend=name)(glare.flared) for name in ("cpu", "cpu-fp32"))
    assert cv2.PSNR(usual.restored, exact.restored) > 36
    assert np.mean(usual.labels == exact.labels) > 0.96
    assert np.array_equal(usual.restored, exact.restored) != cpu.has_vnni()
    monkeypatch.setattr(cpu, "has_vnni", lambda: False)
    older = Pipeline.load(backend="cpu")(glare.flared)
    np.testing.assert_array_equal(older.restored, exact.restored)


def test_only_what_is_asked_for_is_made(pipeline, glare):
    usual, some = pipeline(glare.flared), pipeline(glare.flared, {"labels", "confidence"})
    assert usual.confidence is usual.flare_map is some.restored is None
    np.testing.assert_array_equal(some.labels, usual.labels)


def test_results_outlive_later_calls_from_any_thread(pipeline, glare):
    inputs = [glare.flared, glare.target, glare.flared[::-1, :, ::-1]]
    expected = [pipeline(rgb).restored.copy() for rgb in inputs]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(pipeline, inputs * 2))
    np.testing.assert_array_equal([result.restored for result in results], expected * 2)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (None, "NumPy array"),
        (np.zeros((4, 4, 3), np.float32), "uint8"),
        (np.zeros((4, 4), np.uint8), "HxWx3"),
        (np.zeros((0, 4, 3), np.uint8), "empty"),
        (np.broadcast_to(np.uint8(0), (4097, 4096, 3)), "limit"),
    ],
)
def test_a_bad_frame_is_refused(pipeline, frame, cause):
    with pytest.raises(FrameError, match=cause):
        pipeline(frame)


def test_an_unknown_output_or_backend_is_refused(pipeline, glare):
    with pytest.raises(ValueError, match="depth"):
        pipeline(glare.flared, {"depth"})
    with pytest.raises(BackendError, match="auto, tensorrt, cpu"):
        Pipeline.load(backend="cuda")


def test_a_network_that_gives_nan_is_an_error(tmp_path):
    with pytest.raises(BackendError, match="nan"):
        Pipeline.load(mirror_bundle(tmp_path, white="0.0"), "cpu")(np.zeros((2, 2, 3), np.uint8))


@pytest.mark.skipif(not tensorrt_obstacle(), reason="TensorRT is usable here")
def test_without_a_gpu_auto_says_why_and_tensorrt_is_an_error():
    assert str(Pipeline.load()) == f"camfrn-rt on the cpu backend, because {tensorrt_obstacle()}"
    with pytest.raises(BackendError, match=tensorrt_obstacle()[:12]):
        Pipeline.load(backend="tensorrt")


def test_the_library_loads_neither_torch_nor_ros_and_disables_telemetry():
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
from camfrn_ros import Pipeline
Pipeline.load(backend="cpu")
print({"torch", "rclpy"} & set(sys.modules), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set() 1\n"
