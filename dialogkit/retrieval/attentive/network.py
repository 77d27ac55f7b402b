"""The paper's decoder: one block that attends to the reply so far, then the request, then the item."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialogkit.runtime.attention import Attention
from dialogkit.runtime.encoder import Encoder
from dialogkit.runtime.network import NEVER, Network

_HEADS = 4
OTHER_TOKEN = 0  # the output class of every token that no training reply has


class _Attention(nn.Module):
    """Multi-head attention, then a residual connection and layer normalisation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = Attention(width, _HEADS)
        self.drop, self.norm = nn.Dropout(0), nn.LayerNorm(width)

    def forward(self, queries: Tensor, context: Tensor, allowed: Tensor) -> Tensor:
        return self.norm(queries + self.drop(self.attention(queries, context, NEVER * ~allowed.unsqueeze(1))))


class AttentiveNetwork(Network):
    """`vocabulary` lists the token ids of the training replies, which the softmax is over."""

    classes: Tensor
    step_is_heavy = True

    def __init__(self, encoder: Encoder, vocabulary: list[int]) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.width
        embeddings = encoder.model.get_input_embeddings()
        classes = torch.full([embeddings.num_embeddings], OTHER_TOKEN)
        classes[vocabulary] = torch.arange(1, len(vocabulary) + 1)
        self.register_buffer("classes", classes, persistent=False)
        self.embed = nn.Sequential(nn.Linear(embeddings.embedding_dim, width), nn.LayerNorm(width))
        self.to_self, self.to_request, self.to_item = (_Attention(width) for _ in range(3))
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width), nn.Dropout(0))
        self.norm, self.output = nn.LayerNorm(width), nn.Linear(width, 1 + len(vocabulary))

    def read_replies(self, tokens: Tensor) -> Tensor:
        """Masked self-attention over [replies, tokens]. It depends on neither request nor item."""
        length, width = tokens.shape[1], self.encoder.width
        places = torch.arange(length, device=tokens.device)
        angles = places[:, None] * torch.exp(torch.arange(0, width, 2, device=tokens.device) * -math.log(1e4) / width)
        embedded = self.embed(self.encoder.model.get_input_embeddings()(tokens))
        embedded = embedded + torch.stack([angles.sin(), angles.cos()], -1).flatten(1)
        return self.to_self(embedded, embedded, (places[:, None] >= places)[None])

    def step(self, *inputs: Tensor) -> tuple[Tensor]:
        """The log-likelihood of each following token.

        From here on positions are independent, so a row may hold a whole pool's tokens end to end.
        """
        replies, following, request, in_request, item, in_item = inputs
        hidden = self.to_request(replies, request, in_request.unsqueeze(1))
        hidden = self.to_item(hidden, item, in_item.unsqueeze(1))
        real = following >= 0
        hidden = hidden[real]
        logits = self.output(self.norm(hidden + self.feed(hidden))).float()
        return (-functional.cross_entropy(logits, self.classes[following[real]], reduction="none"),)
