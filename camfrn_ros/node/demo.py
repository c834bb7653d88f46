"""The demo: a drive through the real node, filmed."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from sensor_msgs.msg import Image
from tqdm import tqdm

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import RecordingError
from camfrn_ros.imaging.encodings import Decoder
from camfrn_ros.imaging.palette import overlay
from camfrn_ros.inference.bundle import load_bundle
from camfrn_ros.node.private import private_node, settings_for
from camfrn_ros.node.roundtrip import main_topics
from camfrn_ros.recordings.recording import DEFAULT_RATE, NANOSECONDS, Frame, Recording, stamp_of
from camfrn_ros.recordings.results import VIDEO_SUFFIXES
from camfrn_ros.recordings.video import VideoWriter
from camfrn_ros.synthesis.drive import Drive

PANEL_PIXELS = 480 * 360
TITLES = ("camera", "restored", "segmentation")
BANNER = 28  # pixels


def drive_frames() -> Iterator[Frame]:
    drive = Drive()
    for number in range(round(drive.SECONDS * DEFAULT_RATE)):
        yield Frame(
            str(number),
            number * NANOSECONDS // DEFAULT_RATE,
            drive.frame(number / DEFAULT_RATE).flared,
        )


def shrunk(recording: Recording) -> Iterator[Frame]:
    """Bring every frame to a panel's size, with the first frame's aspect."""
    size = None
    for frame in recording:
        height, width = frame.rgb.shape[:2]
        zoom = (PANEL_PIXELS / (height * width)) ** 0.5
        size = size or (max(round(width * zoom), 1), max(round(height * zoom), 1))
        yield frame.resized(size)


def banner(text: str, width: int) -> Bytes:
    strip = np.full((BANNER, width, 3), 24, np.uint8)
    return cv2.putText(
        strip, text, (8, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (235, 235, 235), 1, cv2.LINE_AA
    )


def side_by_side(panels: list[Bytes], caption: str) -> Bytes:
    titled = [
        np.vstack([banner(title, p.shape[1]), p]) for title, p in zip(TITLES, panels, strict=False)
    ]
    row = np.hstack(titled)
    return np.vstack([row, banner(caption, row.shape[1])])


def run_demo(recording: Recording | None, count: int, out: Path, model: str, backend: str) -> str:
    """Return the rate. Frames are held in memory, so decoding and filming are not timed."""
    if out.suffix.lower() not in VIDEO_SUFFIXES:
        raise RecordingError(f"{out} must end in one of {', '.join(VIDEO_SUFFIXES)}")
    bundle = load_bundle(model)
    source = shrunk(recording) if recording else drive_frames()
    frames = list(tqdm(islice(source, count), "preparing", unit="frame", disable=None))
    if len(frames) < 2:
        raise RecordingError("the demo needs two frames or more; `camfrn run` takes single images")
    height, width = frames[0].rgb.shape[:2]

    returned: dict[tuple[str, int], Image] = {}
    topics = main_topics(bundle.outputs)

    def keep(topic: str, image: Image) -> None:
        returned[topic, stamp_of(image)] = image

    with private_node(settings_for(model, backend, frames[0].rgb), topics, keep) as (trip, _):
        trip.stream(frames, None)
    summary = f"{width}x{height} through ROS 2: {trip.summary()}"

    with closing(VideoWriter(out, recording.rate if recording else DEFAULT_RATE)) as writer:
        for frame, stamp in zip(frames, trip.stamps, strict=True):
            if all((topic, stamp) in returned for topic in topics):
                panels = [frame.rgb, Decoder().decode(returned["image", stamp])]
                if "labels" in topics:
                    labels = np.frombuffer(returned["labels", stamp].data, np.uint8).reshape(
                        height, width
                    )
                    panels.append(overlay(panels[1], labels, bundle.manifest.palette))
                writer.write(side_by_side(panels, summary), stamp)
    return summary
