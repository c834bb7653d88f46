"""The `camfrn` command. Each subcommand imports what it needs, so that `--help` is quick."""

import logging
import signal
import sys

import typer

from camfrn_ros.cli import bench, data, demo, engine, evaluate, paper, replay, run, training
from camfrn_ros.errors import CamfrnError

app = typer.Typer(
    help="Flare and haze removal with semantic segmentation, for a vehicle's camera.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    run.run,
    evaluate.evaluate,
    replay.replay,
    run.record,
    demo.demo,
    engine.build_engine,
    bench.bench,
    bench.soak,
    training.train,
    training.export,
):
    app.command()(command)
app.add_typer(data.app, name="data")
app.add_typer(paper.app, name="paper")


def main() -> None:
    logging.basicConfig(format="%(message)s")
    for name in ("camfrn_ros", "camfrn_training"):
        logging.getLogger(name).setLevel(logging.INFO)
    # Ends a command as Ctrl-C does, so that its outputs are closed and its children stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="camfrn")
    except (CamfrnError, OSError) as error:
        sys.exit(f"error: {error}")
