"""Run members over any number of dialogues in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.runtime.cores import overlapped
from dialogkit.tracking.belief import Belief, Member, average

_TURNS_AT_ONCE = 256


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

    def run(chunk: list[Dialogue]) -> list[tuple[Dialogue, list[Belief]]]:
        exchanges = [dialogue.exchanges() for dialogue in chunk]
        runs = [member.advance([member.start() for _ in chunk], exchanges) for member in members]
        return [(d, [average(turn) for turn in zip(*own, strict=True)]) for d, *own in zip(chunk, *runs, strict=True)]

    for tracked in overlapped(run, _chunks(dialogues, max(_TURNS_AT_ONCE // len(members), 128))):
        yield from tracked
