"""`camfrn build-engine`."""

from typing import Annotated

from typer import Option, echo

from camfrn_ros.cli.options import Model, parse_size
from camfrn_ros.resources import DEFAULT_MODEL


def build_engine(
    size: Annotated[list[str], Option(help="The camera's size, as in 1920x1080. Repeatable.")],
    model: Model = DEFAULT_MODEL,
) -> None:
    """Build, check and cache TensorRT engines, so that the node starts at once."""
    from camfrn_ros.inference.pipeline import Pipeline

    sizes = [parse_size(text) for text in size]
    pipeline = Pipeline.load(model, "tensorrt")
    for width, height in sizes:
        pipeline.prepare(height, width)
        echo(f"the engine for {width}x{height} is ready")
