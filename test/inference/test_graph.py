import dataclasses

import numpy as np
import pytest
from onnx import TensorProto

from camfrn_ros.inference.agreement import disagreement
from camfrn_ros.inference.bundle import load_bundle
from camfrn_ros.inference.cpu import CpuBackend
from camfrn_ros.inference.graph import keep_outputs, stages, to_fp16
from support.bundles import SHIPPED
from support.graphs import check_tensorrt_rules


def runner(bundle):
    backend = CpuBackend(bundle)
    return lambda rgb: backend.run(rgb, bundle.outputs)


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("derive", [lambda graph: graph, to_fp16], ids=["fp32", "fp16"])
def test_a_shipped_graph_keeps_tensorrts_rules(name, derive):
    check_tensorrt_rules(derive(load_bundle(name).graph))


@pytest.mark.parametrize("name", SHIPPED)
def test_the_fp16_graph_has_fp16_convolutions_and_agrees_on_the_cpu(name):
    bundle = load_bundle(name)
    half = dataclasses.replace(bundle, graph=to_fp16(bundle.graph))
    weights = {tensor.name: tensor.data_type for tensor in half.graph.graph.initializer}
    kernels = {weights[node.input[1]] for node in half.graph.graph.node if node.op_type == "Conv"}
    assert kernels == {TensorProto.FLOAT16}
    assert disagreement(runner(half), runner(bundle), 180, 240) is None


def test_an_output_that_is_not_wanted_is_not_computed(pipeline):
    graph = keep_outputs(pipeline.bundle.graph, {"restored"}).graph
    assert [output.name for output in graph.output] == ["restored"]
    assert not {"ArgMax", "Softmax"} & {node.op_type for node in graph.node}


def test_the_stages_that_bench_times_hold_no_convolution_and_all_of_them(pipeline):
    graphs = [*stages(pipeline.bundle.graph).values(), pipeline.bundle.graph]
    first, last, whole = ([node.op_type for node in each.graph.node] for each in graphs)
    assert (first.count("Conv"), last.count("Conv")) == (0, whole.count("Conv"))
    assert "Resize" in first and "ArgMax" not in last


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("restored", lambda found: found // 2),
        ("labels", lambda found: found + 1),
        ("flare_score", lambda found: np.float32("nan")),
        ("confidence", lambda found: found[1:]),
    ],
)
def test_a_disagreement_names_the_output(pipeline, name, spoil):
    reference = runner(pipeline.bundle)

    def spoilt(rgb):
        outputs = reference(rgb)
        return outputs | {name: spoil(outputs[name])}

    assert name in disagreement(spoilt, reference, 36, 48)
