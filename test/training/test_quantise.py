import shutil

import cv2
import numpy as np
import pytest

from camfrn_ros.inference.bundle import INT8_FILE, load_bundle
from camfrn_ros.inference.cpu import CpuBackend
from camfrn_training import export
from camfrn_training.parent import load_parent
from camfrn_training.quantise import emulated, quantised
from camfrn_training.tasks import build_task


@pytest.fixture
def folder(pipeline, tmp_path):
    without = shutil.ignore_patterns(INT8_FILE)
    return shutil.copytree(pipeline.bundle.folder, tmp_path / "bundle", ignore=without)


def test_a_faithful_int8_graph_joins_the_bundle(folder, glare):
    layers = build_task(load_parent("camfrn-rt").recipe, pretrained=False).deploy().int8_layers
    export.add_int8(folder, layers, [glare.flared, glare.target])
    assert "QuantizeLinear" in {node.op_type for node in load_bundle(folder).int8_graph.graph.node}


def test_a_badly_calibrated_one_is_left_out(folder, glare, monkeypatch):
    black = [np.zeros_like(glare.flared)]
    monkeypatch.setattr(
        export, "quantised", lambda graph, layers, _: quantised(graph, layers, black)
    )
    export.add_int8(folder, "network", [glare.flared])
    assert load_bundle(folder).int8_graph is None


def test_the_shipped_int8_graph_is_close_to_fp32_on_any_cpu(pipeline, glare):
    bundle, outputs = pipeline.bundle, frozenset({"restored"})
    rough = emulated(bundle, bundle.int8_graph).run(glare.flared, outputs)["restored"]
    exact = CpuBackend(bundle).run(glare.flared, outputs)["restored"]
    assert 40 < cv2.PSNR(rough, exact) < 70
