"""Score replies with the grounded network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from tokenizers import Tokenizer

from dialogkit import progress
from dialogkit.corpus.corpus import Catalogue
from dialogkit.retrieval.context import Alike, Context
from dialogkit.retrieval.grounded.features import PRIOR, Grounding, item_changed
from dialogkit.retrieval.grounded.index import Index, IndexCache, digest
from dialogkit.retrieval.values import ValueFinder
from dialogkit.runtime.cores import overlapped
from dialogkit.runtime.runner import Runner
from dialogkit.runtime.sequences import Tokens, as_tokens

MARKS = 1  # set on the tokens of the request itself
SCALE = 20.0  # of the cosine
_HISTORY_TOKENS = 48
_TEXTS_AT_ONCE = 512
_SHORTLISTS = {5000: 512, 100_000: 2048}  # by the size of the pool
_ALIKE = 0.95


def pooled(tokens: Tokens) -> slice:
    """The tokens whose mean is a text's vector: for a context, the request's. They attend to the history."""
    return slice(int(tokens[:, 2].sum()) or None)


@dataclass
class GroundedScorer:
    runner: Runner
    tokenizer: Tokenizer
    catalogue: Catalogue
    attributes: dict[str, bool]
    term_counts: dict[str, list[int]]
    model: str = ""  # names the weights in the cache
    history_read: int = 3

    @cached_property
    def finder(self) -> ValueFinder:
        return ValueFinder(self.catalogue, self.attributes)

    @cached_property
    def grounding(self) -> Grounding:
        return Grounding(self.finder, self.term_counts)

    def with_catalogue(self, catalogue: Catalogue) -> "GroundedScorer":
        return replace(self, catalogue=catalogue)

    def reply_tokens(self, masked: Sequence[str]) -> list[Tokens]:
        return [as_tokens(encoding, MARKS) for encoding in self.tokenizer.encode_batch_fast(list(masked))]

    def context_tokens(self, context: Context) -> Tokens:
        """The request, then the latest utterances before it, newest first."""
        recent = [self.finder.parse(text).masked for text in context.history[::-1][: self.history_read]]
        first, second = (
            self.tokenizer.encode(text, add_special_tokens=False)
            for text in (
                self.finder.parse(context.request).masked,
                " | ".join(["new"] * item_changed(context) + recent),
            )
        )
        second.truncate(_HISTORY_TOKENS)
        tokens = as_tokens(self.tokenizer.post_process(first, second if len(second) else None), MARKS)
        tokens[: len(first) + 2, 2] = 1
        return tokens

    def _encode(self, sequences: Sequence[Tokens]) -> np.ndarray:
        outputs = zip(self.runner.read(sequences), sequences, strict=True)
        vectors = np.stack([output[pooled(tokens)].sum(0) for output, tokens in outputs])
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    def index(self, replies: Sequence[str], cache: bool = False) -> Index:
        """With `cache`, only replies that this model has not met lately are encoded."""
        store = IndexCache(self.model) if cache else None
        key = digest([self.finder.signature, replies]) if store else ""
        if store and (index := store.load(key)):
            return index
        parsed = [self.finder.parse(reply) for reply in replies]
        rows: dict[str, int] = {}
        vector_of = np.array([rows.setdefault(reply.masked, len(rows)) for reply in parsed])
        texts = {digest(text): text for text in rows}
        vectors = store.vectors(texts) if store else {}
        missing = sorted(texts.keys() - vectors.keys(), key=lambda name: (len(texts[name]), name))
        batches = [missing[start : start + _TEXTS_AT_ONCE] for start in range(0, len(missing), _TEXTS_AT_ONCE)]
        encoded = overlapped(lambda batch: self._encode(self.reply_tokens([texts[name] for name in batch])), batches)
        for batch, own in zip(batches, encoded, strict=True):
            vectors |= dict(zip(batch, own, strict=True))
            progress.report("Encoding replies", len(vectors), len(texts))
        table = np.stack([vectors[name] for name in texts])
        index = Index(np.array(list(texts), "S"), table, vector_of, self.grounding.mentions(parsed))
        if store:
            store.save(key, index)
        return index

    def score(
        self, contexts: Sequence[Context], index: Index, rows: Sequence[np.ndarray] | None = None
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        results = []
        vectors = self._encode([self.context_tokens(context) for context in contexts])
        for number, (context, vector) in enumerate(zip(contexts, vectors, strict=True)):
            chosen = rows[number] if rows else self._shortlist(context, vector, index)
            pairs = self.grounding.of_pairs(context, index.mentions, chosen)
            inputs = (vector, self.grounding.of_context(context), index.vectors[index.vector_of[chosen]], pairs)
            results.append((chosen, self.runner.step(*(array[None] for array in inputs))[0][0]))
        return results

    def _shortlist(self, context: Context, vector: np.ndarray, index: Index) -> np.ndarray:
        """Every row of a small pool; of a large one, the best by cosine and a rough grounding score."""
        size, values = len(index.vector_of), index.mentions.values
        most = int(np.interp(size, list(_SHORTLISTS), list(_SHORTLISTS.values())))
        if size <= 2 * most:
            return np.arange(size)
        worth = np.cumsum(np.append(0, PRIOR[self.grounding.relations(context, index.mentions)][values.entries]))
        facts = np.diff(worth[values.starts])
        rough = SCALE * (index.vectors @ vector)[index.vector_of] + 2 * np.copysign(np.sqrt(np.abs(facts)), facts)
        return np.sort(np.argpartition(-rough, most)[:most])

    def alike(self, index: Index, rows: np.ndarray) -> Alike:
        vectors, (values, owners) = index.vectors[index.vector_of[rows]], index.mentions.values.take(rows)
        facts = np.bincount(owners, np.sqrt(values + np.pi), len(rows))  # equal for equal sets of values
        return lambda at: (vectors @ vectors[at] > _ALIKE) & (np.abs(facts - facts[at]) < 1e-9)
