"""Turn a graph's large matrix products into 8-bit ones, whose answer for a token depends on no other input.

ONNX Runtime's dynamic quantisation has one scale for a whole batch, which is further off and makes an answer depend
on its neighbours; its block-wise `MatMulNBits` is nearly twice as slow.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from dialogkit.runtime.sequences import Tokens

_SMALLEST = 256  # narrower products cost little, and stay exact
_LARGEST_WEIGHT = 64  # x86 without VNNI adds pairs of products in 16 bits, and 2 * 255 * 64 just fits
_EVEN = 3  # tokens are of even size if the largest is at most this many times the median
_HEADROOM = 1.3  # over the largest entry in the samples


def quantise(model: onnx.ModelProto, samples: Sequence[Tokens]) -> onnx.ModelProto:
    """`samples` are inputs of the graph, which show how large each product's inputs get."""
    rewriter = _Rewriter(model.graph)
    seen = _activations(model, list(rewriter.products), samples)
    for node in model.graph.node:
        if products := rewriter.products.pop(node.input[0] if node.op_type == "MatMul" else "", None):
            rewriter.replace(products, seen[node.input[0]])
        if node.output[0] not in rewriter.replaced:
            rewriter.nodes.append(node)
    used = {name for node in rewriter.nodes for name in node.input}
    tensors = [numpy_helper.from_array(array, name) for name, array in rewriter.constants.items() if name in used]
    graph = helper.make_graph(rewriter.nodes, model.graph.name, model.graph.input, model.graph.output, tensors)
    versions = {opset.domain: opset.version for opset in model.opset_import} | {"com.microsoft": 1}
    opsets = [helper.make_opsetid(*opset) for opset in versions.items()]
    return helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version, functions=model.functions)


def _activations(model: onnx.ModelProto, names: list[str], samples: Sequence[Tokens]) -> dict[str, np.ndarray]:
    """[tokens, width] of each named value inside the graph, without signs."""
    opened = onnx.ModelProto()
    opened.CopyFrom(model)
    opened.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = onnxruntime.InferenceSession(opened.SerializeToString(), providers=["CPUExecutionProvider"])
    runs = [session.run(names, {"tokens": tokens[None]}) for tokens in samples]
    return {
        name: np.abs(np.concatenate([array.reshape(-1, array.shape[-1]) for array in arrays]))
        for name, *arrays in zip(names, *runs, strict=True)
    }


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self.nodes: list[onnx.NodeProto] = []
        self.replaced: set[str] = set()  # the outputs that new nodes give
        self.products: dict[str, list[onnx.NodeProto]] = defaultdict(list)  # by their input
        self._readers: dict[str, list[onnx.NodeProto]] = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node)
            shape = np.shape(self.constants.get(node.input[1], 0)) if node.op_type == "MatMul" else ()
            if len(shape) == 2 and min(shape) >= _SMALLEST:
                self.products[node.input[0]].append(node)

    def _add(self, operator: str, *inputs: str | np.ndarray, output: str = "", domain: str = "") -> str:
        name = f"quantise.{len(self.nodes)}"
        names = [given if isinstance(given, str) else f"{name}.{place}" for place, given in enumerate(inputs)]
        self.constants |= {n: given for n, given in zip(names, inputs, strict=True) if not isinstance(given, str)}
        self.nodes.append(helper.make_node(operator, names, [output or name], domain=domain))
        self.replaced.add(output)
        return output or name

    def replace(self, products: list[onnx.NodeProto], seen: np.ndarray) -> None:
        """Rewrite the products that share an input, given the sizes that it was `seen` to have.

        Channels are first evened out against the weights, as in SmoothQuant (Xiao et al. 2023). If tokens are then
        of even size, one fixed scale serves them all. If not, each is scaled by its own largest entry.
        """
        x, weights = products[0].input[0], [self.constants[node.input[1]] for node in products]
        evening = np.sqrt(np.maximum(np.abs(np.hstack(weights)).max(1), 1e-6) / np.maximum(seen.max(0), 1e-3))
        sizes, largest = (seen * evening).max(1), ""
        if sizes.max() <= _EVEN * np.median(sizes):
            x, weights = self._add("Mul", x, evening), [weight / evening[:, None] for weight in weights]
        else:
            largest = self._add("ReduceMax", self._add("Abs", x), np.array([-1]))
            x = self._add("Mul", x, self._add("Reciprocal", largest))
        step = np.array((1 if largest else _HEADROOM * sizes.max()) / 127, np.float32)
        zero = np.array(128, np.uint8)
        x = self._add("QuantizeLinear", x, step, zero)
        for node, weight in zip(products, weights, strict=True):
            scales = np.maximum(np.abs(weight).max(0), 1e-12) / _LARGEST_WEIGHT
            inputs = ("MatMulIntegerToFloat", x, np.round(weight / scales).astype(np.int8), step, scales, zero)
            self.replaced.add(y := node.output[0])
            if largest:
                self._add("Mul", self._add(*inputs, domain="com.microsoft"), largest, output=y)
            elif adder := self._bias_adder(y, len(scales)):
                self._add(*inputs, "", adder.input[1], output=adder.output[0], domain="com.microsoft")
            else:
                self._add(*inputs, output=y, domain="com.microsoft")

    def _bias_adder(self, y: str, width: int) -> onnx.NodeProto | None:
        """The node that adds a bias to `y`, if nothing else reads it."""
        readers = self._readers[y]
        adds = [node.op_type for node in readers] == ["Add"]
        return readers[0] if adds and np.shape(self.constants.get(readers[0].input[1], 0)) == (width,) else None
