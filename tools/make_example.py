"""Write the bundled example corpus: `python tools/make_example.py [OUT]`. Every run gives the same bytes."""

import argparse
import json
import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import example_phrases as phrases

Row = dict[str, Any]
Exchange = tuple[str, str]  # what the user said, and the reply

SEED = 7
SPLITS = {"train": 200, "dev": 120, "test": 80}
DEFAULT_OUT = Path(__file__).resolve().parents[1] / "dialogkit" / "corpus" / "example"
SLOTS = list(phrases.DESCRIPTIONS)
PICKUP = {"pickup-day": "on", "pickup-time": "at", "pickup-store": "from"}
POOL_ITEMS = 5
README = """\
# Example corpus

A synthetic clothing-shop assistant, for both belief tracking and response retrieval: {train} train, {dev} dev
and {test} test dialogues, with a schema, a catalogue and a pool of replies. Brands and branches are invented.

`python tools/make_example.py [OUT]` generates it from a fixed seed and the model-written phrase banks in
`tools/example_phrases.py`. A few percent of turns are ambiguous on purpose and labelled either way, and some
dev and test branches never occur in train. The splits share their phrase banks, so scores here show that the
toolkit works, not how a model will do on real users.
"""


def sentence(text: str) -> str:
    text = re.sub(r"\?(?:\. |, and |, )", "? ", text)
    text = re.sub(r"(^|[.?!] )([a-z])", lambda found: found[1] + found[2].upper(), text)
    return text if text[-1] in ".?!" else f"{text}."


def describe(item: Row) -> Row:
    """An item's attributes as a reply quotes them."""
    *first, last = item["sizes"]
    return item | {"sizes": f"{', '.join(first)} and {last}"}


def clock(value: str) -> list[str]:
    """Ways to type a time. Opening hours settle whether a spoken one is morning or afternoon."""
    hours, minutes = map(int, value.split(":"))
    hour, half = hours % 12 or 12, "am" if hours < 12 else "pm"
    this, following = phrases.NUMBER_WORDS[hour], phrases.NUMBER_WORDS[hour % 12 + 1]
    spoken = {
        0: f"{this} o'clock",
        15: f"quarter past {this}",
        30: f"half past {this}",
        45: f"quarter to {following}",
    }
    digits = f"{hour}:{minutes:02}" if minutes else str(hour)
    return [value, f"{digits} {half}", f"{digits} {half}", f"{digits}{half}", spoken[minutes]]


class Conversation:
    """One simulated dialogue. Each move updates the state and returns the exchange that expresses it."""

    def __init__(self, rng: random.Random, items: list[Row], stores: list[str]) -> None:
        self.rng = rng
        self.items = items
        self.values = phrases.VALUES | {"pickup-store": stores}
        self.state: dict[str, str] = {}
        self.item: Row | None = None
        self.asked: str | None = None  # the slot that the last reply asked about
        self.offered: str | None = None  # the value that it proposed, if any

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def say(self, bank: str | Sequence[str], **fields: object) -> str:
        phrase = bank if isinstance(bank, str) else self.rng.choice(bank)
        phrase = re.sub(r"\[(.*?)\]", lambda found: self.rng.choice(found[1].split("|")), phrase)
        return phrase.format(**fields)

    def pick(self, slot: str, other_than: str | None = None) -> str:
        values = self.item["sizes"] if slot == "size" and self.item else self.values[slot]
        return self.rng.choice([value for value in values if value != other_than])

    def typed(self, slot: str, value: str) -> str:
        if slot == "pickup-time":
            return self.rng.choice(clock(value))
        if slot == "quantity":
            return phrases.NUMBER_WORDS[int(value)] if self.chance(0.6) else value
        if slot == "pickup-day":
            return value.title()
        synonyms = phrases.SYNONYMS.get(slot, {}).get(value)
        return self.rng.choice(synonyms) if synonyms and self.chance(0.35) else value

    def fill(self, slot: str, other_than: str | None = None) -> str:
        """Give the slot a new value, and return it as typed."""
        self.state[slot] = self.pick(slot, other_than)
        return self.typed(slot, self.state[slot])

    def about(self, slot: str) -> dict[str, str]:
        """The fields with which a phrase refers to a filled slot."""
        return {"noun": self.say(phrases.NOUNS[slot]), "old": self.typed(slot, self.state[slot])}

    def empty(self, among: Iterable[str] = SLOTS) -> list[str]:
        return [slot for slot in among if slot not in self.state]

    def filled(self, *excluded: str) -> list[str]:
        return [slot for slot, value in self.state.items() if value != "dontcare" and slot not in excluded]

    # Clauses of a user's turn.

    def order(self) -> str:
        product = self.fill("product")
        words = [self.fill(slot) for slot in self.empty(["size", "colour"]) if self.chance(0.35)]
        count = self.fill("quantity") if self.empty(["quantity"]) and self.chance(0.25) else None
        if count and self.state["quantity"] != "1":
            product += "es" if product.endswith("s") else "s"
        goods = " ".join([*words, product])
        article = "an" if goods[0] in "aeiouX" else "a"
        return self.say(phrases.ORDER, v=f"{count or article} {goods}")

    def collect(self) -> str:
        slots = self.empty(PICKUP)
        slots = self.rng.sample(slots, self.rng.randint(min(2, len(slots)), len(slots)))
        return self.say(phrases.COLLECT, v=" ".join(f"{PICKUP[slot]} {self.fill(slot)}" for slot in slots))

    def inform(self, slot: str) -> str:
        if slot == "product":
            return self.order()
        if slot == "gift-wrap":
            return self.say(phrases.WRAP[self.fill(slot)])
        if slot in phrases.DONTCARE_ANY and self.chance(0.1):
            self.state[slot] = "dontcare"
            bank = [*phrases.DONTCARE, phrases.DONTCARE_ANY[slot]]
            return self.say(bank, noun=self.say(phrases.NOUNS[slot]))
        if slot in PICKUP and self.chance(0.35):
            return self.collect()
        return self.say(phrases.INFORM[slot], v=self.fill(slot))

    def extend(self, text: str, probability: float = 0.25) -> str:
        """Sometimes add a clause about another slot."""
        slots = [slot for slot in self.empty() if slot != self.asked]
        if slots and self.chance(probability):
            return text + self.say(phrases.JOINERS) + self.inform(self.rng.choice(slots))
        return text

    # Replies.

    def refocus(self) -> bool:
        """Bring an item that fits the state into focus, unless the one in focus still does."""
        fitting = [
            item
            for item in self.items
            if item["product"] == self.state.get("product") and self.state.get("size", "medium") in item["sizes"]
        ]
        if not fitting or self.item in fitting:
            return False
        self.item = self.rng.choice(fitting)
        return True

    def prompt(self, lead: str = phrases.NOTED) -> str:
        """Acknowledge the turn, then ask for or propose a missing value."""
        lead = self.say(lead)
        if self.refocus() and self.item and self.chance(0.6):
            lead = self.say(phrases.SUGGEST, **self.item).replace(" a alpaca", " an alpaca") + " "
        slots = self.empty()
        if not slots or ("product" in self.state and self.chance(0.08)):
            return self.plain(lead + self.say(phrases.ANYTHING_ELSE))
        slot = "product" if "product" in slots else self.rng.choice(slots)
        self.asked, self.offered = slot, None
        if slot in phrases.OFFER and self.chance(0.35):
            self.offered = self.pick(slot)
            return lead + self.say(phrases.OFFER[slot], v=self.typed(slot, self.offered))
        return lead + self.say(phrases.ASK[slot])

    def plain(self, reply: str) -> str:
        """A reply that leaves no question open."""
        self.asked = self.offered = None
        return reply

    # Moves.

    def begin(self) -> Exchange:
        if self.chance(0.85):
            text = self.extend(self.order())
        else:
            text = self.say("[I'd like to place an order|I need some new clothes|can you help me]")
            text = self.extend(text + "?" * text.startswith("can"), 0.6)
        return self.say(phrases.OPENERS) + text, self.prompt()

    def volunteer(self) -> Exchange:
        return self.extend(self.inform(self.rng.choice(self.empty()))), self.prompt()

    def answer(self) -> Exchange:
        slot = self.asked
        assert slot
        if self.offered:
            text = self.weigh_offer(slot, self.offered)
        elif slot not in ("product", "size", "quantity") and self.chance(0.13):
            self.state[slot] = "dontcare"
            text = self.say(phrases.DONTCARE_ANSWER)
        elif slot == "product" or self.chance(0.4):
            text = self.inform(slot)
        elif slot == "gift-wrap":
            text = self.say(phrases.WRAP_ANSWER[self.fill(slot)])
        else:
            text = self.say(phrases.SHORT, v=self.fill(slot))
        return self.extend(text), self.prompt()

    def weigh_offer(self, slot: str, value: str) -> str:
        if self.chance(0.55):
            self.state[slot] = value
            return self.say(phrases.ACCEPT)
        if self.chance(0.5):
            return self.say(phrases.COUNTER, v=self.fill(slot, other_than=value))
        return self.say(phrases.REFUSE, old=self.typed(slot, value))

    def correct(self) -> Exchange:
        slot = self.rng.choice(self.filled())
        fields = self.about(slot)
        new = self.fill(slot, other_than=self.state[slot])
        if slot == "gift-wrap":
            text = self.say(phrases.CORRECT_WRAP) + self.say(phrases.WRAP[new])
        elif slot == "product":
            text = self.say(phrases.CORRECT, v=f"a {new}", noun=fields["noun"], old=f"a {fields['old']}")
        else:
            text = self.say(phrases.CORRECT, v=new, **fields)
        return self.extend(text, 0.1), self.prompt(phrases.CHANGED)

    def retract(self) -> Exchange:
        slot = self.rng.choice(self.filled("product"))
        if slot == "gift-wrap":  # "cancel the wrapping" would mean no, rather than no value
            bank = [phrases.RETRACT[1], phrases.RETRACT[3]]
        else:
            bank = phrases.RETRACT + phrases.RETRACT_VALUE
        text = self.say(bank, **self.about(slot))
        reply = self.prompt(phrases.REMOVED)  # first, so that it does not ask for this very slot
        del self.state[slot]
        return text, reply

    def hold(self) -> Exchange:
        slot = self.rng.choice(self.filled("product", "gift-wrap"))
        return self.say(phrases.HOLD, **self.about(slot)), self.prompt(phrases.KEPT)

    def waver(self) -> Exchange:
        """An ambiguous turn, with a reply that does not give its label away."""
        meant = self.chance(0.5)
        slots = self.empty(phrases.VAGUE_INFORM)
        if self.asked and self.offered:
            text = self.say(phrases.VAGUE_ANSWER)
            if meant:
                self.state[self.asked] = self.offered
        elif slots and not (self.filled("product") and self.chance(0.2)):
            slot = self.rng.choice(slots)
            text = self.say(phrases.VAGUE_INFORM[slot], v=self.fill(slot))
            if not meant:
                del self.state[slot]
        else:
            slot = self.rng.choice(self.filled("product"))
            text = self.say(phrases.VAGUE_RETRACT, **self.about(slot))
            if meant:
                del self.state[slot]
        self.refocus()
        return text, self.plain(self.say(phrases.TAKE_YOUR_TIME))

    def ask_about_item(self) -> Exchange:
        assert self.item
        attribute = self.rng.choice(["price", *phrases.QUESTIONS])
        lead = self.say("[|||||first, |one question: |by the way, |before I decide, ]")
        text = lead + self.say(phrases.QUESTIONS[attribute], product=self.item["product"])
        return text, self.plain(self.say(phrases.ANSWERS[attribute], **describe(self.item)))

    def ask_about_shop(self) -> Exchange:
        reply = self.rng.choice(list(phrases.POLICIES))
        return self.say(phrases.POLICIES[reply]), self.plain(reply)

    def close(self) -> Exchange:
        return self.say(phrases.CLOSE), self.say(phrases.GOODBYES)

    def move(self, last: bool) -> Exchange:
        weights = {
            self.answer: 46 * bool(self.asked),
            self.volunteer: (3 if self.asked else 30) * bool(self.empty()),
            self.correct: 12 * bool(self.filled()),
            self.retract: 7 * bool(self.filled("product")),
            self.hold: 4 * bool(self.filled("product", "gift-wrap")),
            self.waver: 4.5,
            self.ask_about_item: 27 * bool(self.item),
            self.ask_about_shop: 5,
            self.close: (10 if self.asked else 70) * (last and bool(self.item)),
        }
        return self.rng.choices(list(weights), list(weights.values()))[0]()

    def run(self) -> Row:
        dialogue: Row = {"greeting": self.say(phrases.GREETINGS)} if self.chance(0.25) else {}
        length = self.rng.choice([3, 4, 4, 5, 5, 5, 6, 6, 7])
        careless = self.chance(0.2)  # a user who types in lower case, without a last full stop
        turns = []
        for index in range(length):
            text, reply = self.move(last=index == length - 1) if index else self.begin()
            turn = {
                "user": sentence(text).lower().rstrip(".") if careless else sentence(text),
                "state": {slot: self.state[slot] for slot in SLOTS if slot in self.state},
                "system": reply,
            }
            turns.append(turn | ({"item": self.item["id"]} if self.item else {}))
        return dialogue | {"turns": turns}


def make_items(rng: random.Random) -> list[Row]:
    goods = [(product, materials[n]) for n in range(4) for product, materials in phrases.MATERIALS.items()]
    prices = [40, *rng.sample([price for price in range(22, 160) if price != 40], len(goods) - 1)]
    items = []
    for index, (product, material) in enumerate(goods):
        # The last of each product comes in every size, so that any order has an item that fits.
        sizes = phrases.SIZE_RANGES[index % len(phrases.SIZE_RANGES)] if index < 30 else (0, 5)
        items.append(
            {
                "id": f"{product}-{index // len(phrases.MATERIALS) + 1}",
                "product": product,
                "brand": phrases.BRANDS[index % len(phrases.BRANDS)],
                "price": f"${prices[index]}",
                "material": material,
                "rating": f"{3.1 + index * 7 % 19 / 10:.1f}",
                "sizes": phrases.SIZES[slice(*sizes)],
            }
        )
    return items


def make_splits(rng: random.Random, items: list[Row]) -> dict[str, list[Row]]:
    splits: dict[str, list[Row]] = {name: [] for name in SPLITS}
    seen = set()
    for name, dialogues in splits.items():
        while len(dialogues) < SPLITS[name]:
            dialogue = Conversation(rng, items, phrases.SPLIT_STORES[name]).run()
            key = tuple(turn["user"].lower() for turn in dialogue["turns"])
            if key not in seen:
                seen.add(key)
                dialogues.append({"id": f"{name}-{len(dialogues) + 1:03}"} | dialogue)
    return splits


def schema_lines() -> Iterable[str]:
    yield "slots:"
    for slot, description in phrases.DESCRIPTIONS.items():
        kind = phrases.KINDS.get(slot, "choice")
        yield from (f"  {slot}:", f"    kind: {kind}", f"    description: {description}")
        if kind in ("choice", "text"):
            # YAML reads a bare yes or no as a boolean.
            values = [f'"{value}"' if value in ("yes", "no") else value for value in phrases.VALUES[slot]]
            yield f"    values: [{', '.join(values)}]"
        if slot in phrases.SYNONYMS:
            yield "    synonyms:"
            yield from (f"      {value}: [{', '.join(also)}]" for value, also in phrases.SYNONYMS[slot].items())


def pool_lines(items: list[Row]) -> Iterable[str]:
    for bank in phrases.ANSWERS.values():
        yield from (bank[0].format(**describe(item)) for item in items[:POOL_ITEMS])
    yield from phrases.POLICIES
    for bank in (*phrases.ASK.values(), phrases.GREETINGS, phrases.ANYTHING_ELSE, phrases.GOODBYES):
        yield bank[0]


def write(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=DEFAULT_OUT, help="folder to write to")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    rng = random.Random(SEED)
    items = make_items(rng)
    for name, rows in (make_splits(rng, items) | {"items": items}).items():
        write(out / f"{name}.jsonl", (json.dumps(row, separators=(",", ":")) for row in rows))
    write(out / "schema.yaml", schema_lines())
    write(out / "pool.txt", pool_lines(items))
    write(out / "README.md", README.format(**SPLITS).splitlines())


if __name__ == "__main__":
    main()
