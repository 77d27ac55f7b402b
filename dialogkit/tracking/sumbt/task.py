"""Training SUMBT."""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from dialogkit.corpus.values import value_key
from dialogkit.runtime.encoder import Encoder, take
from dialogkit.runtime.network import TorchRunner
from dialogkit.runtime.sequences import stack_padded
from dialogkit.tracking.lessons import Lesson
from dialogkit.tracking.losses import turn_losses
from dialogkit.tracking.sumbt.member import SumbtMember
from dialogkit.tracking.sumbt.network import SumbtNetwork
from dialogkit.tracking.task import TrackingTask, by_turn

_DISTANCE_SCALE = 3  # no logit can lead another by more than the distance between their values


class SumbtTask(TrackingTask):
    network: SumbtNetwork
    member: SumbtMember
    EPOCHS: ClassVar = {1000: 30, 2500: 16, 50_000: 8}
    BATCH_SIZES: ClassVar = {2500: 4, 50_000: 8}

    def build(self, encoder: Encoder) -> None:
        self.network = SumbtNetwork(encoder, self.schema, self.settings.width)
        self.member = SumbtMember(
            TorchRunner(self.network, fast=True), self.tokenizer, self.schema, self.settings.width
        )
        spelt = {value_key(value): value for slot in self.schema.slots.values() for value in slot.values}
        values = ["none", "do not care", *(spelt[key] for key in list(self.member.columns)[2:])]
        for table, texts in ((self.network.slot_texts, list(self.slots)), (self.network.value_texts, values)):
            table.copy_(encoder.describe(self.tokenizer, texts, first_token=True))
        # Bayesian matching divides by exp(logit), which a larger scale would make vanish.
        suited = 1 if self.settings.loss == "bayesian-matching" else _DISTANCE_SCALE
        self.network.value_texts *= self.settings.distance_scale or suited
        self.network.initialise()

    def loss(self, examples: list[Lesson], random: np.random.Generator) -> Tensor:
        network, lessons = self.network, self.augment(examples, random)
        order, sizes = by_turn(lessons)
        table, places = self.read([self.member.tokens(lessons[i].exchanges[t]) for i, t in order], random)
        targets = np.zeros((len(order), 2, len(self.slots), len(self.member.columns)), np.float32)
        for out, (i, t) in zip(targets, order, strict=True):
            lessons[i].targets(t, self.slots, self.member.columns, out)
        hidden = np.stack([self.member.start().hidden] * len(lessons))
        rows, wanted, start = network.tensors(stack_padded(places, -1, 16), targets, hidden)
        is_first = torch.ones(len(lessons), dtype=torch.bool, device=network.device)
        logits, _ = network.logits(take(table, rows), rows >= 0, start, is_first, sizes)
        is_listed = network.listed >= 0
        wanted = wanted.take_along_dim(network.listed.clamp(min=0)[None, None], -1) * is_listed
        return turn_losses(logits, logits.log_softmax(-1), wanted, is_listed, self.settings)
