"""The paper's score: a reply's mean token log-likelihood, plus the share of the item's values that it quotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from tokenizers import Tokenizer

from dialogkit.corpus.corpus import Catalogue, Item
from dialogkit.corpus.words import loose_key
from dialogkit.retrieval.attentive.network import AttentiveNetwork
from dialogkit.retrieval.context import Alike, Context
from dialogkit.runtime.network import TorchRunner, fast_precision
from dialogkit.runtime.sequences import as_tokens, stack_padded

_REPLIES_AT_ONCE = 128


def item_text(item: Item) -> str:
    """`name: a, b. name: c.`"""
    return " ".join(f"{name}: {', '.join(values)}." for name, values in item.items())


@lru_cache(maxsize=2**14)
def _whole_value(value: str) -> re.Pattern[str]:
    body = re.escape(value).replace("_", "[_ -]")
    flags = 0 if value.isupper() and len(value) <= 3 else re.IGNORECASE  # a size such as M is not the "m" of "I'm"
    return re.compile(rf"(?<!\w)(?<!\d[.,])(?<!\w['’]){body}(?!\w|[.,]\d)", flags)


def grounding_score(reply: str, item: Item) -> float:
    values = [value for held in item.values() for value in held]
    return sum(bool(_whole_value(value).search(reply)) for value in values) / max(len(values), 1)


@dataclass
class Index:
    replies: Sequence[str]
    states: list[np.ndarray]  # after self-attention
    following: list[np.ndarray]  # the token that each state should predict


class AttentiveScorer:
    def __init__(self, network: AttentiveNetwork, tokenizer: Tokenizer, catalogue: Catalogue, grounding: bool) -> None:
        self.network, self.tokenizer, self.catalogue, self.grounding = (network, tokenizer, catalogue, grounding)
        self.runner = TorchRunner(network, fast=True)
        self.known: dict[str, np.ndarray] = {}  # encodings that training keeps

    def with_catalogue(self, catalogue: Catalogue) -> "AttentiveScorer":
        return AttentiveScorer(self.network, self.tokenizer, catalogue, self.grounding)

    def item(self, context: Context) -> Item:
        return {} if context.item is None else self.catalogue[context.item]

    def encode(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """The frozen encoder's token vectors for each distinct text."""
        known = {text: self.known[text].astype(np.float32) for text in texts if text in self.known}
        distinct = sorted(set(texts) - known.keys())
        sequences = [as_tokens(encoding) for encoding in self.tokenizer.encode_batch(distinct)]
        return known | dict(zip(distinct, self.runner.read(sequences), strict=True))

    def texts(self, context: Context) -> tuple[str, str]:
        return context.request, item_text(self.item(context))

    @torch.no_grad()
    def index(self, replies: Sequence[str], cache: bool = False) -> Index:
        tokens = [np.array(encoding.ids) for encoding in self.tokenizer.encode_batch(list(replies))]
        order, states = np.argsort([len(ids) for ids in tokens], kind="stable"), dict[int, np.ndarray]()
        for batch in np.array_split(order, -(-len(order) // _REPLIES_AT_ONCE)):
            with fast_precision(self.network.device):
                read = self.network.eval().read_replies(*self.network.tensors(stack_padded([tokens[i] for i in batch])))
            states |= {i: row[: len(tokens[i]) - 1] for i, row in zip(batch, read.half().cpu().numpy(), strict=True)}
        return Index(replies, [states[i] for i in range(len(tokens))], [ids[1:] for ids in tokens])

    def score(
        self, contexts: Sequence[Context], index: Index, rows: Sequence[np.ndarray] | None = None
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        encoded = self.encode([text for context in contexts for text in self.texts(context)])
        results = []
        for context, chosen in zip(contexts, rows or [np.arange(len(index.replies))] * len(contexts), strict=True):
            sources = [encoded[text][None] for text in self.texts(context)]
            attended = [array for source in sources for array in (source, np.ones(source.shape[:2], bool))]
            batches = np.array_split(chosen, -(-len(chosen) // _REPLIES_AT_ONCE))
            scores = np.concatenate([self._likelihoods(index, batch, attended) for batch in batches])
            if self.grounding:
                scores += [grounding_score(index.replies[row], self.item(context)) for row in chosen]
            results.append((chosen, scores))
        return results

    def _likelihoods(self, index: Index, rows: np.ndarray, attended: list[np.ndarray]) -> np.ndarray:
        sizes = np.array([len(index.following[row]) for row in rows])
        states = stack_padded([np.concatenate([index.states[row] for row in rows], dtype=np.float32)], multiple=128)
        following = stack_padded([np.concatenate([index.following[row] for row in rows])], multiple=128)
        (log_p,) = self.runner.step(states, following, *attended)
        return np.add.reduceat(log_p[: sizes.sum()], np.cumsum(sizes) - sizes) / sizes

    def alike(self, index: Index, rows: np.ndarray) -> Alike:
        """The same words: this model has no vector for a reply."""
        keys = np.array([loose_key(index.replies[row]) for row in rows], object)
        return lambda at: keys == keys[at]
