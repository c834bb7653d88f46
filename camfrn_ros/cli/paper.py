"""`camfrn paper`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from camfrn_ros.cli.options import (
    DataRoot,
    Overrides,
    Overwrite,
    RecipeName,
    parse_size,
    require_training,
)
from camfrn_ros.errors import TrainingError

app = Typer(help="The two papers' tables and figures.", no_args_is_help=True)
app.callback()(require_training)
Suite = Annotated[Path, Argument(help="A folder with input/, and target/ or label/ if there are.")]
Picture = Annotated[Path, Option("--out", "-o", help="A PNG file.")]
COLUMNS = ("psnr", "ssim", "fid", "niqe", "class_accuracy", "pixel_accuracy", "miou")


@app.command()
def table(
    number: Annotated[int, Argument(help="A table of the CAM-FRN paper, from 6 to 27.")],
    data: DataRoot = Path("data"),
    recipe: Annotated[str | None, Option(help="[default: camfrn, or camfrn-kitti]")] = None,
    out: Annotated[Path, Option("--out", "-o", help="The runs' folder.")] = Path("runs/tables"),
    overrides: Overrides = None,
) -> None:
    """Train each row of a table on both folds, and print it. Run it again to resume."""
    from camfrn_training.evaluation.tables import Reproduction

    reproduction = Reproduction(number, recipe, overrides or (), data, out)
    reproduction.accelerator.print(reproduction())
    reproduction.accelerator.end_training()


@app.command()
def score(
    suite: Suite,
    methods: Annotated[list[str], Argument(help="Bundles, runs, input or dark-channel.")],
    fid: Annotated[bool, Option("--fid", help="Add FID. It downloads Inception v3.")] = False,
    niqe: Annotated[Path | None, Option(help="Add NIQE, fitted to these clean images.")] = None,
) -> None:
    """Score methods on a suite, and test the first against each of the others."""
    from tqdm import tqdm

    from camfrn_ros.evaluation.cases import Cases
    from camfrn_ros.recordings import open_recording
    from camfrn_training.evaluation import scores, significance
    from camfrn_training.evaluation.fid import inception
    from camfrn_training.evaluation.niqe import Niqe

    cases = Cases(suite)
    found = {name: method for each in methods for name, method in scores.find_methods(each).items()}
    features = inception() if fid else None
    natural = Niqe(frame.rgb for frame in open_recording(niqe)) if niqe else None

    def examples(name: str) -> Iterator[scores.Example]:
        for case in tqdm(cases, name, cases.recording.count, unit="frame", disable=None):
            yield case.frame.rgb, case.target, case.labels

    rows = {name: scores.score(m, examples(name), features, natural) for name, m in found.items()}
    figures = {name: row.figures for name, row in rows.items()}
    classes = {name: None for method in found.values() for name in method.classes}
    echo(scores.markdown(figures, [*COLUMNS, *classes]))
    echo(f"\nData: every frame of {suite}, with no cross-validation.")
    if fid:
        echo("FID is on timm's Inception v3, and so is not the canonical FID.")
    if niqe:
        echo(f"NIQE's model is fitted to {niqe}, and so is not its authors'.")
    (first, ours), *others = rows.items()
    for name, theirs in others:
        for figure, values in ours.by_frame.items():
            if len(values) == len(theirs.by_frame[figure]) > 1:
                p, d = significance.compare(values, theirs.by_frame[figure])
                echo(f"{first} against {name}, {figure} by frame: p = {p:.2g}, Cohen's d = {d:.2f}")


@app.command()
def cost(
    recipe_name: RecipeName,
    size: Annotated[str, Option(help="The frame's size.")] = "480x360",
    overrides: Overrides = None,
) -> None:
    """Count a recipe's parameters and multiply-accumulates."""
    from camfrn_training.evaluation.cost import cost
    from camfrn_training.evaluation.scores import markdown
    from camfrn_training.recipe import load_recipe
    from camfrn_training.tasks import build_task

    task = build_task(load_recipe(recipe_name, overrides or ()), pretrained=False)
    counts, columns = cost(task, *parse_size(size)[::-1]), ["parameters (M)", "MACs (G)"]
    rows = {part: {columns[0]: p / 1e6, columns[1]: m / 1e9} for part, (p, m) in counts.items()}
    echo(markdown(rows, columns))


@app.command()
def grad_cam(
    run: Annotated[Path, Argument(help="A run of a CAM-FRN recipe.")],
    image: Path,
    name: Annotated[str, Option("--class", help="The class to explain.")] = "pedestrian",
    out: Picture = Path("grad-cam.png"),
    overwrite: Overwrite = False,
) -> None:
    """Show what the segmenter looks at for a class, before and after restoration."""
    from camfrn_ros.imaging.files import read_rgb, write_png
    from camfrn_ros.recordings.results import claim
    from camfrn_training.checkpoint import load_checkpoint
    from camfrn_training.evaluation.grad_cam import grad_cam_sheet
    from camfrn_training.networks.camfrn.network import DeployedCamfrn
    from camfrn_training.run import task_of

    claim([out], image, overwrite=overwrite)
    checkpoint = load_checkpoint(run)
    model, classes = task_of(checkpoint).deploy(), checkpoint.recipe.data.label_set.names
    if not isinstance(model, DeployedCamfrn):
        raise TrainingError(f"{run} is not a run of a CAM-FRN recipe")
    if name not in classes:
        raise TrainingError(f"{name!r} is not one of the classes: {', '.join(classes)}")
    write_png(out, grad_cam_sheet(model, read_rgb(image), classes.index(name)))
    echo(f"wrote {out}")


@app.command()
def spectrum(
    suite: Suite, out: Picture = Path("spectrum.png"), overwrite: Overwrite = False
) -> None:
    """Plot where haze lies among the Krawtchouk bands."""
    from camfrn_ros.evaluation.cases import Cases
    from camfrn_ros.recordings.results import claim
    from camfrn_training.evaluation.spectrum import plot, spectrum

    claim([out], overwrite=overwrite)
    if "target" not in (cases := Cases(suite)).sources:
        raise TrainingError(f"{suite} needs hazy images in input/ and clear ones in target/")
    plot(spectrum((case.frame.rgb, case.target) for case in cases if case.target is not None), out)
    echo(f"wrote {out}")
