"""The filter's network. Tensors only, so that the code that trains is the code that is exported."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialogkit.runtime.attention import Attention
from dialogkit.runtime.encoder import Encoder
from dialogkit.runtime.network import NEVER, Network
from dialogkit.tracking.filter.layout import Layout
from dialogkit.tracking.filter.lexicon import FITS, KNOWN, ODDS
from dialogkit.tracking.filter.memory import AGES, TRAITS
from dialogkit.tracking.filter.turns import TAGS

_HEADS = 4
_KEEP_BIAS = 6.0
_GATES = 7


class Evidence(NamedTuple):
    """A batch of turns. In training they are all turns of some dialogues, ordered by turn and then dialogue."""

    tokens: Tensor  # [turns, tokens, width]
    speakers: Tensor  # [turns, tokens]: 2 for the user, 1 for the rest, 0 for padding
    cues: Tensor  # [turns, tokens, slots]
    ends: Tensor  # [turns, mentions, 2 * width]: each mention's first and last token
    traits: Tensor  # the rest are the fields of an Offer
    fits: Tensor
    targets: Tensor


class Actions(NamedTuple):
    """Logits for what each slot does at a turn, before the previous belief has its say."""

    keep: Tensor  # [turns, slots, 1]
    copy: Tensor  # [turns, slots, slots]
    point: Tensor  # [turns, slots, mentions]
    name: Tensor  # [turns, slots, named values]
    gates: Tensor  # [turns, slots, _GATES]: how much each fact about the previous belief counts
    targets: Tensor  # [turns, slots, mentions]
    fresh: Tensor  # [turns, slots, mentions]: 1 where the user has just said a possible value


class _Block(nn.Module):
    """Attention to the turn, a GRU step across turns, attention across slots, feed-forward."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(4))
        self.to_turn, self.to_slots = Attention(width, _HEADS), Attention(width, _HEADS)
        self.from_input, self.from_hidden = nn.Linear(width, 3 * width), nn.Linear(width, 3 * width)
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        self.drop = nn.Dropout(0)

    def forward(
        self, slots: Tensor, context: Tensor, bias: Tensor, hidden: Tensor, sizes: Sequence[int] | None
    ) -> tuple[Tensor, Tensor]:
        slots = slots + self.drop(self.to_turn(self.norms[0](slots), context, bias))
        inputs = self.from_input(self.norms[1](slots))
        history = []
        for part in inputs.split(list(sizes)) if sizes else [inputs]:
            hidden = self._recur(part, hidden[: part.shape[0]] if sizes else hidden)
            history.append(hidden)
        slots = slots + torch.cat(history)
        normed = self.norms[2](slots)
        slots = slots + self.drop(self.to_slots(normed, normed))
        return slots + self.drop(self.feed(self.norms[3](slots))), hidden

    def _recur(self, inputs: Tensor, hidden: Tensor) -> Tensor:
        (reset, stay, new), (reset_h, stay_h, new_h) = (inputs.chunk(3, -1), self.from_hidden(hidden).chunk(3, -1))
        candidate = torch.tanh(new + torch.sigmoid(reset + reset_h) * new_h)
        return candidate + torch.sigmoid(stay + stay_h) * (hidden - candidate)


class FilterNetwork(Network):
    """Slots and values enter as the encodings of their text, plus residuals that start at zero."""

    slot_texts: Tensor
    value_texts: Tensor
    named: Tensor
    sources: Tensor

    OF_THE_SCHEMA = ("slot_texts", "value_texts", "slot_residual", "value_residual", "value_bias", "copy_bias")

    def __init__(self, encoder: Encoder, layout: Layout, width: int, blocks: int) -> None:
        super().__init__()
        self.encoder, self.width = encoder, width
        slots, values = len(layout.named), len(layout.columns())
        sources = torch.tensor([[other in own for other in range(slots)] for own in layout.sources])
        self.register_buffer("sources", sources, persistent=False)
        self.register_buffer("named", torch.as_tensor(layout.named_columns()), persistent=False)
        self.register_buffer("slot_texts", torch.zeros(slots, encoder.width))
        self.register_buffer("value_texts", torch.zeros(values, encoder.width))
        self.slot_residual = nn.Parameter(torch.zeros(slots, width))
        self.value_residual = nn.Parameter(torch.zeros(values, width))
        self.value_bias = nn.Parameter(torch.zeros(self.named.shape))
        self.copy_bias = nn.Parameter(torch.zeros(slots, slots))

        self.token = nn.Sequential(nn.Dropout(0), nn.Linear(encoder.width, width), nn.LayerNorm(width))
        self.tagger = nn.Linear(encoder.width, TAGS)
        nn.init.constant_(self.tagger.bias, -3)
        self.slot, self.value = nn.Linear(encoder.width, width), nn.Linear(encoder.width, width)
        self.from_ends, self.from_traits = nn.Linear(2 * width, width), nn.Linear(TRAITS, width)
        self.mention_norm, self.norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.from_fits = nn.Linear(2 * FITS + 2, width)
        self.fit_bias = nn.Linear(FITS, _HEADS)
        self.cue_bias = nn.Parameter(torch.linspace(1, 0, _HEADS))
        self.blocks = nn.ModuleList(_Block(width) for _ in range(blocks))
        self.parts = [width, width, width, width, FITS, TRAITS, 1, _GATES]
        self.heads = nn.Linear(width, sum(self.parts))
        with torch.no_grad():
            self.fit_bias.weight[:, KNOWN] = torch.linspace(0, 3, _HEADS)
            fit, trait, keep = self.heads.bias.split(self.parts)[4:7]
            fit[KNOWN], fit[ODDS], trait[0], trait[AGES], keep[0] = 2, 1, 1, 1, _KEEP_BIAS

    def read(self, vectors: Tensor) -> Tensor:
        return torch.cat([self.token(vectors).float(), self.tagger(vectors).float()], -1)

    def act(self, turns: Evidence, hidden: Tensor, sizes: Sequence[int] | None = None) -> tuple[Actions, Tensor]:
        """`hidden` is [dialogues, blocks, slots, width]. `sizes` counts the dialogues that have each turn."""
        usable = (turns.targets >= 0).transpose(1, 2)
        fits = turns.fits.transpose(1, 2)
        mentions = self.mention_norm(self.from_ends(turns.ends) + self.from_traits(turns.traits))
        just_said = turns.fits * (turns.traits[..., :1] * (turns.targets >= 0)).unsqueeze(-1)
        by_user = turns.traits[..., AGES, None, None]
        summary = torch.cat([(just_said * by_user).amax(1), (just_said * (1 - by_user)).amax(1)], -1)
        cued = [(turns.cues * (turns.speakers == speaker).unsqueeze(-1)).sum(1).clamp(max=1.5) for speaker in (1, 2)]
        summary = torch.cat([summary, 2 * torch.stack(cued, -1)], -1)
        slots = self.slot(self.slot_texts) + 4 * self.slot_residual + self.from_fits(summary)

        context = torch.cat([turns.tokens, mentions.to(turns.tokens.dtype)], 1)
        to_mentions = self.fit_bias(fits).permute(0, 3, 1, 2) + NEVER * ~usable.unsqueeze(1)
        to_tokens = 4 * self.cue_bias[:, None, None] * turns.cues.transpose(1, 2).unsqueeze(1)
        to_tokens = to_tokens + (NEVER * (turns.speakers == 0))[:, None, None]
        bias = torch.cat([to_tokens, to_mentions], -1)
        carried = []
        for index, block in enumerate(self.blocks):
            slots, state = block(slots, context, bias, hidden[:, index], sizes)
            carried.append(state)

        to_copy, as_source, to_point, to_name, *weights = self.heads(self.norm(slots)).split(self.parts, -1)
        by_fit, by_trait, keep, gates = (part.float() for part in weights)
        scale = 1 / math.sqrt(self.width)
        copy = (to_copy @ as_source.transpose(1, 2)).float() * scale + 4 * self.copy_bias
        point = (to_point @ mentions.transpose(1, 2)).float() * scale + (by_trait @ turns.traits.transpose(1, 2))
        point = point + (fits * by_fit.unsqueeze(2)).sum(-1)
        values = (self.value(self.value_texts) + 4 * self.value_residual)[self.named.clamp(min=0)]
        name = (to_name.transpose(0, 1) @ values.transpose(1, 2)).transpose(0, 1).float() * scale
        actions = Actions(
            keep,
            copy + NEVER * ~self.sources,
            point + NEVER * ~usable,
            name + 4 * self.value_bias + NEVER * (self.named < 0),
            gates,
            turns.targets.transpose(1, 2).clamp(min=0),
            usable * (turns.traits[..., 0] * turns.traits[..., AGES]).unsqueeze(1),
        )
        return actions, torch.stack(carried, 1)

    def update(self, actions: Actions, belief: Tensor, allowed: Tensor) -> Tensor:
        """The exact update: keep · own belief + Σ copy · other's belief + the mass given to each value."""
        before = belief.detach()
        named = self.named.clamp(min=0).expand(belief.shape[0], -1, -1)
        given_to = torch.cat([actions.targets, named], -1)
        empty = before[..., :1]
        sure = before.amax(-1, keepdim=True)
        held_anywhere = before.sum(1, keepdim=True).clamp(max=1).expand_as(before)
        if_empty, if_sure, if_source, if_own, if_held, if_new, if_repeated = actions.gates.chunk(_GATES, -1)
        # To withdraw a value, users often say it again.
        repeated = (before.gather(2, actions.targets) * actions.fresh).amax(-1, keepdim=True)
        withdraw = actions.name[..., :1] + 2 * if_repeated * repeated
        give = torch.cat([actions.point + if_new * empty, withdraw, actions.name[..., 1:]], -1)
        give = give + if_own * before.gather(2, given_to) + if_held * held_anywhere.gather(2, given_to)
        keep = actions.keep + if_empty * empty + if_sure * sure
        copy = actions.copy + (if_source - 2) * empty.transpose(1, 2)
        keep, copy, give = torch.cat([keep, copy, give], -1).softmax(-1).split([1, copy.shape[-1], give.shape[-1]], -1)
        with torch.autocast(belief.device.type, enabled=False):
            copied = copy @ belief
        # What a choice slot copies but may not hold becomes "no value".
        refused = (copied * (1 - allowed)).sum(-1, keepdim=True)
        carried = keep * belief + copied * allowed + functional.pad(refused, (0, belief.shape[-1] - 1))
        return carried.scatter_add(2, given_to, give)

    def step(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        """One turn of each dialogue: (Evidence, hidden, belief, allowed) to the next (belief, hidden)."""
        *evidence, hidden, belief, allowed = inputs
        actions, hidden = self.act(Evidence(*evidence), hidden)
        belief = self.update(actions, belief, allowed)
        return belief / belief.sum(-1, keepdim=True), hidden

    def step_example(self) -> list[tuple[Tensor, dict[int, str]]]:
        slots, columns = len(self.named), len(self.value_texts) + 3
        by_token, by_mention = {0: "dialogues", 1: "tokens"}, {0: "dialogues", 1: "mentions"}
        by_column = {0: "dialogues", 2: "columns"}
        return [
            (torch.zeros(3, 11, self.width), by_token),
            (torch.ones(3, 11), by_token),
            (torch.zeros(3, 11, slots), by_token),
            (torch.zeros(3, 5, 2 * self.width), by_mention),
            (torch.zeros(3, 5, TRAITS), by_mention),
            (torch.zeros(3, 5, slots, FITS), by_mention),
            (torch.zeros(3, 5, slots, dtype=torch.long), by_mention),
            (torch.zeros(3, len(self.blocks), slots, self.width), {0: "dialogues"}),
            (torch.ones(3, slots, columns), by_column),
            (torch.ones(3, slots, columns), by_column),
        ]
