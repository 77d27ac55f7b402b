"""Training the grounded retriever against the other replies in its batch."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from dialogkit.corpus.corpus import Catalogue
from dialogkit.retrieval.grounded.features import count_terms
from dialogkit.retrieval.grounded.network import GroundedNetwork
from dialogkit.retrieval.grounded.scorer import GroundedScorer, pooled
from dialogkit.retrieval.off_topic import off_topic
from dialogkit.retrieval.scorers import ATTRIBUTES, TERMS
from dialogkit.retrieval.task import Example, RetrievalTask
from dialogkit.retrieval.values import ValueFinder, describe_attributes
from dialogkit.runtime.encoder import Encoder, take
from dialogkit.runtime.network import TorchRunner
from dialogkit.runtime.sequences import Tokens, stack_padded
from dialogkit.training.masking import mask_tokens

_WITHOUT_HISTORY = 0.08  # users often rank a lone request
_OFF_TOPIC_PER_BATCH = 3
_OFF_TOPIC_WEIGHT = 0.1
_NEVER = -1e4


class GroundedTask(RetrievalTask):
    network: GroundedNetwork
    scorer: GroundedScorer
    most_evaluations = 4

    def build(self, encoder: Encoder, tokenizer: Tokenizer, catalogue: Catalogue) -> None:
        attributes = describe_attributes(catalogue)
        finder = ValueFinder(catalogue, attributes)
        counts = count_terms([finder.parse(reply) for _, reply in self.examples])
        self.network = GroundedNetwork(encoder, finder.attributes)
        self.scorer = GroundedScorer(TorchRunner(self.network, fast=True), tokenizer, catalogue, attributes, counts)
        self.default_epochs = int(np.clip(round(140 / len(self.examples) ** 0.32), 2, 30))

    def files(self) -> dict[str, Any]:
        return {ATTRIBUTES: self.scorer.attributes, TERMS: self.scorer.term_counts}

    def loss(self, examples: list[Example], random: np.random.Generator) -> Tensor:
        """A softmax over replies and one over contexts. "No reply" scores 0, and wins for off-topic requests."""
        scorer, network, count = self.scorer, self.network, len(examples)
        contexts = [
            replace(context, history=(), earlier_items=()) if random.random() < _WITHOUT_HISTORY else context
            for context, _ in examples
        ]
        contexts += off_topic(contexts[:_OFF_TOPIC_PER_BATCH], random)
        replies = np.array([reply for _, reply in examples], object)
        parsed = [scorer.finder.parse(reply) for reply in replies]
        sequences = [*map(scorer.context_tokens, contexts), *scorer.reply_tokens([reply.masked for reply in parsed])]
        vectors = self._vectors(mask_tokens(sequences, scorer.tokenizer, self.settings.token_masking, random))
        mentions, places = scorer.grounding.mentions(parsed), np.arange(count)
        facts, pairs, repeated, answers = network.tensors(
            np.stack([scorer.grounding.of_context(context) for context in contexts]),
            np.stack([scorer.grounding.of_pairs(context, mentions, places) for context in contexts]),
            (replies[:, None] == replies) & (places[:, None] != places),
            places,
        )
        with torch.autocast(network.device.type, enabled=False):
            scores = network.scores(vectors[:-count], facts, vectors[None, -count:], pairs)
        real = scores[:count].masked_fill(repeated, _NEVER)
        over_replies = functional.cross_entropy(functional.pad(real, (0, 1)), answers)
        over_contexts = functional.cross_entropy(real.T, answers)
        unanswerable = functional.softplus(scores[count:].logsumexp(-1)).mean()
        return (over_replies + over_contexts) / 2 + _OFF_TOPIC_WEIGHT * unanswerable

    def _vectors(self, sequences: list[Tokens]) -> Tensor:
        table, places = self.network.encoder.read_packed(sequences)
        own = [rows[pooled(tokens)] for rows, tokens in zip(places, sequences, strict=True)]
        (rows,) = self.network.tensors(stack_padded(own, fill=-1))
        return functional.normalize((take(table, rows) * (rows >= 0).unsqueeze(-1)).sum(1).float(), dim=-1)
