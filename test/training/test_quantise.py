import shutil

import numpy as np
import pytest

from camfrn_ros.inference.bundle import INT8_FILE, load_bundle
from camfrn_ros.inference.cpu import has_vnni
from camfrn_training import export
from camfrn_training.quantise import quantised

pytestmark = pytest.mark.skipif(not has_vnni(), reason="this CPU has no VNNI")


@pytest.fixture
def folder(pipeline, tmp_path):
    without = shutil.ignore_patterns(INT8_FILE)
    return shutil.copytree(pipeline.bundle.folder, tmp_path / "bundle", ignore=without)


def test_a_faithful_int8_graph_joins_the_bundle(folder, glare):
    export.add_int8(folder, r"network\.merge", [glare.flared, glare.target])
    assert "QuantizeLinear" in {node.op_type for node in load_bundle(folder).int8_graph.graph.node}


def test_a_badly_calibrated_one_is_left_out(folder, glare, monkeypatch):
    black = [np.zeros_like(glare.flared)]
    monkeypatch.setattr(
        export, "quantised", lambda graph, layers, _: quantised(graph, layers, black)
    )
    export.add_int8(folder, "network", [glare.flared])
    assert load_bundle(folder).int8_graph is None
