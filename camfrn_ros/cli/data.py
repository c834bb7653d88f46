"""`camfrn data`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from camfrn_ros.cli.options import (
    Classes,
    DataRoot,
    Overrides,
    Overwrite,
    RecipeName,
    require_training,
)
from camfrn_ros.errors import TrainingError
from camfrn_ros.resources import DEFAULT_MODEL

app = Typer(help="Download, check and preview training data.", no_args_is_help=True)


@app.command()
def download(
    out: Annotated[Path, Argument(help="A new folder.")] = Path("data/camvid"),
    url: Annotated[str | None, Option(help="A mirror of the zip of SegNet's tutorial.")] = None,
) -> None:
    """Download CamVid, which is for non-commercial use."""
    from camfrn_training.data.download import CAMVID_URL, download_camvid

    echo(f"{download_camvid(out, url or CAMVID_URL)} frames are in {out}")


@app.command()
def check(
    folder: Path,
    layout: Annotated[
        str, Option(help="camvid, kitti, idd_lite, folder, pairs or reside.")
    ] = "camvid",
    split: Annotated[str, Option(help="The split, in layouts that have them.")] = "train",
    classes: Classes = None,
) -> None:
    """Read every frame and label of a data set, and name each fault."""
    from camfrn_training.data.check import check_entries
    from camfrn_training.data.labels import CAMVID, LabelSet
    from camfrn_training.data.layouts import list_entries
    from camfrn_training.recipe import load_classes

    label_set = LabelSet.of(load_classes(classes)) if classes else CAMVID
    entries = list_entries(layout, folder, split, label_set)
    shares, faults = check_entries(entries, label_set)
    for name, share in shares.items():
        echo(f"{name:>46} {share:6.1%}")
    if faults:
        raise TrainingError(
            "\n".join([f"{len(faults)} of {len(entries)} frames have faults:", *faults])
        )
    echo(f"{len(entries)} frames, all sound")


@app.command()
def preview(
    recipe_name: RecipeName = DEFAULT_MODEL,
    data: DataRoot = Path("data"),
    out: Annotated[Path, Option("--out", "-o", help="A PNG file.")] = Path("preview.png"),
    count: Annotated[int, Option(min=1, max=256, help="How many samples.")] = 16,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a contact sheet of a recipe's samples: input, target and labels."""
    require_training()
    from camfrn_ros.imaging.files import write_png
    from camfrn_ros.recordings.results import claim
    from camfrn_training.data.preview import preview
    from camfrn_training.recipe import load_recipe

    claim([out], overwrite=overwrite)
    write_png(out, preview(load_recipe(recipe_name, overrides or ()), data, count))
    echo(f"wrote {out}")
