"""Replace the dozen operators of an encoder's self-attention with ONNX Runtime's one."""

from typing import Any

import onnx
from onnxscript import ir, rewriter


def fuse_attention(model: onnx.ModelProto) -> onnx.ModelProto:
    """Attention of any other form, such as that with relative positions, is left as it is."""
    return rewriter.rewrite(model, [rewriter.pattern.RewriteRule(_plain, _fused, _fits, remove_nodes=False)])


def _plain(op: Any, query: Any, key: Any, value: Any, scale: Any) -> Any:
    anything = rewriter.pattern.ANY_VALUE

    def by_head(x: Any, order: list[int], name: str) -> Any:
        return op.Transpose(op.Reshape(x, anything, _outputs=[name]), perm=order)

    scores = op.MatMul(by_head(query, [0, 2, 1, 3], "heads"), by_head(key, [0, 2, 3, 1], "key_heads")) * scale
    # How transformers exports "every position may be attended to".
    mask = op.Where(op.Expand(op.GreaterOrEqual(anything, 0), anything, _outputs=["allowed"]), 0.0, anything)
    attended = op.MatMul(op.Softmax(scores + mask, axis=-1), by_head(value, [0, 2, 1, 3], "value_heads"))
    return op.Reshape(op.Transpose(attended, perm=[0, 2, 1, 3]), anything, _outputs=["joined"])


def _fits(_: Any, scale: ir.Value, heads: ir.Value, joined: ir.Value, **others: Any) -> bool:
    shapes = [value.shape for value in (others["query"], others["key"], others["value"], joined)]
    return scale.const_value is not None and isinstance(heads.shape[2], int) and all(len(s) == 3 for s in shapes)


def _fused(op: Any, query: ir.Value, key: ir.Value, value: ir.Value, scale: ir.Value, heads: ir.Value, **_: Any) -> Any:
    factor = scale.const_value.numpy().item()
    return op.MultiHeadAttention(query, key, value, num_heads=heads.shape[2], scale=factor, _domain="com.microsoft")
