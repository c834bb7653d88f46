"""Where `camfrn run` puts its results. Each kind of recording gives its own kind."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from camfrn_ros.errors import RecordingError
from camfrn_ros.imaging.files import write_png
from camfrn_ros.imaging.palette import Colour
from camfrn_ros.inference.pipeline import DEFAULT_OUTPUTS, Pipeline, Result
from camfrn_ros.recordings.images import Images
from camfrn_ros.recordings.recording import Frame, Recording
from camfrn_ros.topics import IMAGE_TOPICS, NODE_NAME, topics_of

Store = Callable[[Frame, Result], None]
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov")


def claim(paths: Sequence[Path], source: Path | None = None, *, overwrite: bool) -> None:
    """Refuse, before any work is done, to write over the input or an earlier result."""
    for path in paths:
        if not path.exists():
            continue
        if source and source.resolve() in (path.resolve(), path.resolve().parent):
            raise RecordingError(f"{path} is part of the input; choose another output")
        if not overwrite:
            raise RecordingError(f"{path} exists; choose another output, or pass --overwrite")


def store_labels(out: Path, frame: Frame, result: Result) -> None:
    if result.labels is not None:
        write_png(out / "labels" / f"{frame.name}.png", result.labels)


@contextmanager
def as_images(images: Images, out: Path, *, overwrite: bool) -> Iterator[Store]:
    stem, count = Counter(path.stem for path in images.files).most_common(1)[0]
    if count > 1:
        clash = " and ".join(path.name for path in images.files if path.stem == stem)
        raise RecordingError(f"{clash} would both be written as {stem}.png; rename one")
    paths = [
        out / part / f"{file.stem}.png" for file in images.files for part in sorted(DEFAULT_OUTPUTS)
    ]
    claim(paths, images.path, overwrite=overwrite)

    def store(frame: Frame, result: Result) -> None:
        write_png(out / "restored" / f"{frame.name}.png", IMAGE_TOPICS["image"].render(result, ()))
        store_labels(out, frame, result)

    yield store


@contextmanager
def as_video(video: Recording, out: Path, *, overwrite: bool) -> Iterator[Store]:
    from camfrn_ros.recordings.video import VideoWriter

    # A file's name asks for the restored video alone.
    alone = out.suffix.lower() in VIDEO_SUFFIXES
    path = out if alone else out / "restored.mp4"
    claim([path] if alone else [path, out / "labels"], video.path, overwrite=overwrite)
    # Or a longer video's last maps would pass for this one's.
    for stale in () if alone else out.glob(f"labels/{'[0-9]' * 6}.png"):
        stale.unlink()
    with closing(VideoWriter(path, video.rate)) as writer:

        def store(frame: Frame, result: Result) -> None:
            writer.write(IMAGE_TOPICS["image"].render(result, ()), frame.time)
            if not alone:
                store_labels(out, frame, result)

        yield store


@contextmanager
def as_bag(out: Path, outputs: frozenset[str], palette: Sequence[Colour]) -> Iterator[Store]:
    from camfrn_ros.recordings.bag import BagWriter

    if out.is_dir() and not any(out.iterdir()):
        out.rmdir()
    if out.exists():
        raise RecordingError(f"{out} exists, and a bag is only written to a new folder")
    topics = {name: topic for name, topic in topics_of(outputs).items() if not topic.paint}
    with closing(BagWriter(out)) as writer:

        def store(frame: Frame, result: Result) -> None:
            for name, topic in topics.items():
                writer.write(f"/{NODE_NAME}/output/{name}", frame, topic.render(result, palette))

        yield store


def open_results(
    recording: Recording, out: Path, pipeline: Pipeline, *, overwrite: bool
) -> AbstractContextManager[Store]:
    if isinstance(recording, Images):
        return as_images(recording, out, overwrite=overwrite)
    if recording.kind == "video":
        return as_video(recording, out, overwrite=overwrite)
    return as_bag(out, pipeline.available & DEFAULT_OUTPUTS, pipeline.bundle.manifest.palette)
