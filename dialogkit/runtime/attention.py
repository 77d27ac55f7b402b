"""Multi-head attention in plain matrix products, which train faster on a CPU than the fused kernel."""

import math

from torch import Tensor, nn


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key_value, self.out = (nn.Linear(width, width * n) for n in (1, 2, 1))

    def forward(self, queries: Tensor, context: Tensor, bias: Tensor | None = None) -> Tensor:
        """`bias` is added to the scores, [batch, heads, queries, context]."""
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(queries), *self.key_value(context).chunk(2, -1))
        )
        scores = (query / math.sqrt(query.shape[-1])) @ key.transpose(2, 3)
        weights = (scores if bias is None else scores + bias).softmax(-1)
        return self.out((weights @ value).transpose(1, 2).flatten(2))
