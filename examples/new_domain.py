"""A new domain from scratch: write labelled dialogues, train, and track a name that training never saw.

    python examples/new_domain.py

The dialogues here are generated to keep the example short. Yours would come from logs or a spreadsheet.
"""

import json
import random
import tempfile
from pathlib import Path

import dialogkit

STATIONS = ["Ashgrove", "Birch Hill", "Canal Street", "Dunmore", "Elm Park", "Foxley", "Grange Road", "Holloway"]
STATIONS += ["Iron Bridge", "Jubilee Gardens", "Kingsmead", "Lower Marsh", "Millbrook", "North Dock", "Oakfield"]
SLOTS = {  # the assistant's question, the values, and ways to give one
    "bike": ("What kind of bike?", ["road", "electric", "cargo"], ["the {} kind", "a {} bike, please", "{}"]),
    "hours": ("For how many hours?", ["2", "3", "4", "6"], ["for {} hours", "{} hours should do", "just {}"]),
    "station": ("From which station?", STATIONS, ["from {}", "I'll pick it up at {}", "{} is closest to me"]),
}


def make_dialogue(rng: random.Random) -> dict[str, object]:
    turns: list[dict[str, object]] = [{"user": rng.choice(["I want to rent a bike", "Hello"]), "state": {}}]
    state: dict[str, str] = {}
    for slot in rng.sample(list(SLOTS), len(SLOTS)):
        question, values, phrasings = SLOTS[slot]
        state = state | {slot: rng.choice(values)}
        turns[-1]["system"] = question
        turns.append({"user": rng.choice(phrasings).format(state[slot]), "state": state})
    return {"turns": turns}


def main() -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        # With no schema, slots and their kinds are inferred. With no dev split, one is held out.
        lines = (json.dumps(make_dialogue(rng)) for _ in range(50))
        Path(folder, "train.jsonl").write_text("\n".join(lines), "utf-8")
        tracker = dialogkit.train_tracker(folder, name="bikes", epochs=12)

    session = tracker.session()
    session.update("I want to rent a bike")
    session.update("for five hours", previous_reply="For how many hours?")
    estimate = session.update("I'll pick it up at Wrenfield Market", previous_reply="From which station?")
    print(json.dumps(estimate.state))


if __name__ == "__main__":
    main()
