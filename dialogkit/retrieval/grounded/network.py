"""The grounded retriever's network: a scaled cosine, plus a small network over grounding features."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialogkit.retrieval.grounded.features import PRIOR, feature_sizes
from dialogkit.retrieval.grounded.scorer import SCALE
from dialogkit.runtime.encoder import Encoder
from dialogkit.runtime.network import Network

_HIDDEN = 128


class GroundedNetwork(Network):
    """Untrained, it ranks by the pretrained encoder's cosine and the prior worth of each mention."""

    def __init__(self, encoder: Encoder, attributes: int) -> None:
        super().__init__()
        self.encoder = encoder
        self._sizes = pair_size, context_size = feature_sizes(attributes)
        self.shift = nn.Linear(context_size, encoder.width, bias=False)
        self.from_pair = nn.Linear(pair_size, _HIDDEN)
        self.from_context = nn.Linear(encoder.width + context_size, _HIDDEN)
        self.from_reply = nn.Linear(encoder.width, _HIDDEN, bias=False)
        self.drop = nn.Dropout(0)
        self.out = nn.Linear(_HIDDEN, 1)
        self.direct = nn.Linear(pair_size, 1, bias=False)
        for layer in (self.shift, self.out, self.direct):
            nn.init.zeros_(layer.weight)
        nn.init.zeros_(self.out.bias)
        self.direct.weight.data[0, : len(PRIOR)] = torch.as_tensor(PRIOR) / 4

    def scores(self, contexts: Tensor, facts: Tensor, replies: Tensor, pairs: Tensor) -> Tensor:
        """[contexts, replies]. Vectors are of unit length; `replies` is [contexts or 1, replies, width]."""
        queries = contexts + 0.1 * self.shift(facts)
        cosines = (replies @ queries.unsqueeze(-1)).squeeze(-1)
        size = math.sqrt(contexts.shape[-1]) / 4
        asked = self.from_context(torch.cat([size * contexts, facts], -1)).unsqueeze(1)
        hidden = functional.gelu(2 * self.from_pair(pairs) + asked + self.from_reply(size * replies))
        return SCALE * (cosines - 0.5) + (4 * self.direct(pairs) + 2 * self.out(self.drop(hidden))).squeeze(-1)

    def step(self, *inputs: Tensor) -> tuple[Tensor]:
        return (self.scores(*inputs),)

    def step_example(self) -> list[tuple[Tensor, dict[int, str]]]:
        width, by_context, by_reply = self.encoder.width, {0: "contexts"}, {0: "contexts", 1: "replies"}
        return [
            (torch.zeros(3, width), by_context),
            (torch.zeros(3, self._sizes[1]), by_context),
            (torch.zeros(3, 5, width), by_reply),
            (torch.zeros(3, 5, self._sizes[0]), by_reply),
        ]
