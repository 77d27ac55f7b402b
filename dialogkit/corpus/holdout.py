"""Choose a dev split for a corpus that has none."""

import hashlib
import json
from collections.abc import Sequence

from dialogkit.corpus.dialogue import Dialogue

_SHARE = 0.15
_LEAST_SHARE = 0.1
_MOST_SHARE = 0.2  # the luck of the draw must not starve a small corpus of training dialogues
_MOST = 1000
_FOLDS = 5  # as many are always allowed, since calibration cross-validates


def _lot(dialogue: Dialogue) -> float:
    """From 0 to 1, by the user's words alone: a dialogue keeps its side when others are added or labels are fixed."""
    digest = hashlib.sha256(json.dumps([turn.user for turn in dialogue.turns]).encode()).digest()
    return int.from_bytes(digest[:8]) / 2**64


def _slots(dialogue: Dialogue) -> set[str]:
    return {slot for turn in dialogue.turns for slot in turn.state or {}}


def hold_out(dialogues: Sequence[Dialogue]) -> set[int]:
    """The positions of about 15% of the dialogues, never the last that shows some slot."""
    lots, slots = [_lot(dialogue) for dialogue in dialogues], [_slots(dialogue) for dialogue in dialogues]
    left = {slot: sum(slot in own for own in slots) for slot in set().union(*slots)}
    held: set[int] = set()
    for labelled in (True, False):
        group = sorted((i for i, own in enumerate(slots) if bool(own) == labelled), key=lots.__getitem__)
        taken, most = 0, min(max(_MOST_SHARE * len(group), _FOLDS), _MOST)
        for index in group[:-1]:
            if taken >= most or (lots[index] >= _SHARE and taken >= _LEAST_SHARE * len(group)):
                break
            if all(left[slot] > 1 for slot in slots[index]):
                left |= {slot: left[slot] - 1 for slot in slots[index]}
                held.add(index)
                taken += 1
    return held
