"""`camfrn train` and `camfrn export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from camfrn_ros.cli.options import (
    Classes,
    DataRoot,
    Overrides,
    Overwrite,
    RecipeName,
    Topic,
    require_training,
)


def train(
    recipe_name: RecipeName,
    data: DataRoot = Path("data"),
    out: Annotated[
        Path | None, Option("--out", "-o", help="The run's folder. [default: runs/NAME]")
    ] = None,
    classes: Classes = None,
    topic: Topic = None,
    overrides: Overrides = None,
) -> None:
    """Train a recipe, and export it as a bundle. Run it again, or name its run, to resume."""
    require_training()
    from camfrn_training.recipe import CHECKPOINT_FILE, load_classes, load_recipe, overridden

    if (stored := Path(recipe_name, CHECKPOINT_FILE)).exists():
        from camfrn_training.checkpoint import load_checkpoint

        fields, out = load_checkpoint(stored).recipe.model_dump(mode="json"), out or stored.parent
        recipe = overridden(fields, overrides or (), stored)
    else:
        recipe = load_recipe(recipe_name, overrides or ())
    if classes:
        recipe.data.classes = load_classes(classes)
    if topic and recipe.data.gather:
        recipe.data.gather.topic = topic
    from camfrn_training import run
    from camfrn_training.export import export

    out = out or Path("runs") / recipe.name
    accelerator = run.start_accelerator(recipe)
    checkpoint, exports = run.train(recipe, data, out, accelerator), accelerator.is_main_process
    accelerator.end_training()
    if exports:
        export(checkpoint, out, out / "bundle", overwrite=True)
        echo(f"the bundle is {out / 'bundle'}")


def export(
    run: Annotated[Path, Argument(help="A run's folder, or its checkpoint.")],
    out: Annotated[Path, Option("--out", "-o", help="The bundle's folder.")],
    overwrite: Overwrite = False,
) -> None:
    """Export a run as a bundle, and check its graph against PyTorch."""
    require_training()
    from camfrn_training.checkpoint import file_of, load_checkpoint
    from camfrn_training.export import export

    export(load_checkpoint(run), file_of(run).parent, out, overwrite=overwrite)
    echo(f"the graph agrees with PyTorch; the bundle is {out}")
