"""What training any tracker shares: lessons, their augmentation, and the score on dev."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.infer import Usage
from dialogkit.corpus.schema import Schema
from dialogkit.runtime.sequences import Tokens
from dialogkit.tracking.augment.mind_changes import change_mind
from dialogkit.tracking.augment.statements import Statements
from dialogkit.tracking.augment.strays import add_strays
from dialogkit.tracking.augment.swapping import Swapper
from dialogkit.tracking.belief import Member
from dialogkit.tracking.lessons import Lesson
from dialogkit.tracking.outcomes import Outcomes
from dialogkit.tracking.running import run_members
from dialogkit.tracking.settings import TrackerSettings
from dialogkit.training.loop import Task
from dialogkit.training.masking import mask_tokens

_SMALL_AND_LARGE = (2000, 6000)  # dialogues


class TrackingTask(Task):
    score_name = "JGA"
    member: Member

    def __init__(
        self,
        settings: TrackerSettings,
        schema: Schema,
        usage: dict[str, Usage],
        tokenizer: Tokenizer,
        lessons: Sequence[Lesson],
        dev: Sequence[Dialogue],
    ) -> None:
        self.settings, self.schema, self.usage, self.tokenizer = settings, schema, usage, tokenizer
        self.examples, self.dev = lessons, dev
        self.turns = sum(len(lesson.exchanges) for lesson in lessons)
        # A change of mind cuts its dialogue short. A large corpus loses fewer dialogues to them, and puts more in each.
        suited = float(np.interp(len(lessons), _SMALL_AND_LARGE, (0.3, 0.2)))
        self._changes_each = round(np.interp(len(lessons), _SMALL_AND_LARGE, (1, 4)))
        self._mind_changes = suited if settings.mind_changes is None else settings.mind_changes
        self.slots = {name: index for index, name in enumerate(schema.slots)}
        pieces = sorted(piece.lstrip("▁Ġ") for piece in tokenizer.get_vocab())
        self.swapper = Swapper(
            schema, usage, [p.lower() for p in pieces if len(p) > 3 and p.isalpha() and p.isascii()] or pieces
        )
        self._statements = Statements(self.swapper, lessons)

    def augment(self, lessons: list[Lesson], random: np.random.Generator) -> list[Lesson]:
        """Varied copies of the lessons, longest first."""
        varied = []
        for lesson in lessons:
            lesson = self.swapper.swap(lesson, self.settings.swap_values, random)
            if random.random() < self.settings.statements:
                lesson = self._statements.add(lesson, random)
            if self.settings.stray_words:
                lesson = add_strays(lesson, self.swapper, self.settings.stray_words, random)
            if random.random() < self._mind_changes:
                lesson = change_mind(lesson, self.swapper, random, self._changes_each)
            if random.random() < self.settings.swap_values / 3:
                lowered = [(reply, user.lower()) for reply, user in lesson.exchanges]
                lesson = Lesson(lowered, lesson.states, lesson.soft)
            varied.append(lesson)
        return sorted(varied, key=lambda lesson: -len(lesson.exchanges))

    def read(self, sequences: list[Tokens], random: np.random.Generator) -> tuple[Tensor, list[np.ndarray]]:
        masked = mask_tokens(sequences, self.tokenizer, self.settings.token_masking, random)
        return self.network.encoder.read_packed(masked)

    def dev_score(self) -> float:
        outcomes = Outcomes.collect(self.schema, run_members([self.member], self.dev))
        # On a small dev split accuracy often ties, so the likelihood decides.
        return 100 * outcomes.joint_right.mean() + 1e-3 * outcomes.log_likelihood.mean()


def by_turn(lessons: Sequence[Lesson]) -> tuple[list[tuple[int, int]], list[int]]:
    """(lesson, turn) ordered by turn, and how many lessons have each turn. `lessons` are longest first."""
    sizes = [sum(turn < len(lesson.exchanges) for lesson in lessons) for turn in range(len(lessons[0].exchanges))]
    return [(index, turn) for turn, size in enumerate(sizes) for index in range(size)], sizes
