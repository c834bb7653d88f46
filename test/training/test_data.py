import pickle
import zipfile

import numpy as np
import PIL.Image
import pytest

from camfrn_ros.errors import TrainingError
from camfrn_ros.imaging.files import read_rgb, write_png
from camfrn_ros.imaging.palette import VOID, CamVid
from camfrn_training.data.folds import entries_of
from camfrn_training.data.labels import CAMVID, PERSON, LabelSet
from camfrn_training.data.layouts import list_entries
from camfrn_training.data.samples import TrainingSamples
from camfrn_training.recipe import load_recipe
from support.cli import camfrn
from support.recordings import flat

GREY = np.zeros((24, 32), np.uint8)
RED = np.broadcast_to(np.uint8([220, 20, 60]), (24, 32, 3)).copy()


@pytest.mark.parametrize(
    ("layout", "image", "label", "stored", "expected"),
    [
        ("camvid", "train/a.png", "trainannot/a.png", GREY + 9, CamVid.PEDESTRIAN),
        ("kitti", "train/image_2/a.png", "train/semantic_rgb/a.png", RED, CamVid.PEDESTRIAN),
        (
            "idd_lite",
            "leftImg8bit/train/0/a_image.png",
            "gtFine/train/0/a_label.png",
            GREY + 2,
            PERSON,
        ),
        ("folder", "images/a.png", "labels/a.png", GREY + 255, VOID),
        ("folder", "images/a.png", "labels/a.png", RED, CamVid.PEDESTRIAN),
        ("folder", "a.png", "other/a.png", GREY, VOID),
    ],
)
def test_each_layout_gives_camvids_ids(tmp_path, layout, image, label, stored, expected):
    write_png(tmp_path / image, flat(5))
    write_png(tmp_path / label, stored)
    (entry,) = list_entries(layout, tmp_path)
    assert (entry.load().labels == expected).all()


def test_camvids_void_is_read_in_a_worker_that_was_not_forked(tmp_path):
    write_png(tmp_path / "train/a.png", flat(5))
    write_png(tmp_path / "trainannot/a.png", GREY + VOID)
    (entry,) = pickle.loads(pickle.dumps(list_entries("camvid", tmp_path)))
    assert (entry.load().labels == VOID).all()


def test_a_palette_label_is_read_by_its_indices(tmp_path):
    picture = PIL.Image.fromarray(GREY + 1).convert("P")
    picture.putpalette([0, 0, 0, 200, 10, 10])
    picture.save(tmp_path / "label.png")
    assert (CAMVID.read(tmp_path / "label.png") == 1).all()


def test_ids_that_count_from_one_are_refused(tmp_path):
    write_png(tmp_path / "label.png", GREY + 2)
    with pytest.raises(TrainingError, match="class id 2; ids are 0 to 1"):
        LabelSet.of({"road": (1, 2, 3), "car": (4, 5, 6)}).read(tmp_path / "label.png")


def test_reside_pairs_each_hazy_image_with_its_clear_one(tmp_path, tiny):
    write_png(tmp_path / "clear/0001.png", flat(10))
    for name in ("0001_0.8_0.1", "0001_1_0.2"):
        write_png(tmp_path / f"hazy/{name}.png", flat(150))
    assert len(list_entries("reside", tmp_path)) == 2
    source = [f"data.train.0.{each}" for each in ("layout=reside", "path=.", "recorded=1")]
    sample = TrainingSamples(load_recipe(tiny("otgan"), source).data, tmp_path, 0)[0]
    assert (sample.image.mean(), sample.target.mean(), sample.has_haze) == (150, 10, True)


def test_a_sample_depends_on_its_number_alone_and_some_are_clean(tiny, data):
    recipe = load_recipe(tiny("camfrn-rt"))
    samples = [TrainingSamples(recipe.data, data, 0)[number] for number in range(60)]
    np.testing.assert_array_equal(
        TrainingSamples(recipe.data, data, 0)[41].image, samples[41].image
    )
    clean = [np.array_equal(each.image, each.target) for each in samples]
    assert clean == [not (each.has_flare or each.has_haze) for each in samples]
    assert 0.15 < np.mean(clean) < 0.45


def test_the_folds_halve_the_frames_and_a_tenth_validates(tiny, data):
    def names(fold, part):
        section = load_recipe(tiny("camfrn"), [f"data.fold={fold}"]).data
        return {entry.image.name for entry in entries_of(section.train[0], data, section, part)}

    train, validation, test = (names(1, part) for part in ("train", "validation", "test"))
    assert (len(train), len(validation), len(test), len(train | validation | test)) == (
        9,
        1,
        10,
        20,
    )
    assert names(2, "test") == train | validation


def test_check_names_every_fault(tmp_path):
    for name, stored in {
        "good": GREY,
        "small": GREY[:9],
        "wide": GREY + 40,
        "odd": RED // 2,
    }.items():
        write_png(tmp_path / f"images/{name}.png", flat(5))
        write_png(tmp_path / f"labels/{name}.png", stored)
    faults = (
        r"(?s)3 of 4.*odd.png holds \[110, 10, 30\].*small.* in size.*wide.png holds class id 40"
    )
    with pytest.raises(TrainingError, match=faults):
        camfrn("data", "check", tmp_path, "--layout", "folder")


def test_preview_writes_a_sheet(tiny, data, tmp_path):
    camfrn(
        "data", "preview", tiny("camfrn-rt"), "--data", data, "-o", tmp_path / "a.png", "--count", 3
    )
    assert read_rgb(tmp_path / "a.png").shape == (2 * 64, 6 * 64, 3)


def test_a_download_is_whole_or_absent(data, tmp_path):
    archive = tmp_path / "master.zip"
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("SegNet/CamVid/train/../../../stray.png", "")
        for path in data.glob("camvid/*/*"):
            members.write(path, f"SegNet/CamVid/{path.parent.name}/{path.name}")
    assert "24 frames" in camfrn("data", "download", tmp_path / "a", "--url", archive.as_uri())
    archive.write_bytes(archive.read_bytes()[:5000])
    with pytest.raises(TrainingError, match="cannot download"):
        camfrn("data", "download", tmp_path / "b", "--url", archive.as_uri())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "master.zip"]
