"""Training the filter: -log belief(gold) through the recursion, with no span labels."""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dialogkit.corpus.matcher import Matcher, whole_value
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.corpus.words import loose_key, name_in_words
from dialogkit.runtime.encoder import Encoder, compute_type, take
from dialogkit.runtime.network import NEVER, TorchRunner
from dialogkit.runtime.sequences import stack_padded
from dialogkit.tracking.filter.layout import LAYOUT, Layout
from dialogkit.tracking.filter.lexicon import Span
from dialogkit.tracking.filter.member import FilterMember, stack_offers
from dialogkit.tracking.filter.memory import REMEMBERED, Memory
from dialogkit.tracking.filter.network import Actions, Evidence, FilterNetwork
from dialogkit.tracking.filter.turns import TAGS, MarkedTurn
from dialogkit.tracking.lessons import Lesson
from dialogkit.tracking.losses import turn_losses
from dialogkit.tracking.task import TrackingTask, by_turn

_FLOOR = 1e-7  # an unreachable value costs a finite loss and teaches nothing
_TAGGER_WEIGHT = 0.3
_SHAPE_STEP = 16  # the CPU's matrix library compiles a kernel for every shape that it meets


class FilterTask(TrackingTask):
    network: FilterNetwork
    member: FilterMember
    EPOCHS: ClassVar = {300: 40, 1000: 14, 4000: 10, 50_000: 5, 500_000: 2}
    BATCH_SIZES: ClassVar = {1000: 4, 4000: 8}

    def build(self, encoder: Encoder, layout: Layout) -> None:
        settings, slots = self.settings, self.schema.slots
        self.layout = layout
        self.network = FilterNetwork(encoder, layout, settings.width, settings.blocks)
        spelt = {value_key(value): value for values in layout.named for value in values}
        values = ["nothing", "any, it does not matter", *(spelt[key] for key in list(layout.columns())[2:])]
        names = [f"{name_in_words(name)}: {slot.description}" for name, slot in slots.items()]
        for table, texts in ((self.network.slot_texts, names), (self.network.value_texts, values)):
            table.copy_(functional.layer_norm(encoder.describe(self.tokenizer, texts), [encoder.width]))
        runner = TorchRunner(self.network, fast=True)
        self.member = FilterMember(runner, self.tokenizer, self.schema, layout, settings.width, settings.blocks)
        self._named = layout.named_columns()
        self._tagged = {name for name, slot in slots.items() if slot.kind == "text" or slot.spelling == "typed"}

    def files(self) -> dict[str, Any]:
        return {LAYOUT: self.layout.model_dump()}

    def loss(self, examples: list[Lesson], random: np.random.Generator) -> Tensor:
        network, lessons = self.network, self.augment(examples, random)
        order, sizes = by_turn(lessons)
        hidden = [self._hide(lesson, random) for lesson in lessons]
        marked = [self.member.mark(lesson.exchanges, keys) for lesson, (keys, _) in zip(lessons, hidden, strict=True)]
        spans = [self._value_spans(lesson, turns) for lesson, turns in zip(lessons, marked, strict=True)]

        table, places = self.read([marked[i][t].tokens for i, t in order], random)
        vectors, tags = network.read(table).split([network.width, TAGS], -1)
        seen_tags = tags.detach().cpu().numpy()
        gold_tags = np.zeros_like(seen_tags)

        memories = [Memory(self.member.vocabulary) for _ in lessons]
        remembered = [np.zeros((0, 2), np.int64) for _ in lessons]
        offers, ends = [], []
        for (i, t), rows in zip(order, places, strict=True):
            mentions, new = marked[i][t].mentions(seen_tags[rows], t, spans[i][t])
            offers.append(memories[i].offer(mentions))
            ends.append(np.concatenate([[(0, 0)], remembered[i], rows[new]]))
            remembered[i] = ends[-1][1:][-REMEMBERED:]
            for utterance, found in zip(marked[i][t].utterances, spans[i][t], strict=True):
                for first, last in map(utterance.ends, found):
                    gold_tags[rows[first], 0] = gold_tags[rows[last], 1] = gold_tags[rows[first : last + 1], 2] = 1

        token_rows, speakers, cues, end_rows, *offered = network.tensors(
            stack_padded(places, -1, _SHAPE_STEP),
            stack_padded([marked[i][t].speakers for i, t in order], 0, _SHAPE_STEP),
            stack_padded([marked[i][t].cues for i, t in order], 0, _SHAPE_STEP),
            stack_padded(ends, 0, _SHAPE_STEP),
            *stack_offers(offers, _SHAPE_STEP),
        )
        vectors = vectors.to(compute_type(network.device))
        evidence = Evidence(take(vectors, token_rows), speakers, cues, take(vectors, end_rows).flatten(2), *offered)
        start = self.member.start().hidden
        actions, _ = network.act(evidence, vectors.new_zeros(len(lessons), *start.shape), sizes)
        unnamed, allowed = network.tensors(
            np.stack([hidden[i][1] for i, _ in order]), stack_padded([memory.allowed for memory in memories])
        )
        beliefs = self._recur(actions._replace(name=actions.name.masked_fill(unnamed, NEVER)), allowed, sizes)

        targets = np.zeros((len(order), 2, *beliefs.shape[1:]), np.float32)
        for out, (i, t) in zip(targets, order, strict=True):
            lessons[i].targets(t, self.slots, memories[i].columns, out)
        listed = np.zeros(beliefs.shape[1:], bool)
        np.put_along_axis(listed, self._named.clip(0), True, 1)
        wanted, is_listed, wanted_tags, real = network.tensors(targets, listed, gold_tags, np.concatenate(places))
        log_p = (beliefs + _FLOOR).log()
        tagging = functional.binary_cross_entropy_with_logits(tags[real], wanted_tags[real], reduction="sum")
        return turn_losses(log_p, log_p, wanted, is_listed, self.settings) + _TAGGER_WEIGHT * tagging / len(order)

    def _recur(self, actions: Actions, allowed: Tensor, sizes: list[int]) -> Tensor:
        belief = torch.zeros_like(allowed)
        belief[..., 0] = 1
        beliefs = []
        for size, *parts in zip(sizes, *(field.split(sizes) for field in actions), strict=True):
            belief = self.network.update(Actions(*parts), belief[:size], allowed[:size])
            beliefs.append(belief)
        return torch.cat(beliefs)

    def _hide(self, lesson: Lesson, random: np.random.Generator) -> tuple[frozenset[str], np.ndarray]:
        """Pretend that some of a dialogue's values are new, as they will be in use.

        Returns the loose keys that the lexicon is not to know, and [slots, named values] that are not to be named.
        """
        text = value_key(" ".join(map(" ".join, lesson.exchanges)))
        unknown, unnamed = set(), np.zeros(self._named.shape, bool)
        for value, names in lesson.holders().items():
            key = value_key(value)
            if key not in text or value == DONTCARE or not self.swapper.quoted.issuperset(names):
                continue
            is_rare = sum(self.usage[name].counts[key] for name in set(names)) <= 1
            rate = self.settings.hide_values * self.swapper.openness[names[0]]
            if rate and (is_rare or random.random() < rate):
                unnamed |= self._named == self.member.vocabulary.columns.get(key, -2)
                if all(self.schema.slots[name].kind == "text" for name in names):
                    unknown.add(loose_key(value))
        return frozenset(unknown), unnamed

    def _value_spans(self, lesson: Lesson, turns: list[MarkedTurn]) -> list[list[set[Span]]]:
        """Where each utterance says a value that an open slot holds at some turn: the tagger's labels."""
        values = {
            loose_key(v): v for v, names in lesson.holders().items() if self._tagged & set(names) and v != DONTCARE
        }
        matcher = Matcher(values.values())
        return [
            [
                {
                    whole_value(said.text, start, end, values[key])
                    for start, end, key in matcher.find_longest(said.words)
                }
                for said in turn.utterances
            ]
            for turn in turns
        ]
