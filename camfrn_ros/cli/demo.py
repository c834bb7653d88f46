"""`camfrn demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from camfrn_ros.cli.options import Backend, Model, Overwrite, Topic
from camfrn_ros.resources import DEFAULT_MODEL


def demo(
    source: Annotated[
        Path | None,
        Argument(metavar="[INPUT]", help="A video, folder or bag. [default: a rendered drive]"),
    ] = None,
    out: Annotated[Path, Option("--out", "-o", help="The video to write.")] = Path("demo.mp4"),
    frames: Annotated[int, Option(min=2, max=1800, help="The most frames to stream.")] = 300,
    model: Model = DEFAULT_MODEL,
    backend: Backend = "auto",
    topic: Topic = None,
    overwrite: Overwrite = False,
) -> None:
    """Stream a drive through the real node, and write a before, after and segmentation video."""
    from camfrn_ros.node.session import private_session
    from camfrn_ros.recordings import open_recording
    from camfrn_ros.recordings.results import claim

    recording = open_recording(source, topic) if source else None
    claim([out], source, overwrite=overwrite)
    with private_session():
        from camfrn_ros.node.demo import run_demo

        summary = run_demo(recording, frames, out, model, backend)
    echo(f"{summary}\nwrote {out}")
