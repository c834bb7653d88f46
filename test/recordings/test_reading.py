import shutil

import av
import numpy as np
import pytest

from camfrn_ros.errors import RecordingError
from camfrn_ros.imaging.files import write_png
from camfrn_ros.recordings import open_recording
from support.frames import COLOURS, altered, bar_colours, bars, compressed, raw
from support.recordings import CAMERA, PERIOD, flat, stamp, write_bag, write_folder, write_video

LEVELS = [10, 20, 30]
FRAMES = [flat(level) for level in LEVELS]


def levels(recording):
    return [int(frame.rgb[0, 0, 0]) for frame in recording]


@pytest.mark.parametrize(
    ("name", "storage", "compression"),
    [
        ("drive", "SQLITE3", None),
        ("drive", "SQLITE3", "FILE"),
        ("drive", "SQLITE3", "MESSAGE"),
        ("drive", "MCAP", None),
        ("drive", "MCAP", "STORAGE"),
        ("drive.bag", None, None),
    ],
)
def test_each_kind_of_bag_gives_its_frames_and_stamps(tmp_path, name, storage, compression):
    bag = open_recording(write_bag(tmp_path / name, {CAMERA: FRAMES}, storage, compression))
    assert (bag.count, levels(bag)) == (3, LEVELS)
    assert [(f.stamp, f.frame_id) for f in bag] == [(stamp(n), "optical") for n in range(3)]


@pytest.mark.parametrize(("storage", "suffix"), [("SQLITE3", "db3"), ("MCAP", "mcap")])
def test_a_bare_file_is_a_bag(tmp_path, storage, suffix):
    (file,) = write_bag(tmp_path / "drive", {CAMERA: FRAMES}, storage).glob(f"*.{suffix}")
    assert levels(open_recording(file.rename(tmp_path / f"путь.{suffix}"))) == LEVELS


@pytest.mark.parametrize(("storage", "suffix"), [("SQLITE3", "db3"), ("MCAP", "mcap")])
def test_a_split_bag_cut_off_by_power_loss_gives_its_whole_files(tmp_path, caplog, storage, suffix):
    (tmp_path / "drive").mkdir()
    for n in (0, 9, 10, 11):
        part = write_bag(tmp_path / f"part{n}", {CAMERA: [flat(n)]}, storage, first=n)
        last = shutil.copy(part / f"part{n}.{suffix}", tmp_path / "drive" / f"drive_{n}.{suffix}")
    last.write_bytes(last.read_bytes()[:900])
    bag = open_recording(tmp_path / "drive")
    assert (levels(bag), bag.skipped) == ([0, 9, 10], 1)
    assert last.name in caplog.text
    with pytest.raises(RecordingError, match=r"cut off.*recover"):
        open_recording(last)


def test_a_broken_frame_is_skipped_named_and_counted(tmp_path, caplog):
    good = compressed(flat(77), "png")
    messages = [good, altered(good, data=good.data[:40]), good]
    bag = open_recording(write_bag(tmp_path / "drive", {f"{CAMERA}/compressed": messages}))
    assert ([frame.name for frame in bag], bag.skipped) == (["000000", "000002"], 1)
    assert "message 1 of /front/image_raw/compressed" in caplog.text


def test_several_cameras_are_listed_and_one_can_be_chosen(tmp_path):
    bag = write_bag(tmp_path / "drive", {CAMERA: FRAMES, "/rear": [raw(flat(9), "mono8")] * 3})
    with pytest.raises(RecordingError, match=f"--topic.*{CAMERA}, /rear"):
        open_recording(bag)
    with pytest.raises(RecordingError, match="no images on /side"):
        open_recording(bag, "/side")
    assert levels(open_recording(bag, "rear")) == [9] * 3


def test_a_bag_without_images_says_so(tmp_path):
    with pytest.raises(RecordingError, match="no Image or CompressedImage"):
        open_recording(write_bag(tmp_path / "drive", {"/camera_info": [500.0]}))


def test_a_video_keeps_its_colours_and_times_under_any_name(tmp_path):
    frames = list(open_recording(write_video(tmp_path / "http: 10:30.mp4", [bars(47, 63)] * 3)))
    assert [frame.time for frame in frames] == [0, PERIOD, 2 * PERIOD]
    np.testing.assert_allclose(bar_colours(frames[-1].rgb), COLOURS, atol=4)


def test_a_phones_sideways_video_is_upright(tmp_path):
    data = write_video(tmp_path / "phone.mp4", [bars()] * 2).read_bytes()
    # The track's display matrix, turned a quarter clockwise.
    at = data.index(b"tkhd") + 44
    turn = np.array([0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30], ">i4").tobytes()
    (tmp_path / "phone.mp4").write_bytes(data[:at] + turn + data[at + len(turn) :])
    rgb = next(iter(open_recording(tmp_path / "phone.mp4"))).rgb
    np.testing.assert_allclose(bar_colours(rgb.swapaxes(0, 1)), COLOURS, atol=4)


def test_a_video_cut_short_gives_what_it_has_or_says_why_not(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (30, 48, 64, 3), np.uint8)
    for name in ("cut.mkv", "cut.mp4"):
        data = write_video(tmp_path / name, noise).read_bytes()
        (tmp_path / name).write_bytes(data[: len(data) // 2])
    assert 5 < len(levels(open_recording(tmp_path / "cut.mkv"))) < 30
    with pytest.raises(RecordingError, match="cut off") as caught:
        open_recording(tmp_path / "cut.mp4")
    assert isinstance(caught.value.__cause__, av.FFmpegError)


@pytest.mark.parametrize("stray", ["old.bag", "metadata.yaml"])
def test_a_folder_of_images_with_a_stray_file_is_not_a_bag(tmp_path, stray):
    write_png(tmp_path / "frame.png", flat(7))
    (tmp_path / stray).touch()
    assert open_recording(tmp_path).kind == "images"


def test_a_folder_skips_a_broken_file(tmp_path, caplog):
    (write_folder(tmp_path, FRAMES) / "frame1.png").write_bytes(b"")
    folder = open_recording(tmp_path)
    assert (levels(folder), folder.skipped) == ([10, 30], 1)
    assert "frame1.png" in caplog.text


@pytest.mark.parametrize(("name", "cause"), [("gone", "does not exist"), (".", "holds no images")])
def test_nothing_to_read_is_an_error(tmp_path, name, cause):
    with pytest.raises(RecordingError, match=cause):
        open_recording(tmp_path / name)
