"""A whole recording through a `Pipeline`."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from camfrn_ros.inference.pipeline import DEFAULT_OUTPUTS, Pipeline, Result
from camfrn_ros.recordings.recording import Frame, Recording
from camfrn_ros.recordings.results import open_results
from camfrn_ros.topics import topics_of


def process(
    recording: Recording, pipeline: Pipeline, out: Path, *, every_map: bool, overwrite: bool
) -> int:
    """Return the number of frames written."""
    outputs = pipeline.available if every_map else pipeline.available & DEFAULT_OUTPUTS
    topics = {
        name: each for name, each in topics_of(outputs).items() if every_map or not each.paint
    }
    palette, has_score = pipeline.bundle.manifest.palette, "flare_score" in pipeline.available
    done = 0
    # A thread writes one frame while the next is read. Ctrl-C never reaches it, so a frame is
    # written whole, and SQLite is only ever used from one thread.
    with ThreadPoolExecutor(1) as writer:
        results = open_results(recording, out, topics, overwrite=overwrite)
        store = writer.submit(results.__enter__).result()

        def write(frame: Frame, result: Result) -> None:
            pictures = {name: topic.render(result, palette) for name, topic in topics.items()}
            store(frame, pictures, result.flare_score if has_score else None)

        writing: Future[None] = writer.submit(lambda: None)
        try:
            for frame in tqdm(recording, total=recording.count, unit="frame", disable=None):
                result = pipeline(frame.rgb, outputs)
                writing.result()
                writing = writer.submit(write, frame, result)
                done += 1
            writing.result()
        finally:
            writer.submit(results.__exit__, None, None, None).result()
    return done
