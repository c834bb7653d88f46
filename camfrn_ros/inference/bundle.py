"""A bundle: a folder with a model's graph and the manifest that describes it."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import onnx
import yaml
from google.protobuf.message import DecodeError
from pydantic import BaseModel, Field, PositiveInt, ValidationError, model_validator

from camfrn_ros.errors import BundleError, explain
from camfrn_ros.imaging.limits import MAX_PIXELS, MAX_SIDE
from camfrn_ros.resources import find_resource

FORMAT_VERSION = 1
GRAPH_FILE, MANIFEST_FILE, WEIGHTS_FILE = "model.onnx", "model.yaml", "weights.safetensors"
INT8_FILE = "model.int8.onnx"
INPUT = "image"
Channel = Annotated[int, Field(ge=0, le=255)]


class Credit(BaseModel):
    """Something that the weights derive from."""

    credit: str
    licence: str


class Manifest(BaseModel):
    """The fields of model.yaml."""

    format_version: int = FORMAT_VERSION
    name: str
    sha256: str
    int8_sha256: str | None = None
    classes: list[str] = Field([], max_length=255)
    palette: list[tuple[Channel, Channel, Channel]] = []
    max_side: PositiveInt = MAX_SIDE
    max_pixels: PositiveInt = MAX_PIXELS
    licence: str = ""
    training_data: list[Credit] = []
    scores: dict[str, dict[str, float]] = {}
    recipe: dict[str, Any] = {}

    @model_validator(mode="after")
    def check_palette(self) -> "Manifest":
        if len(self.palette) != len(self.classes):
            raise ValueError("palette needs one colour for each class")
        return self


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    graph: onnx.ModelProto = field(repr=False)
    int8_graph: onnx.ModelProto | None = field(default=None, repr=False)

    @property
    def outputs(self) -> frozenset[str]:
        return frozenset(output.name for output in self.graph.graph.output)


def read_manifest(path: Path) -> Manifest:
    try:
        fields = yaml.safe_load(path.read_bytes())
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if not isinstance(version, int):
            raise BundleError(f"{path} has no format_version, so it is not a bundle's manifest")
        if version > FORMAT_VERSION:
            raise BundleError(
                f"{path} has format {version}, but this camfrn_ros reads up to {FORMAT_VERSION}: "
                "upgrade camfrn_ros"
            )
        return Manifest.model_validate(fields)
    except (yaml.YAMLError, ValidationError) as error:
        raise BundleError(f"{path} is damaged: {explain(error)}") from error


def read_graph(path: Path, checksum: str) -> onnx.ModelProto:
    serialised = path.read_bytes()
    if hashlib.sha256(serialised).hexdigest() != checksum:
        raise BundleError(f"{path} is damaged: its checksum is not the manifest's")
    try:
        model = onnx.load_from_string(serialised)
    except DecodeError as error:
        raise BundleError(f"{path} is not an ONNX graph") from error
    inputs, outputs = ([t.name for t in side] for side in (model.graph.input, model.graph.output))
    if inputs != [INPUT] or "restored" not in outputs:
        raise BundleError(f"{path} must take {INPUT} and give restored")
    return model


def load_bundle(model: str | Path) -> Bundle:
    """Open a shipped bundle by name, or any bundle by its folder, and check that it is whole."""
    folder = find_resource("models", model, "", BundleError)
    try:
        manifest = read_manifest(folder / MANIFEST_FILE)
        graph = read_graph(folder / GRAPH_FILE, manifest.sha256)
    except OSError as error:
        raise BundleError(
            f"{folder} is not a bundle, a folder with {MANIFEST_FILE} and {GRAPH_FILE}: {error}"
        ) from error
    # Users may copy only the two files that a bundle needs.
    if manifest.int8_sha256 and (folder / INT8_FILE).exists():
        return Bundle(folder, manifest, graph, read_graph(folder / INT8_FILE, manifest.int8_sha256))
    return Bundle(folder, manifest, graph)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = yaml.safe_dump(
        manifest.model_dump(mode="json"), sort_keys=False, default_flow_style=None
    )
    (folder / MANIFEST_FILE).write_text(text, encoding="utf-8")
