"""Turns a checkpoint into a bundle."""

import hashlib
import logging
import shutil
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxscript import opset18 as op
from safetensors.torch import save_file

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import list_images, read_rgb
from camfrn_ros.inference import bundle as bundles
from camfrn_ros.inference.agreement import disagreement
from camfrn_ros.inference.cpu import CpuBackend
from camfrn_training.checkpoint import Checkpoint
from camfrn_training.networks.deployed import Deployed
from camfrn_training.quantise import is_faithful, quantised
from camfrn_training.run import task_of
from camfrn_training.trainer import CALIBRATION_FOLDER
from camfrn_training.validation import infer

log = logging.getLogger(__name__)
# Odd and portrait sizes too: the graph must not have kept the size that it was traced at.
CHECKED_SIZES = ((360, 480), (375, 1242), (641, 479))


def sizes_of(*parts: Any) -> Any:
    """Join numbers and shapes, known or not, into one shape."""
    flat: Any = op.Constant(value_ints=[-1])
    tensors: Any = (op.Constant(value_int=n) if isinstance(n, int) else n for n in parts)
    return op.Concat(*(op.Reshape(tensor, flat) for tensor in tensors), axis=0)


def nearest_exact(frames: Any, output_size: Any, scale_factors: Any = None) -> Any:
    """One Resize, where the exporter would gather every pixel by its index."""
    return op.Resize(
        frames,
        sizes=sizes_of(op.Shape(frames, end=2), *output_size),
        mode="nearest",
        coordinate_transformation_mode="half_pixel",
        nearest_mode="round_prefer_ceil",
    )


def resize_interleaved(frames: Any, height: Any, width: Any) -> Any:
    sizes = sizes_of(op.Shape(frames, end=1), height, width, op.Shape(frames, start=3))
    return op.Resize(frames, sizes=sizes, mode="linear")


TRANSLATIONS: Any = {
    torch.ops.aten._upsample_nearest_exact2d.vec: nearest_exact,
    torch.ops.camfrn.resize_interleaved.default: resize_interleaved,
}


def exported(model: torch.nn.Module, example: torch.Tensor, **options: Any) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        program = torch.onnx.export(
            model.eval(),
            (example,),
            opset_version=op.version,
            custom_translation_table=TRANSLATIONS,
            dynamo=True,
            verbose=False,
            **options,
        )
    graph = program.model_proto  # type: ignore[union-attr]
    # The exporter's notes hold stack traces, and so the paths of the machine that trained.
    body = graph.graph
    tensors = *body.input, *body.output, *body.value_info, *body.initializer
    for part in (graph, body, *body.node, *tensors):
        part.ClearField("metadata_props")
    return graph


def to_onnx(model: Deployed) -> onnx.ModelProto:
    return exported(
        model,
        torch.zeros(1, 720, 1280, 3, dtype=torch.uint8),
        input_names=[bundles.INPUT],
        output_names=model.outputs,
        dynamic_shapes=({1: "height", 2: "width"},),
    )


def describe(checkpoint: Checkpoint, graph: bytes, *, segments: bool) -> bundles.Manifest:
    recipe = checkpoint.recipe
    credits, label_set = recipe.all_credits(), recipe.data.label_set
    return bundles.Manifest(
        name=recipe.name,
        sha256=hashlib.sha256(graph).hexdigest(),
        classes=list(label_set.names) if segments else [],
        palette=list(label_set.palette) if segments else [],
        licence=recipe.licence,
        training_data=[
            bundles.Credit(credit=name, licence=terms) for name, terms in credits.items()
        ],
        scores={f"validation at step {checkpoint.step}": checkpoint.scores},
        recipe=recipe.model_dump(mode="json"),
    )


def check(model: Deployed, bundle: bundles.Bundle) -> None:
    backend = CpuBackend(bundle)
    for size in CHECKED_SIZES:
        fault = disagreement(
            lambda rgb: backend.run(rgb, bundle.outputs), lambda rgb: infer(model, rgb), *size
        )
        if fault:
            raise TrainingError(f"the exported graph disagrees with PyTorch: {fault}")


def add_int8(folder: Path, layers: str, frames: Sequence[Bytes]) -> None:
    """Give a bundle an INT8 graph, unless that would cost it accuracy."""
    bundle = bundles.load_bundle(folder)
    graph = quantised(folder / bundles.GRAPH_FILE, layers, frames)
    if not is_faithful(bundle, graph, frames):
        log.info("that is too far apart, so the bundle has no INT8 graph")
        return
    (folder / bundles.INT8_FILE).write_bytes(serialised := graph.SerializeToString())
    bundle.manifest.int8_sha256 = hashlib.sha256(serialised).hexdigest()
    bundles.write_manifest(folder, bundle.manifest)


def export(checkpoint: Checkpoint, run: Path, folder: Path, *, overwrite: bool = False) -> None:
    """Write a bundle of the averaged weights, once ONNX Runtime gives PyTorch's results."""
    files = bundles.GRAPH_FILE, bundles.INT8_FILE, bundles.WEIGHTS_FILE, bundles.MANIFEST_FILE
    if not overwrite and any((folder / name).exists() for name in files):
        raise TrainingError(
            f"{folder} already holds a bundle; choose another folder or --overwrite"
        )
    task = task_of(checkpoint)
    model = task.deploy()
    graph = to_onnx(model).SerializeToString()
    with tempfile.TemporaryDirectory() as name:
        staging = Path(name)
        (staging / bundles.GRAPH_FILE).write_bytes(graph)
        if task.is_fine_tuned:
            save_file(task.network.state_dict(), staging / bundles.WEIGHTS_FILE)
        bundles.write_manifest(
            staging, describe(checkpoint, graph, segments="labels" in model.outputs)
        )
        check(model, bundles.load_bundle(staging))
        if model.int8_layers and (frames := list_images(run / CALIBRATION_FOLDER)):
            add_int8(staging, model.int8_layers, [read_rgb(path) for path in frames])
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            (folder / file).unlink(missing_ok=True)
            if (staging / file).exists():
                shutil.copyfile(staging / file, folder / file)
