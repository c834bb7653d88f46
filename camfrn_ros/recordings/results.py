"""Where `camfrn run` puts its results. Each kind of recording gives its own kind."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import RecordingError
from camfrn_ros.imaging.files import write_png
from camfrn_ros.recordings.images import Images
from camfrn_ros.recordings.recording import Frame, Recording
from camfrn_ros.topics import NODE_NAME

# Takes a frame, its pictures by the name of their topic, and its flare score if it has one.
Store = Callable[[Frame, dict[str, Bytes], float | None], None]
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov")


def claim(paths: Sequence[Path], source: Path | None = None, *, overwrite: bool) -> None:
    """Refuse, before any work is done, to write over the input or an earlier result."""
    for path in paths:
        if not path.exists():
            continue
        places = (path.resolve(), path.resolve().parent, path.parent.resolve())
        if source and source.resolve() in places:
            raise RecordingError(f"{path} is part of the input; choose another output")
        if not overwrite:
            raise RecordingError(f"{path} exists; choose another output, or pass --overwrite")


def folder_of(out: Path, topic: str) -> Path:
    return out / ("restored" if topic == "image" else topic)


def store_pngs(out: Path, frame: Frame, pictures: dict[str, Bytes]) -> None:
    for topic, pixels in pictures.items():
        write_png(folder_of(out, topic) / f"{frame.name}.png", pixels)


@contextmanager
def as_images(
    images: Images, out: Path, topics: Collection[str], *, overwrite: bool
) -> Iterator[Store]:
    stem, count = Counter(path.stem for path in images.files).most_common(1)[0]
    if count > 1:
        clash = " and ".join(path.name for path in images.files if path.stem == stem)
        raise RecordingError(f"{clash} would both be written as {stem}.png; rename one")
    paths = [
        folder_of(out, topic) / f"{file.stem}.png" for file in images.files for topic in topics
    ]
    claim(paths, images.path, overwrite=overwrite)
    yield lambda frame, pictures, _: store_pngs(out, frame, pictures)


@contextmanager
def as_video(
    video: Recording, out: Path, topics: Collection[str], *, overwrite: bool
) -> Iterator[Store]:
    from camfrn_ros.recordings.video import VideoWriter

    # A file's name asks for the restored video alone.
    alone = out.suffix.lower() in VIDEO_SUFFIXES
    path = out if alone else out / "restored.mp4"
    maps = [] if alone else [topic for topic in topics if topic != "image"]
    claim([path, *(out / topic for topic in maps)], video.path, overwrite=overwrite)
    # Or a longer video's last maps would pass for this one's.
    for topic in maps:
        for stale in out.glob(f"{topic}/{'[0-9]' * 6}.png"):
            stale.unlink()
    with closing(VideoWriter(path, video.rate)) as writer:

        def store(frame: Frame, pictures: dict[str, Bytes], _: float | None) -> None:
            writer.write(pictures["image"], frame.time)
            store_pngs(out, frame, {topic: pictures[topic] for topic in maps})

        yield store


@contextmanager
def as_bag(out: Path) -> Iterator[Store]:
    from camfrn_ros.recordings.bag_writer import BagWriter

    prefix = f"/{NODE_NAME}/output"
    with closing(BagWriter(out)) as writer:

        def store(frame: Frame, pictures: dict[str, Bytes], score: float | None) -> None:
            if frame.info:
                writer.write_info(f"{prefix}/camera_info", frame)
            for topic, pixels in pictures.items():
                writer.write_image(f"{prefix}/{topic}", frame, pixels)
            if score is not None:
                writer.write(f"{prefix}/flare_score", frame, "std_msgs/msg/Float32", data=score)

        yield store


def open_results(
    recording: Recording, out: Path, topics: Collection[str], *, overwrite: bool
) -> AbstractContextManager[Store]:
    if isinstance(recording, Images):
        return as_images(recording, out, topics, overwrite=overwrite)
    if recording.kind == "video":
        return as_video(recording, out, topics, overwrite=overwrite)
    return as_bag(out)
