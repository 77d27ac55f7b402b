"""Training the grounded retriever against the other replies in its batch."""

from collections import Counter
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from dialogkit.corpus.corpus import Catalogue
from dialogkit.retrieval.context import Context
from dialogkit.retrieval.grounded.features import Mentions, count_terms
from dialogkit.retrieval.grounded.network import GroundedNetwork
from dialogkit.retrieval.grounded.scorer import GroundedScorer, pooled
from dialogkit.retrieval.off_topic import off_topic
from dialogkit.retrieval.scorers import ATTRIBUTES, TERMS
from dialogkit.retrieval.task import Example, RetrievalTask
from dialogkit.retrieval.values import ValueFinder, describe_attributes
from dialogkit.runtime.encoder import Encoder, take
from dialogkit.runtime.network import NEVER, TorchRunner
from dialogkit.runtime.sequences import Tokens, stack_padded
from dialogkit.training.masking import mask_tokens

_WITHOUT_HISTORY = 0.08
_WITHOUT_ITEM = 0.08
_OFF_TOPIC_PER_BATCH = 3
_OFF_TOPIC_WEIGHT = 0.1
_OVER_CONTEXTS = 0.3  # the weight of the softmax over contexts


def _thinned(context: Context, random: np.random.Generator) -> Context:
    """Users often rank a lone request, or name no item."""
    if random.random() < _WITHOUT_HISTORY:
        context = replace(context, history=(), earlier_items=())
    return replace(context, item=None, earlier_items=()) if random.random() < _WITHOUT_ITEM else context


class GroundedTask(RetrievalTask):
    network: GroundedNetwork
    scorer: GroundedScorer
    most_evaluations = 4
    EPOCHS: ClassVar = {100: 20, 1000: 8, 5000: 7, 20_000: 5, 200_000: 2}

    def build(self, encoder: Encoder, tokenizer: Tokenizer, catalogue: Catalogue) -> None:
        attributes = describe_attributes(catalogue)
        finder = ValueFinder(catalogue, attributes)
        counts = count_terms([finder.parse(reply) for _, reply in self.examples])
        self.network = GroundedNetwork(encoder, finder.attributes)
        self.scorer = GroundedScorer(TorchRunner(self.network, fast=True), tokenizer, catalogue, attributes, counts)
        self._uses, self._items = Counter(reply for _, reply in self.examples), list(catalogue)

    def files(self) -> dict[str, Any]:
        return {ATTRIBUTES: self.scorer.attributes, TERMS: self.scorer.term_counts}

    def loss(self, examples: list[Example], random: np.random.Generator) -> Tensor:
        """A softmax over replies and one over contexts. "No reply" scores 0, and wins for off-topic requests."""
        scorer, network, count = self.scorer, self.network, len(examples)
        contexts = [_thinned(context, random) for context, _ in examples]
        contexts += off_topic(contexts[:_OFF_TOPIC_PER_BATCH], random)
        replies = np.array([reply for _, reply in examples], object)
        parsed = [scorer.finder.parse(reply) for reply in replies]
        sequences = [*map(scorer.context_tokens, contexts), *scorer.reply_tokens([reply.masked for reply in parsed])]
        vectors = self._vectors(mask_tokens(sequences, scorer.tokenizer, self.settings.token_masking, random))
        mentions, places = scorer.grounding.mentions(parsed), np.arange(count)
        decoys, contradicts = self._decoys(contexts[:count], mentions, random)
        facts, pairs, decoys_, is_decoy, repeated, popularity, answers = network.tensors(
            np.stack([scorer.grounding.of_context(context) for context in contexts]),
            np.stack([scorer.grounding.of_pairs(context, mentions, places) for context in contexts]),
            decoys,
            contradicts,
            (replies[:, None] == replies) & (places[:, None] != places),
            np.log([self._uses[reply] for reply in replies], dtype=np.float32),
            places,
        )
        asked, answered = vectors[:-count], vectors[-count:]
        with torch.autocast(network.device.type, enabled=False):
            scores = network.scores(asked, facts, answered[None], pairs)
            wrong_facts = network.scores(asked[:count], facts[:count], answered[:, None], decoys_)
        # A stock reply comes up as a negative more often than it stands in a pool, which has each reply once.
        real = (scores[:count] - popularity).masked_fill(repeated, NEVER)
        rivals = torch.cat([real, wrong_facts.masked_fill(~is_decoy, NEVER)], 1)
        over_replies = functional.cross_entropy(functional.pad(rivals, (0, 1)), answers)
        over_contexts = functional.cross_entropy(real.T, answers)
        unanswerable = functional.softplus(scores[count:].logsumexp(-1)).mean()
        return torch.lerp(over_replies, over_contexts, _OVER_CONTEXTS) + _OFF_TOPIC_WEIGHT * unanswerable

    def _decoys(
        self, contexts: list[Context], mentions: Mentions, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each right reply's features had the item been another, and whether that makes the reply false.

        These negatives differ from the right answer in their facts alone, and cost no encoding.
        """
        finder, grounding, keys = self.scorer.finder, self.scorer.grounding, list(mentions.keys)
        features, contradicts = [], []
        for row, context in enumerate(contexts):
            quoted = {keys[value] for value in mentions.values.take(np.array([row]))[0]} & finder.held(context.item)
            # An earlier item of the same dialogue is the likeliest mix-up.
            others = [item for item in context.earlier_items if item != context.item and random.random() < 0.5]
            other = others[-1] if others else self._items[random.integers(len(self._items))] if quoted else None
            earlier = tuple(
                context.item if item == other else other if item == context.item else item
                for item in context.earlier_items
            )
            decoy = replace(context, item=other, earlier_items=tuple(filter(None, earlier)))
            features.append(grounding.of_pairs(decoy, mentions, np.array([row])))
            contradicts.append([bool(quoted - finder.held(other))])
        return np.stack(features), np.array(contradicts)

    def _vectors(self, sequences: list[Tokens]) -> Tensor:
        table, places = self.network.encoder.read_packed(sequences)
        own = [rows[pooled(tokens)] for rows, tokens in zip(places, sequences, strict=True)]
        (rows,) = self.network.tensors(stack_padded(own, fill=-1))
        return functional.normalize((take(table, rows) * (rows >= 0).unsqueeze(-1)).sum(1).float(), dim=-1)
