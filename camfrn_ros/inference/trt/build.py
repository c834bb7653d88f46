"""Compiles an ONNX graph to a TensorRT engine for one frame size."""

from pathlib import Path

import onnx
import tensorrt as trt

from camfrn_ros.atomic import replacing
from camfrn_ros.errors import BackendError
from camfrn_ros.inference.bundle import INPUT

# TensorRT keeps the first logger that it is given, for the life of the process.
LOGGER = trt.Logger(trt.Logger.Severity.WARNING)


def build_engine(graph: onnx.ModelProto, height: int, width: int, timings: Path) -> bytes:
    """The engine keeps the graph's own types. `timings` caches kernel timings between builds."""
    builder = trt.Builder(LOGGER)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, LOGGER)
    if not parser.parse(graph.SerializeToString()):
        # Later errors only follow from the first.
        raise BackendError(f"TensorRT cannot parse the graph: {parser.get_error(0).desc()}")

    config = builder.create_builder_config()
    # TF32 has FP16's precision, and FP32 is what is built when that proves too little.
    config.clear_flag(trt.BuilderFlag.TF32)
    profile = builder.create_optimization_profile()
    shape = trt.Dims([1, height, width, 3])
    profile.set_shape(INPUT, shape, shape, shape)
    config.add_optimization_profile(profile)
    cache = config.create_timing_cache(timings.read_bytes() if timings.exists() else b"")
    if cache is None or not config.set_timing_cache(cache, ignore_mismatch=False):
        cache = config.create_timing_cache(b"")
        config.set_timing_cache(cache, ignore_mismatch=False)

    engine = builder.build_serialized_network(network, config)
    if engine is None:
        raise BackendError(f"TensorRT failed to build an engine for {width}x{height}; see its log")
    with replacing(timings) as scratch:
        scratch.write_bytes(bytes(cache.serialize()))
    return bytes(engine)
