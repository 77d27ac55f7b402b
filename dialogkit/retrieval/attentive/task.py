"""Training the multi-attentive model to generate the right reply."""

from typing import Any, ClassVar

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor

from dialogkit import progress
from dialogkit.corpus.corpus import Catalogue
from dialogkit.retrieval.attentive.network import AttentiveNetwork
from dialogkit.retrieval.attentive.scorer import AttentiveScorer
from dialogkit.retrieval.scorers import VOCABULARY
from dialogkit.retrieval.task import Example, RetrievalTask
from dialogkit.runtime.encoder import Encoder
from dialogkit.runtime.network import best_device
from dialogkit.runtime.sequences import stack_padded

_TEXTS_AT_ONCE = 256


class AttentiveTask(RetrievalTask):
    network: AttentiveNetwork
    scorer: AttentiveScorer
    EPOCHS: ClassVar = {5000: 8}
    most_evaluations = 4

    def build(self, encoder: Encoder, tokenizer: Tokenizer, catalogue: Catalogue) -> None:
        self._tokens = {reply: np.array(tokenizer.encode(reply).ids) for _, reply in self.examples}
        self._vocabulary = np.unique(np.concatenate(list(self._tokens.values()))).tolist()
        self.network = AttentiveNetwork(encoder, self._vocabulary).to(best_device())
        self.scorer = AttentiveScorer(self.network, tokenizer, catalogue, self.settings.grounding)
        contexts = [*(context for context, _ in self.examples), *self.dev.contexts]
        texts = sorted({text for context in contexts for text in self.scorer.texts(context)})
        for start in range(0, len(texts), _TEXTS_AT_ONCE):  # the encoder is frozen, so once is enough
            encoded = self.scorer.encode(texts[start : start + _TEXTS_AT_ONCE])
            self.scorer.known |= {text: vectors.astype(np.float16) for text, vectors in encoded.items()}
            progress.report("Encoding", len(self.scorer.known), len(texts))

    def files(self) -> dict[str, Any]:
        return {VOCABULARY: self._vocabulary}

    def loss(self, examples: list[Example], random: np.random.Generator) -> Tensor:
        tokens = [self._tokens[reply] for _, reply in examples]
        arrays = [stack_padded([ids[:-1] for ids in tokens], 0, 8), stack_padded([ids[1:] for ids in tokens], -1, 8)]
        for texts in zip(*(self.scorer.texts(context) for context, _ in examples), strict=True):
            vectors = [self.scorer.known[text].astype(np.float32) for text in texts]
            arrays += [stack_padded(vectors, 0, 16), stack_padded([np.ones(len(v), bool) for v in vectors], 0, 16)]
        replies, *rest = self.network.tensors(*arrays)
        return -self.network.step(self.network.read_replies(replies), *rest)[0].mean()
