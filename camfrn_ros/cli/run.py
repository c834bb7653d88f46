"""`camfrn run` and `camfrn record`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from camfrn_ros.cli.options import Backend, Input, Model, Overwrite, Size, Topic, parse_size
from camfrn_ros.resources import DEFAULT_MODEL


def run(
    source: Input,
    out: Annotated[Path, Option("--out", "-o", help="The folder for the results.")],
    model: Model = DEFAULT_MODEL,
    backend: Backend = "auto",
    topic: Topic = None,
    every_map: Annotated[
        bool, Option("--all", help="Also write color, overlay, confidence and flare.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Restore and segment images, a video or a bag."""
    from camfrn_ros.inference.pipeline import Pipeline
    from camfrn_ros.recordings import open_recording
    from camfrn_ros.recordings.process import process

    recording = open_recording(source, topic)
    pipeline = Pipeline.load(model, backend)
    done = process(recording, pipeline, out, every_map=every_map, overwrite=overwrite)
    echo(f"{done} frames written to {out}, {recording.skipped} skipped")


def record(
    source: Input,
    out: Annotated[Path, Option("--out", "-o", help="The new bag's folder.")],
    to: Annotated[str, Option(help="The camera's topic in the new bag.")] = "/camera/image_raw",
    topic: Topic = None,
    size: Size = None,
) -> None:
    """Make a ROS 2 bag of a video, a folder of images or another bag's camera."""
    from contextlib import closing

    from tqdm import tqdm

    from camfrn_ros.recordings import open_recording
    from camfrn_ros.recordings.bag_writer import BagWriter

    shape, recording, done = parse_size(size) if size else None, open_recording(source, topic), 0
    with closing(BagWriter(out)) as writer:
        for frame in tqdm(recording, total=recording.count, unit="frame", disable=None):
            stamped = frame._replace(stamp=frame.stamp or frame.time)
            writer.write_image(to, stamped, frame.resized(shape).rgb if shape else frame.rgb)
            done += 1
    echo(f"{done} frames written to {out}, {recording.skipped} skipped")
