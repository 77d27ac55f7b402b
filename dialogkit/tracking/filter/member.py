"""Run the filter over dialogues, turn by turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from tokenizers import Tokenizer

from dialogkit import limits
from dialogkit.corpus.schema import Schema
from dialogkit.corpus.values import value_key
from dialogkit.runtime.runner import Runner
from dialogkit.runtime.sequences import stack_padded
from dialogkit.tracking.arrays import dump_array, restore_array
from dialogkit.tracking.belief import Belief, Exchange
from dialogkit.tracking.filter.layout import Layout
from dialogkit.tracking.filter.lexicon import Lexicon
from dialogkit.tracking.filter.memory import REMEMBERED, Memory, Offer, Vocabulary
from dialogkit.tracking.filter.turns import TAGS, MarkedTurn, Mention

_SPARE_COLUMNS = 96  # for values that a dialogue brings up, beyond two for each slot
_STEP_BATCH = 8

_Phrase = Annotated[str, Field(min_length=1, max_length=limits.UTTERANCE_CHARS)]
_Count = Annotated[int, Field(ge=0, lt=2**31)]


@dataclass
class FilterState:
    memory: Memory
    ends: np.ndarray  # [remembered mentions, 2 * width]
    hidden: np.ndarray
    p: np.ndarray  # [slots, columns]

    def widen(self) -> None:
        """Give the belief a column for every value that the memory has admitted."""
        if missing := len(self.memory.columns) - self.p.shape[1]:
            self.p = np.concatenate([self.p, np.zeros((len(self.p), missing), np.float32)], axis=1)

    def forget_unlikely(self) -> None:
        """Bound the columns: the least likely of the values brought up give their mass to "no value"."""
        values, most = list(self.memory.typed.values()), _SPARE_COLUMNS + 2 * len(self.p)
        if len(values) <= most:
            return
        fixed = self.p.shape[1] - len(values)
        kept = np.sort(np.argsort(self.p[:, fixed:].max(0), kind="stable")[-most // 2 :])
        self.memory.keep_only([values[i] for i in kept])
        self.p = np.concatenate([self.p[:, :fixed], self.p[:, fixed + kept]], axis=1)
        self.p[:, 0] += np.maximum(1 - self.p.sum(1), 0)


class _SavedState(BaseModel):
    model_config = ConfigDict(extra="forbid")

    turn: _Count
    values: list[_Phrase] = Field(max_length=_SPARE_COLUMNS + 2 * limits.SLOTS)
    mentions: list[tuple[_Phrase, _Count, bool, bool, Annotated[float, Field(ge=0, le=1)], _Count]] = Field(
        max_length=REMEMBERED
    )
    ends: str
    hidden: str
    p: str


def stack_offers(offers: Sequence[Offer], multiple: int = 1) -> list[np.ndarray]:
    fields = zip(zip(*offers, strict=True), (0, 0, -1), strict=True)
    return [stack_padded(arrays, fill, multiple) for arrays, fill in fields]


class FilterMember:
    def __init__(
        self, runner: Runner, tokenizer: Tokenizer, schema: Schema, layout: Layout, width: int, blocks: int
    ) -> None:
        self.runner, self.tokenizer, self.schema = runner, tokenizer, schema
        self.lexicon, self.vocabulary = Lexicon(schema), Vocabulary(schema, layout)
        self._width, self._hidden_shape = width, (blocks, len(schema.slots), width)

    def start(self) -> FilterState:
        p = np.zeros_like(self.vocabulary.allowed)
        p[:, 0] = 1
        ends, hidden = np.zeros((0, 2 * self._width), np.float32), np.zeros(self._hidden_shape, np.float32)
        return FilterState(Memory(self.vocabulary), ends, hidden, p)

    def mark(self, exchanges: Sequence[Exchange], hidden: frozenset[str] = frozenset()) -> list[MarkedTurn]:
        return [MarkedTurn(pair, self.tokenizer.encode(*pair), self.lexicon, hidden) for pair in exchanges]

    def advance(self, states: Sequence[FilterState], dialogues: Sequence[Sequence[Exchange]]) -> list[list[Belief]]:
        marked = [self.mark(exchanges) for exchanges in dialogues]
        outputs = iter(self.runner.read([turn.tokens for turns in marked for turn in turns]))
        read = [[(turn, next(outputs)) for turn in turns] for turns in marked]
        beliefs: list[list[Belief]] = [[] for _ in states]
        for time in range(max(map(len, read))):
            active = sorted(
                (i for i, turns in enumerate(read) if time < len(turns)), key=lambda i: len(read[i][time][1])
            )
            for start in range(0, len(active), _STEP_BATCH):
                batch = active[start : start + _STEP_BATCH]
                self._step([states[i] for i in batch], [read[i][time] for i in batch])
                for i in batch:
                    beliefs[i].append(Belief(states[i].p, states[i].memory.columns, states[i].memory.typed))
        return beliefs

    def _step(self, states: list[FilterState], turns: list[tuple[MarkedTurn, np.ndarray]]) -> None:
        tokens, ends, offers = [], [], []
        for state, (turn, output) in zip(states, turns, strict=True):
            vectors = output[:, :-TAGS]
            mentions, places = turn.mentions(output[:, -TAGS:], state.memory.turn)
            blank = np.zeros((1, 2 * self._width), np.float32)
            tokens.append(vectors)
            ends.append(np.concatenate([blank, state.ends, vectors[places].reshape(-1, 2 * self._width)]))
            offers.append(state.memory.offer(mentions))
            state.ends = ends[-1][1:][-REMEMBERED:]
            state.widen()
        beliefs, hidden = self.runner.step(
            stack_padded(tokens),
            stack_padded([turn.speakers for turn, _ in turns]),
            stack_padded([turn.cues for turn, _ in turns]),
            stack_padded(ends),
            *stack_offers(offers),
            stack_padded([state.hidden for state in states]),
            stack_padded([state.p for state in states]),
            stack_padded([state.memory.allowed for state in states]),
        )
        for state, p, carried in zip(states, beliefs, hidden, strict=True):
            state.p, state.hidden = p[:, : state.p.shape[1]], carried
            state.forget_unlikely()

    def assign(self, state: FilterState, slot: int, value: str | None) -> None:
        state.memory.admit([value] if value else [])
        state.widen()
        state.p = state.p.copy()
        state.p[slot] = np.arange(state.p.shape[1]) == state.memory.columns[value_key(value or "")]
        state.forget_unlikely()

    def dump(self, state: FilterState) -> dict[str, Any]:
        memory = state.memory
        return {
            "turn": memory.turn,
            "values": list(memory.typed.values()),
            "mentions": [[m.phrase, m.rank, m.by_user, m.nested, m.tagged, m.turn] for m in memory.mentions],
            **{name: dump_array(getattr(state, name)) for name in ("ends", "hidden", "p")},
        }

    def restore(self, data: Any) -> FilterState:
        saved = _SavedState.model_validate(data)
        memory = Memory(self.vocabulary)
        memory.turn = saved.turn
        memory.admit(saved.values)
        for phrase, rank, by_user, nested, tagged, turn in saved.mentions:
            readings = self.lexicon.readings(phrase, False)
            if rank >= len(readings) or turn >= saved.turn:
                raise ValueError("it holds a mention that this model cannot have made")
            memory.mentions.append(Mention(phrase, rank, readings[rank], by_user, nested, tagged, turn))
        p = restore_array(saved.p, *memory.allowed.shape)
        if (p < 0).any() or not np.allclose(p.sum(1), 1, atol=1e-3):
            raise ValueError("its beliefs are not probabilities")
        ends = restore_array(saved.ends, len(saved.mentions), 2 * self._width)
        return FilterState(memory, ends, restore_array(saved.hidden, *self._hidden_shape), p)
