"""SUMBT (Lee et al. 2019): slots query the turn, a GRU follows them, and values are scored by distance."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from dialogkit.corpus.schema import Schema
from dialogkit.runtime.encoder import Encoder
from dialogkit.runtime.network import NEVER, Network
from dialogkit.tracking.sumbt.member import closed_values

_HEADS = 4


def _whitened(vectors: Tensor) -> Tensor:
    """The rows, centred and moved equally far apart, with a standard deviation of 1.

    An encoder gives "departure" and "destination" nearly the same vector. Slots that start so close attend to the
    same words, and with some seeds never part.
    """
    left, sizes, right = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    apart = (left * (sizes > 1e-4 * sizes[0])) @ right
    return apart / apart.std().clamp(min=1e-6)


class SumbtNetwork(Network):
    """`slot_texts` and `value_texts` are the [CLS] vectors of a frozen copy of the encoder."""

    slot_texts: Tensor
    value_texts: Tensor
    listed: Tensor  # [slots, values]: rows of `value_texts`, or -1

    def __init__(self, encoder: Encoder, schema: Schema, width: int) -> None:
        super().__init__()
        self.encoder = encoder
        columns, listed = closed_values(schema)
        self.register_buffer("listed", torch.as_tensor(listed), persistent=False)
        self.register_buffer("slot_texts", torch.zeros(len(listed), encoder.width))
        self.register_buffer("value_texts", torch.zeros(len(columns), encoder.width))
        self.attention = nn.MultiheadAttention(encoder.width, _HEADS, batch_first=True)
        self.initial = nn.Sequential(nn.Linear(encoder.width, width), nn.ReLU())
        self.gru = nn.GRUCell(encoder.width, width)
        self.output = nn.Sequential(nn.Dropout(0), nn.Linear(width, encoder.width), nn.LayerNorm(encoder.width))

    @torch.no_grad()
    def initialise(self) -> None:
        """Given the texts' vectors, a start from which a few epochs suffice. None of it changes what can be learnt."""
        width, attention = self.encoder.width, self.attention
        if len(self.slot_texts) > 1:
            self.slot_texts.copy_(2.5 * _whitened(self.slot_texts))
        attention.in_proj_weight[2 * width :] = 2 * nn.init.eye_(attention.out_proj.weight)  # pass tokens through
        self.gru.bias_hh.chunk(3)[1].add_(2)  # lean towards remembering
        # Outputs lie among the values' vectors, wherever this encoder puts them.
        self.output[-1].load_state_dict({"weight": 2 * self.value_texts.std(0), "bias": self.value_texts.mean(0)})

    def logits(
        self, tokens: Tensor, present: Tensor, hidden: Tensor, is_first: Tensor, sizes: Sequence[int]
    ) -> tuple[Tensor, Tensor]:
        """Over `listed`, for turns ordered by turn and then dialogue. `sizes` counts the dialogues with each turn."""
        queries = self.slot_texts.expand(len(tokens), -1, -1)
        attended = self.attention(queries, tokens, tokens, key_padding_mask=present == 0)[0].float()
        hidden = torch.where(is_first[:, None, None], self.initial(attended[: sizes[0]]).float(), hidden)
        history = []
        for turn in attended.split(list(sizes)):
            hidden = self.gru(turn.flatten(0, 1), hidden[: len(turn)].flatten(0, 1)).unflatten(0, turn.shape[:2])
            history.append(hidden)
        vectors = self.output(torch.cat(history)).float()
        distances = torch.cdist(vectors.transpose(0, 1), self.value_texts[self.listed]).transpose(0, 1)
        return (-distances).masked_fill(self.listed < 0, NEVER), hidden

    def step(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        tokens, present, hidden, is_first = inputs
        logits, hidden = self.logits(tokens, present, hidden, is_first, [len(tokens)])
        belief = logits.new_zeros(*logits.shape[:2], len(self.value_texts))
        return belief.scatter_add(2, self.listed.clamp(min=0).expand_as(logits), logits.softmax(-1)), hidden
