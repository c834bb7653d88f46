"""Variants of a bundle's graph, derived on first use. Nodes are in topological order."""

import copy
from collections.abc import Collection, Iterable

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

CONVOLUTIONS = ("Conv", "ConvTranspose")


def needed_for(graph: onnx.GraphProto, tensors: Iterable[str]) -> set[str]:
    """The tensors, and every tensor that they are computed from."""
    needed = set(tensors)
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
    return needed - {""}


def keep_outputs(model: onnx.ModelProto, outputs: Collection[str]) -> onnx.ModelProto:
    """A copy that computes only `outputs`. ONNX Runtime would run every node, wanted or not."""
    pruned = copy.deepcopy(model)
    graph = pruned.graph
    needed = needed_for(graph, outputs)
    for node in [node for node in graph.node if not needed.intersection(node.output)]:
        graph.node.remove(node)
    for tensors in (graph.output, graph.initializer, graph.value_info):
        for index in reversed(range(len(tensors))):
            if tensors[index].name not in needed:
                del tensors[index]
    return pruned


def up_to(model: onnx.ModelProto, tensors: Collection[str]) -> onnx.ModelProto:
    """A copy that stops at some of its float tensors."""
    opened = copy.deepcopy(model)
    opened.graph.ClearField("output")
    opened.graph.output.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in tensors
    )
    return keep_outputs(opened, tensors)


def stages(model: onnx.ModelProto) -> dict[str, onnx.ModelProto]:
    """The graph up to where its network begins, and up to where that ends."""
    graph = model.graph
    layers = [node for node in graph.node if node.op_type in CONVOLUTIONS]
    if not layers:
        return {}
    inner = needed_for(graph, [node.input[0] for node in layers])
    ends = [node.output[0] for node in layers if node.output[0] not in inner]
    return {"first": up_to(model, layers[0].input[:1]), "last": up_to(model, ends)}


def to_fp16(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy whose network, from its first convolutions to its last, runs in FP16.

    The full-resolution stage stays in FP32: it subtracts nearly equal amounts of light, and FP16
    would move dark pixels by several grey levels.
    """
    model = onnx.shape_inference.infer_shapes(model)
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    types = {t.name: t.type.tensor_type.elem_type for t in (*graph.value_info, *graph.output)}
    types |= {name: tensor.data_type for name, tensor in constants.items()}
    convolved = [node.output[0] for node in graph.node if node.op_type in CONVOLUTIONS]
    network = needed_for(graph, convolved)
    # The tensors that exist in each precision. An FP16 twin has its own name.
    in_fp16: set[str] = set()
    only_fp16: set[str] = set()
    nodes: list[onnx.NodeProto] = []

    def as_fp16(name: str) -> str:
        if name not in in_fp16 and name in constants:
            values = numpy_helper.to_array(constants[name]).astype(np.float16)
            graph.initializer.append(numpy_helper.from_array(values, f"{name}.fp16"))
        elif name not in in_fp16:
            nodes.append(helper.make_node("Cast", [name], [f"{name}.fp16"], to=TensorProto.FLOAT16))
        in_fp16.add(name)
        return f"{name}.fp16"

    for node in map(copy.deepcopy, graph.node):
        inside = network.intersection(node.output) and only_fp16.intersection(node.input)
        if node.op_type not in CONVOLUTIONS and (not inside or node.op_type == "Cast"):
            nodes.append(node)
            continue
        # Resize's other inputs are coordinates, which ONNX wants in FP32.
        for index, name in enumerate(node.input[: 1 if node.op_type == "Resize" else None]):
            if types.get(name) == TensorProto.FLOAT:
                node.input[index] = as_fp16(name)
        nodes.append(node)
        for index, name in enumerate(node.output):
            if types.get(name) == TensorProto.FLOAT:
                node.output[index] = f"{name}.fp16"
                in_fp16.add(name)
                only_fp16.add(name)
                # Pruned below, unless an FP32 node reads it.
                nodes.append(
                    helper.make_node("Cast", [f"{name}.fp16"], [name], to=TensorProto.FLOAT)
                )
    graph.ClearField("node")
    graph.node.extend(nodes)
    return keep_outputs(model, [output.name for output in graph.output])
