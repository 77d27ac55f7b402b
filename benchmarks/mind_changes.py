"""How often a tracker follows a user who corrects, retracts or only seems to change a slot.

    python benchmarks/mind_changes.py MODEL benchmarks/mind_changes/shop.jsonl

The cases are synthetic and model-labelled. A case counts if the last turn gets right the slots that it changes,
and leaves the tracker's other slots as they were.
"""

import sys
from collections import defaultdict

import dialogkit
from dialogkit.corpus.load import read_dialogues
from dialogkit.corpus.values import value_key


def measure(model: str, cases: str, show: bool = False) -> dict[str, list[bool]]:
    tracker = dialogkit.load(model, "tracker")
    results = defaultdict(list)
    for dialogue in read_dialogues(cases, labels=True):
        *_, before, after = (estimate.state for estimate in tracker.track([dialogue]))
        old, new = (turn.state or {} for turn in dialogue.turns[-2:])
        changed = {slot: new.get(slot, ("",))[0] for slot in old.keys() | new.keys() if old.get(slot) != new.get(slot)}
        wanted = {slot: value_key(value) for slot, value in (before | changed).items() if value}
        right = {slot: value_key(value) for slot, value in after.items()} == wanted
        results[dialogue.id.partition("-")[0]].append(right)
        if show and not right:
            print(f"{dialogue.id}: {dialogue.turns[-1].user!r} wanted {changed}; had {before}, got {after}")
    return results


if __name__ == "__main__":
    for kind, outcomes in measure(sys.argv[1], sys.argv[2], "--errors" in sys.argv).items():
        print(f"{kind}: {sum(outcomes)} of {len(outcomes)}")
