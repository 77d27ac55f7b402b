"""What training any retriever shares: (context, reply) examples, and the score on dev."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.retrieval.context import Context, Scorer, contexts_of
from dialogkit.retrieval.settings import RetrieverSettings
from dialogkit.retrieval.trials import Trials
from dialogkit.training.loop import Task

Example = tuple[Context, str]


def examples_of(dialogues: Sequence[Dialogue]) -> list[Example]:
    """Every turn whose right reply is known."""
    examples = []
    for dialogue in dialogues:
        for context, turn in zip(contexts_of(dialogue), dialogue.turns, strict=True):
            if reply := turn.system or (turn.candidates and turn.answer is not None and turn.candidates[turn.answer]):
                examples.append((context, reply))
    return examples


class RetrievalTask(Task):
    score_name = "MRR"
    BATCH_SIZES: ClassVar = {5000: 64}
    scorer: Scorer

    def __init__(self, settings: RetrieverSettings, examples: list[Example], dev: Trials) -> None:
        self.settings, self.examples, self.dev, self.turns = settings, examples, dev, len(examples)

    def dev_score(self) -> float:
        return float(np.mean(1 / self.dev.ranks(self.dev.score(self.scorer))))
