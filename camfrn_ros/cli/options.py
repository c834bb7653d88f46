"""Options that several commands share."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from camfrn_ros.errors import CamfrnError
from camfrn_ros.imaging.limits import check_size

Input = Annotated[
    Path, Argument(metavar="INPUT", help="A bag, a video, an image or a folder of images.")
]
Topic = Annotated[str | None, Option(help="A bag's camera topic, if it has several.")]
Model = Annotated[str, Option(help="A shipped model's name, or a bundle's folder.")]
Models = Annotated[
    list[str] | None,
    Option("--model", help="A shipped model's name, or a bundle's folder. Repeat it to compare."),
]
Rate = Annotated[
    float | None, Option(min=0.01, help="Frames a second to publish. [default: as recorded, or 30]")
]
Size = Annotated[str | None, Option(help="Resize the frames, as in 480x360.")]
Backend = Annotated[str, Option(help="auto, tensorrt, cpu or cpu-fp32.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results.")]
RecipeName = Annotated[
    str, Argument(metavar="RECIPE", help="A shipped recipe's name, a YAML file, or a run.")
]
DataRoot = Annotated[
    Path,
    Option("--data", help="The folder that the recipe's paths start from, or your own recording."),
]
Classes = Annotated[
    Path | None,
    Option(help="A YAML file of your own classes, with lines such as `road: [128, 64, 128]`."),
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", help="Change a recipe's value, as in schedule.steps=100. Repeatable."),
]


def parse_size(text: str) -> tuple[int, int]:
    """Turn WIDTHxHEIGHT into (width, height)."""
    match = re.fullmatch(r"([0-9]{1,9})x([0-9]{1,9})", text)
    if not match:
        raise BadParameter(f"{text!r} is not a size such as 1920x1080")
    width, height = map(int, match.groups())
    check_size(height, width)
    return width, height


def require_training() -> None:
    modules = ("torch", "timm", "accelerate", "onnxscript", "segmentation_models_pytorch")
    if missing := [name for name in modules if find_spec(name) is None]:
        raise CamfrnError(
            f"{', '.join(missing)} not found: run `pip install '.[train]'` in the checkout"
        )
