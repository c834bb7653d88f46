"""Bags, videos and image folders, read and written as one stream of frames."""

from collections.abc import Collection
from pathlib import Path

from camfrn_ros.errors import RecordingError
from camfrn_ros.imaging.files import IMAGE_SUFFIXES
from camfrn_ros.recordings.images import Images
from camfrn_ros.recordings.recording import BAG_SUFFIXES, Recording


def is_bag(path: Path) -> bool:
    if path.is_dir():
        # A recording that is cut off leaves its files without their metadata.yaml.
        files = list(path.iterdir())
        parts = sum(file.suffix in BAG_SUFFIXES for file in files)
        images = sum(file.suffix.lower() in IMAGE_SUFFIXES for file in files)
        return parts + (path / "metadata.yaml").exists() > images
    return path.suffix in BAG_SUFFIXES


def open_recording(
    path: Path, topic: str | None = None, *, others: Collection[str | None] = ()
) -> Recording:
    """Open a bag, a video, an image or a folder of images.

    `topic` names a bag's camera, and `others` the image topics that are known not to be it.
    """
    if not path.exists():
        raise RecordingError(f"{path} does not exist")
    # Each reader's library is imported only when it is needed, as they are slow to load.
    if is_bag(path):
        from camfrn_ros.recordings.bag import Bag

        return Bag(path, topic, others)
    if topic:
        raise RecordingError(f"{path} is not a bag, so it has no topic {topic}")
    if path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES:
        return Images(path)
    from camfrn_ros.recordings.video import Video

    return Video(path)
