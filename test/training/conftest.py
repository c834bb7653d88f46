import pytest
import yaml

from camfrn_ros.imaging.files import write_png
from camfrn_ros.synthesis.drive import Drive

SOURCE = {"layout": "camvid", "path": "camvid", "credit": "the drive", "licence": "Apache-2.0"}
ENCODER = "mobilenetv4_conv_small_050"
PERCEPTUAL = {"perceptual": "resnet10t", "content_layers": ["act1"], "discriminator_width": 4}
# The shipped recipes, shrunk to take a moment and to download nothing.
TINY = {
    "camfrn-rt": {"network": {"encoder": ENCODER, "pretrained": False, "work_height": 96}},
    "camfrn": {
        "network": {"classifier": ENCODER, "segmenter": ENCODER, "pretrained": False}
        | {"segmenter_width": 8, "width": 16, "latent": 16, "blocks": 1}
        | {"restore_height": 72, "segment_height": 72},
        "losses": PERCEPTUAL | {"style_layers": ["act1"]},
        "stages": {
            name: {"schedule": {"steps": 2, "batch": 2}, "data": {"crop": [72, 72]}}
            for name in ("classifier", "segmenter", "generator")
        },
    },
    "otgan": {
        "network": {"grid_widths": [4, 8], "unet_widths": [4, 4], "columns": 2, "layers": 1}
        | {"work_height": 48},
        "losses": PERCEPTUAL | {"pretrained": False},
    },
}


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """The rendered drive, in CamVid's layout."""
    root, drive = tmp_path_factory.mktemp("data"), Drive(96, 128)
    for number, split in enumerate(["train"] * 20 + ["val"] * 2 + ["test"] * 2):
        rgb, labels = drive.scene(number / 2)
        write_png(root / "camvid" / split / f"f{number}.png", rgb)
        write_png(root / "camvid" / f"{split}annot" / f"f{number}.png", labels)
    return root


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The file of a tiny recipe, by the name of the shipped one that it extends."""
    folder, source = tmp_path_factory.mktemp("recipes"), SOURCE | {"heights": [96, 110]}
    data = {"train": [source], "validation": source, "validation_frames": 1}
    data |= {"crop": [64, 64], "final_crop": [96, 128], "teacher": None}
    schedule = {"steps": 4, "batch": 2, "warmup": 0, "checkpoint_every": 1, "precision": "no"}
    for name, changes in TINY.items():
        fields = {"extends": name, "data": data, "schedule": schedule} | changes
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(fields, sort_keys=False))
    return lambda name: folder / f"{name}.yaml"


@pytest.fixture(scope="session")
def train(tiny, data):
    from camfrn_training import run
    from camfrn_training.recipe import load_recipe

    def train(name, out, *overrides):
        recipe = load_recipe(tiny(name), overrides)
        return run.train(recipe, data, out, run.start_accelerator(recipe))

    return train
