"""A small shop bot that acts on what the tracker accepts, and confirms what it is unsure of.

dialogkit train-bst
python examples/confirming_bot.py [MODEL]
"""

import sys

import dialogkit

QUESTIONS = {"product": "What would you like to order?", "colour": "Which colour?", "size": "Which size?"}


def next_move(estimate: dialogkit.Estimate) -> tuple[str, tuple[str, str] | None]:
    """What to say, and the slot and value that it asks the user to confirm, if it does."""
    for slot, question in QUESTIONS.items():
        decision = estimate.decision.get(slot, "ask")
        if decision == "confirm":
            return f"So the {slot} is {estimate.state[slot]}, is that right?", (slot, estimate.state[slot])
        if decision == "ask":
            return question, None
    return "Ordered: " + ", ".join(estimate.state[slot] for slot in QUESTIONS), None


def main(model: str = "tracker") -> None:
    session = dialogkit.load(model, "tracker").session()
    reply, unsure = QUESTIONS["product"], None
    print(reply)
    for line in sys.stdin:
        answer = line.strip().lower().rstrip(".!")
        if unsure and answer in ("yes", "y", "right"):
            session.set(*unsure)
        elif unsure and answer in ("no", "n"):
            session.clear(unsure[0])
        reply, unsure = next_move(session.update(line.strip(), previous_reply=reply))
        print(reply)
        if reply.startswith("Ordered"):
            break


if __name__ == "__main__":
    main(*sys.argv[1:])
