import signal
import subprocess
import time

import numpy as np
import PIL.Image
import pytest
import yaml

from camfrn_ros.errors import RecordingError
from camfrn_ros.imaging.files import read_rgb
from camfrn_ros.recordings import open_recording
from support.bundles import mirror_bundle
from support.cli import COMMAND, camfrn, camfrn_process
from support.recordings import CAMERA, flat, read_bag, stamp, write_bag, write_folder, write_video


@pytest.fixture
def run(tmp_path):
    model = mirror_bundle(tmp_path / "model")
    return lambda source, out, *more: camfrn("run", source, "-o", out, "--model", model, *more)


def test_images_give_the_pipelines_results(tmp_path, pipeline, glare):
    source = write_folder(tmp_path / "in", [glare.flared])
    camfrn("run", source, "-o", tmp_path / "out", "--backend", "cpu", "--all")
    result = pipeline(glare.flared, pipeline.available)
    for folder, field in (("restored",) * 2, ("labels",) * 2, ("flare", "flare_map")):
        written = PIL.Image.open(tmp_path / "out" / folder / "frame0.png")
        np.testing.assert_array_equal(written, getattr(result, field))


def test_a_video_gives_a_video_and_its_labels(tmp_path, run):
    run(write_video(tmp_path / "in.mp4", [flat(40), flat(200)]), tmp_path / "out")
    levels = [frame.rgb.mean() for frame in open_recording(tmp_path / "out" / "restored.mp4")]
    assert levels == pytest.approx([40, 200], abs=3)
    assert read_rgb(tmp_path / "out/labels/000001.png").all()


@pytest.mark.parametrize("name", ["in", "in.bag"])
def test_a_bag_gives_a_bag_of_the_nodes_topics_with_the_same_stamps(tmp_path, run, name):
    topics = {"/front/camera_info": [500.0, None], CAMERA: [flat(51), flat(204)]}
    run(write_bag(tmp_path / name, topics), tmp_path / "out")
    written = {k.removeprefix("/camfrn/output/"): v for k, v in read_bag(tmp_path / "out").items()}
    assert [each.data for each in written.pop("flare_score")] == pytest.approx([0.2, 0.8], abs=1e-3)
    assert set(written) == {"image", "labels", "camera_info"}
    for messages in written.values():
        headers = [(m.header.stamp.sec * 10**9 + m.header.stamp.nanosec) for m in messages]
        assert (headers, messages[0].header.frame_id) == ([stamp(0), stamp(1)], "optical")
    assert written["camera_info"][1].k[0] == 500
    assert [each.data[0] for each in written["image"] + written["labels"]] == [51, 204, 0, 1]
    about = yaml.safe_load((tmp_path / "out/metadata.yaml").read_text())
    assert about["rosbag2_bagfile_information"]["storage_identifier"] == "sqlite3"


def test_record_makes_a_bag_of_a_video(tmp_path):
    video = write_video(tmp_path / "in.mp4", [flat(40)] * 3)
    camfrn("record", video, "-o", tmp_path / "bag", "--size", "16x12")
    found = [(frame.stamp, frame.rgb.shape) for frame in open_recording(tmp_path / "bag")]
    assert found == [(n * 40_000_000, (12, 16, 3)) for n in range(3)]


def test_nothing_is_overwritten_unasked_and_an_input_never(tmp_path, run):
    sources = {
        "images": write_folder(tmp_path / "out" / "restored", [flat(1)]),
        "video": write_video(tmp_path / "in.mp4", [flat(1)] * 2),
        "bag": write_bag(tmp_path / "in", {CAMERA: [flat(1)]}),
    }
    for kind, source in sources.items():
        run(source, tmp_path / kind)
        with pytest.raises(RecordingError, match="exists"):
            run(source, tmp_path / kind)
    assert "1 frames written" in run(sources["images"], tmp_path / "images", "--overwrite")
    for kind, out in {"images": "out", "video": "in.mp4", "bag": "in"}.items():
        with pytest.raises(RecordingError, match=r"part of the input|exists"):
            run(sources[kind], tmp_path / out, "--overwrite")


def test_two_inputs_with_one_stem_are_refused(tmp_path, run):
    PIL.Image.fromarray(flat(1)).save(write_folder(tmp_path / "in", [flat(1)]) / "frame0.jpg")
    with pytest.raises(RecordingError, match=r"frame0\.jpg and frame0\.png"):
        run(tmp_path / "in", tmp_path / "out")


@pytest.mark.parametrize(("out", "started"), [("bag", "bag/bag.db3"), (".", "labels/000003.png")])
def test_ctrl_c_leaves_a_readable_output(tmp_path, out, started):
    frames = [flat(n % 250) for n in range(3000)]
    if out == "bag":
        source, result = write_bag(tmp_path / "in", {CAMERA: frames}), [tmp_path / "bag"]
        result.append("/camfrn/output/image")
    else:
        source, result = write_video(tmp_path / "in.mp4", frames), [tmp_path / "restored.mp4"]
    with subprocess.Popen([*COMMAND, "run", source, "-o", tmp_path / out]) as process:
        while not (tmp_path / started).exists():
            assert process.poll() is None
            time.sleep(0.05)
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
    recording = open_recording(*result)
    assert 0 < len(list(recording)) < len(frames)
    assert recording.skipped == 0


def test_an_error_is_one_line_and_a_failing_status(tmp_path):
    done = camfrn_process("run", tmp_path / "gone.mp4", "-o", tmp_path)
    assert (done.returncode, done.stderr) == (1, f"error: {tmp_path}/gone.mp4 does not exist\n")
