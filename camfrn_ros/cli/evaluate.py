"""`camfrn evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, echo

from camfrn_ros.cli.options import Backend, Input, Models, Overwrite, Rate, Topic
from camfrn_ros.evaluation.figures import FIGURES, Limit, misses
from camfrn_ros.resources import DEFAULT_MODEL

LIMIT_MISSED = 3
TRUTH = "A folder, matched by name, or a topic of the bag, matched by stamp."


def evaluate(
    source: Input,
    out: Annotated[Path, Option("--out", "-o", help="The report's folder.")] = Path("report"),
    models: Models = None,
    backend: Backend = "auto",
    topic: Topic = None,
    target: Annotated[str | None, Option(help=f"The clean frames. {TRUTH}")] = None,
    labels: Annotated[str | None, Option(help=f"The true class ids. {TRUTH}")] = None,
    degrade: Annotated[str | None, Option(help="Inject flare or haze into a clean drive.")] = None,
    seed: Annotated[int, Option(min=0, help="The seed of --degrade.")] = 0,
    live: Annotated[bool, Option("--live", help="Also replay through the running node.")] = False,
    node: Annotated[
        str | None, Option(help="The running node. [default: /camfrn, or else one is started]")
    ] = None,
    rate: Rate = None,
    least: Annotated[
        list[str] | None, Option("--min", help="Exit with 3 below this, as in miou=55. Repeatable.")
    ] = None,
    most: Annotated[
        list[str] | None, Option("--max", help="Or above this, as in live_p95_ms=50. Repeatable.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure models on a drive, and write a report as HTML and JSON."""
    limits = [Limit.parse(text, is_minimum=True) for text in least or ()]
    limits += [Limit.parse(text, is_minimum=False) for text in most or ()]
    from contextlib import nullcontext

    from camfrn_ros.evaluation.cases import Cases
    from camfrn_ros.evaluation.evaluate import evaluate
    from camfrn_ros.evaluation.report import HTML_FILE, JSON_FILE, write_report
    from camfrn_ros.inference.pipeline import Pipeline
    from camfrn_ros.node.session import ros_session
    from camfrn_ros.recordings.results import claim

    cases = Cases(source, topic, target=target, labels=labels, degradation=degrade, seed=seed)
    claim([out / HTML_FILE, out / JSON_FILE], overwrite=overwrite)
    out.mkdir(parents=True, exist_ok=True)
    pipelines = {model: Pipeline.load(model, backend) for model in models or [DEFAULT_MODEL]}
    with ros_session([]) if live or node else nullcontext():
        report, pictures = evaluate(cases, pipelines)
        if live or node:
            from camfrn_ros.node.live import evaluate_live

            report["live"] = evaluate_live(cases.recording, node, pipelines, rate)
    measured = {each["name"]: each["figures"] for each in report["models"] + report["live"]}
    report["misses"] = list(misses(limits, measured))
    write_report(out, report, pictures)

    for name, figures in measured.items():
        echo(name)
        for key in filter(figures.__contains__, FIGURES):
            echo(f"  {key:<16}{FIGURES[key].text(figures[key])}")
    echo(f"wrote {out / HTML_FILE}")
    if report["misses"]:
        echo("\n".join(f"missed: {miss}" for miss in report["misses"]), err=True)
        raise Exit(LIMIT_MISSED)
