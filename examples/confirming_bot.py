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
    estimate = session.update(input("How can I help?\n"))
    reply, unsure = next_move(estimate)
    while not reply.startswith("Ordered"):
        said = input(f"{reply}\n")
        answer = said.lower().strip(" .!")
        if unsure and answer in ("yes", "no"):  # the bot knows what these mean, so the tracker is simply told
            slot, value = unsure
            session.set(slot, value) if answer == "yes" else session.clear(slot)
            estimate.decision[slot] = "accept" if answer == "yes" else "ask"
        else:
            estimate = session.update(said, previous_reply=reply)
        reply, unsure = next_move(estimate)
    print(reply)


if __name__ == "__main__":
    main(*sys.argv[1:])
