import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest

from camfrn_ros.errors import CamfrnError
from camfrn_ros.synthesis.drive import Drive
from support.bundles import mirror_bundle
from support.cli import camfrn, camfrn_process
from support.frames import raw
from support.recordings import CAMERA, flat, write_bag, write_folder

# The mirror returns these, so they are 10 and 5 levels from their targets, and classes 0 and 1.
INPUTS, TARGETS = [flat(100), flat(200)], [flat(110), flat(205)]
PSNR = np.mean(20 * np.log10(255 / np.array([10, 5])))
LABELS = [np.zeros((24, 32), np.uint8), np.repeat(np.uint8([0, 1, 1, 255]), 192).reshape(24, 32)]
IOU = {"dark": 80, "bright": 200 / 3}


@pytest.fixture
def model(tmp_path):
    return mirror_bundle(tmp_path / "model")


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(*arguments):
        camfrn("evaluate", "-o", tmp_path / "report", "--overwrite", *arguments)
        return json.loads((tmp_path / "report/report.json").read_text())

    return evaluate


@pytest.fixture
def suite(tmp_path):
    for name, frames in {"input": INPUTS, "target": TARGETS, "label": LABELS}.items():
        write_folder(tmp_path / "suite" / name, frames)
    return tmp_path / "suite"


def check_scores(report):
    (model,) = report["models"]
    assert model["figures"]["psnr"] == pytest.approx(PSNR, abs=1e-3)
    assert model["iou"] == pytest.approx(IOU, abs=1e-3)
    assert model["figures"]["miou"] == pytest.approx(np.mean([*IOU.values()]), abs=1e-3)


def test_a_suite_is_scored_against_its_folders(evaluate, suite, model):
    check_scores(evaluate(suite, "--model", model))


def test_topics_are_matched_by_stamp_across_gaps(evaluate, tmp_path, model):
    labels = [raw(flat(0), "mono8", stored=each) for each in LABELS]
    topics = {
        "/truth": [flat(0), TARGETS[0], None, TARGETS[1]],
        CAMERA: [None, INPUTS[0], flat(7), INPUTS[1]],
        "/ids": [None, labels[0], None, labels[1]],
    }
    bag = write_bag(tmp_path / "drive", topics)
    report = evaluate(bag, "--target", "/truth", "--labels", "/ids", "--model", model)
    check_scores(report)
    assert report["input"]["frames_with"] == {"target": 2, "labels": 2}


def test_truth_that_matches_no_frame_is_an_error(evaluate, suite, tmp_path, model):
    other = write_folder(tmp_path / "other", [flat(0, (12, 12))])
    with pytest.raises(CamfrnError, match=r"nothing in .*other"):
        evaluate(suite, "--target", other, "--model", model)


def test_without_truth_it_follows_flare_change_and_flicker(evaluate, tmp_path, model):
    drive = write_folder(tmp_path / "drive", [flat(51), flat(51), flat(204)])
    (found,) = evaluate(drive, "--model", model)["models"]
    assert [score for _, score in found["timeline"]["flare_score"]] == [0.2, 0.2, 0.8]
    figures = found["figures"]
    assert (figures["change"], figures["flicker"], figures["flared_frames"]) == (0, 50, 33.333)
    assert "psnr" not in figures


@pytest.mark.parametrize("kind", ["flare", "haze"])
def test_an_injected_degradation_is_seeded_and_compares_models(evaluate, tmp_path, model, kind):
    drive = write_folder(tmp_path / "drive", [Drive().scene(second)[0] for second in range(3)])

    def figures(seed):
        models = "--model", "camfrn-rt", "--model", model
        report = evaluate(drive, "--degrade", kind, "--seed", seed, *models)
        return [each["figures"] for each in report["models"]]

    (ours, mirror), (again, _), (other, _) = figures(1), figures(1), figures(2)
    assert ours["gain"] > 0
    assert mirror["gain"] == 0
    assert ours["input_psnr"] == again["input_psnr"] == mirror["input_psnr"] != other["input_psnr"]
    assert 0 < ours["agreement_miou"] < 100
    assert "optimistic" in (tmp_path / "report/report.html").read_text()


def test_limits_set_the_exit_status(evaluate, suite, model, tmp_path):
    assert (
        evaluate(suite, "--model", model, "--min", "psnr=31", "--max", "change=0")["misses"] == []
    )
    limits = "--min", "miou=80", "--max", "live_p95_ms=50"
    done = camfrn_process("evaluate", suite, "--model", model, "-o", tmp_path / "new", *limits)
    assert done.returncode == 3
    assert "miou is 73.333, below 80" in done.stderr
    assert "live_p95_ms was not measured" in (tmp_path / "new/report.html").read_text()
    for limit in ("moiu=1", "miou=nan", "miou"):
        with pytest.raises(CamfrnError, match="miou"):
            evaluate(suite, "--min", limit)


def test_an_earlier_report_is_kept(evaluate, suite, model, tmp_path):
    evaluate(suite, "--model", model)
    with pytest.raises(CamfrnError, match="exists"):
        camfrn("evaluate", suite, "-o", tmp_path / "report")


def test_the_report_needs_no_other_file_and_names_stay_text(evaluate, tmp_path):
    name = "\"'><marquee onstart=alert(1)>{{7*7}}"
    model = mirror_bundle(tmp_path / name, classes=[name, "b"])
    drive = write_folder(tmp_path / f"{name}\udcff", INPUTS)
    (drive / "frame0.png").rename(drive / f"{name}.png")
    evaluate(drive, "--model", model, "--model", "camfrn-rt", "--degrade", "haze")
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(page := (tmp_path / "report/report.html").read_text())
    assert not [tag for tag, attributes in tags if tag == "marquee" or "onstart" in attributes]
    assert sum(name in text for text in texts) > 5
    sources = [each.get("src") or each.get("href") for _, each in tags]
    assert {source[:15] for source in sources if source} == {"data:image/jpeg"}
    assert not re.search(r"https?:|url\(", page)
