"""Turn a graph's large matrix products into 8-bit ones.

Each token is scaled by its own largest entry, and each weight column by its own. ONNX Runtime's dynamic
quantisation has one scale for a whole batch, which is further off and makes an answer depend on its
neighbours; its block-wise `MatMulNBits` is nearly twice as slow.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

_SMALLEST = 256  # narrower products cost little, and stay exact
_LARGEST_WEIGHT = 64  # x86 without VNNI adds pairs of products in 16 bits, and 2 * 255 * 64 just fits


def quantise(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    constants = {"last_axis": np.array([-1]), "step": np.array(1 / 127, np.float32), "zero": np.array(128, np.uint8)}
    constants = {f"quantise.{name}": value for name, value in constants.items()}
    last_axis, step, zero = constants
    nodes, scaled = [], set()
    for node in graph.node:
        weight = weights.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or len(weight.dims) != 2 or min(weight.dims) < _SMALLEST:
            nodes.append(node)
            continue
        (x, w), (y,) = node.input, node.output
        matrix = numpy_helper.to_array(weight)
        scales = np.maximum(np.abs(matrix).max(0), 1e-12) / _LARGEST_WEIGHT
        constants |= {f"{w}.int8": np.round(matrix / scales).astype(np.int8), f"{w}.scales": scales}
        if x not in scaled:
            scaled.add(x)
            nodes += [
                helper.make_node("Abs", [x], [f"{x}.abs"]),
                helper.make_node("ReduceMax", [f"{x}.abs", last_axis], [f"{x}.max"]),
                helper.make_node("Reciprocal", [f"{x}.max"], [f"{x}.inverse"]),
                helper.make_node("Mul", [x, f"{x}.inverse"], [f"{x}.unit"]),
                helper.make_node("QuantizeLinear", [f"{x}.unit", step, zero], [f"{x}.uint8"]),
            ]
        inputs = [f"{x}.uint8", f"{w}.int8", step, f"{w}.scales", zero]
        nodes.append(helper.make_node("MatMulIntegerToFloat", inputs, [f"{y}.unscaled"], domain="com.microsoft"))
        nodes.append(helper.make_node("Mul", [f"{y}.unscaled", f"{x}.max"], [y]))
    used = {name for node in nodes for name in node.input}
    tensors = [*weights.values(), *(numpy_helper.from_array(value, name) for name, value in constants.items())]
    kept = [tensor for tensor in tensors if tensor.name in used]
    rebuilt = helper.make_graph(nodes, graph.name, graph.input, graph.output, kept, value_info=graph.value_info)
    opsets = [*model.opset_import, helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(rebuilt, opset_imports=opsets, ir_version=model.ir_version, functions=model.functions)
