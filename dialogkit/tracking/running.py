"""Run members over any number of dialogues in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.tracking.belief import Belief, Member, average

_TURNS_AT_ONCE = 768


def _chunks(dialogues: Iterable[Dialogue], most_turns: int) -> Iterator[list[Dialogue]]:
    chunk, turns = [], 0
    for dialogue in dialogues:
        chunk.append(dialogue)
        turns += len(dialogue.turns)
        if turns >= most_turns:
            yield chunk
            chunk, turns = [], 0
    if chunk:
        yield chunk


def run_members(members: Sequence[Member], dialogues: Iterable[Dialogue]) -> Iterator[tuple[Dialogue, list[Belief]]]:
    """Each dialogue with the members' mean belief after each of its turns."""
    for chunk in _chunks(dialogues, max(_TURNS_AT_ONCE // len(members), 128)):
        exchanges = [dialogue.exchanges() for dialogue in chunk]
        runs = [member.advance([member.start() for _ in chunk], exchanges) for member in members]
        for dialogue, *beliefs in zip(chunk, *runs, strict=True):
            yield dialogue, [average(turn) for turn in zip(*beliefs, strict=True)]
