"""The rules that a graph must keep for TensorRT 10.3, which TensorRT-RTX would not enforce."""

import onnx
from onnx import TensorProto, helper

# Each of these is in the operator table of onnx-tensorrt 10.3.
OPERATORS = """
Add ArgMax AveragePool Cast Clip Concat Conv ConvTranspose Div Erf Exp Expand Gather
InstanceNormalization GlobalAveragePool Max MaxPool Min Mod Mul Neg Pad ReduceMax ReduceMean
ReduceMin ReduceSum Relu Reshape Resize Shape Sigmoid Slice Softmax Split Sqrt Squeeze Sub Transpose
Unsqueeze GreaterOrEqual Identity Tanh Abs Reciprocal Pow
"""


def check_tensorrt_rules(model):
    onnx.checker.check_model(model, full_check=True)
    assert {(opset.domain, opset.version <= 20) for opset in model.opset_import} == {("", True)}
    graph = onnx.shape_inference.infer_shapes(model).graph
    tensors = *graph.input, *graph.value_info, *graph.output
    types = {tensor.name: tensor.type.tensor_type.elem_type for tensor in tensors}
    assert TensorProto.DOUBLE not in types.values()
    edges = {tensor.name for tensor in (*graph.input, *graph.output)}
    assert {name for name, kind in types.items() if kind == TensorProto.UINT8} <= edges
    assert {node.op_type for node in graph.node} <= set(OPERATORS.split())
    for node in graph.node:
        kinds = {types.get(name) for name in (*node.input, *node.output)}
        if TensorProto.UINT8 in kinds and node.op_type != "Shape":
            assert (node.op_type, kinds) == ("Cast", {TensorProto.UINT8, TensorProto.FLOAT})
        if node.op_type == "Resize":
            options = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            assert options["mode"] in (b"nearest", b"linear")
            assert not options.get("antialias")
