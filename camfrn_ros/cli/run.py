"""`camfrn run`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from camfrn_ros.cli.options import Backend, Input, Model, Overwrite, Topic
from camfrn_ros.errors import RecordingError
from camfrn_ros.resources import DEFAULT_MODEL


def run(
    source: Input,
    out: Annotated[Path, Option("--out", "-o", help="The folder for the results.")],
    model: Model = DEFAULT_MODEL,
    backend: Backend = "auto",
    topic: Topic = None,
    overwrite: Overwrite = False,
) -> None:
    """Restore and segment images, a video or a bag."""
    from tqdm import tqdm

    from camfrn_ros.inference.pipeline import Pipeline
    from camfrn_ros.recordings import open_recording
    from camfrn_ros.recordings.results import open_results

    recording = open_recording(source, topic)
    pipeline = Pipeline.load(model, backend)
    done = 0
    with open_results(recording, out, pipeline, overwrite=overwrite) as store:
        for frame in tqdm(recording, total=recording.count, unit="frame", disable=None):
            store(frame, pipeline(frame.rgb))
            done += 1
    if not done:
        raise RecordingError(f"no frame of {source} could be read")
    echo(f"{done} frames written to {out}, {recording.skipped} skipped")
