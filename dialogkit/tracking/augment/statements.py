"""Users who ask for what the schema allows and the labels seldom or never show."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.corpus.words import name_in_words
from dialogkit.tracking.augment.swapping import Swapper, pick
from dialogkit.tracking.augment.wording import could_hold, words_for
from dialogkit.tracking.lessons import Lesson

_ENOUGH = 6  # dialogues with a value, at which half as many are made up as for one never seen
_YES, _NO = ("yes", "true"), ("no", "false")
_POSSESSED = re.compile(r"\b(?:has|have|is|are|needs|wants|serves|offers|allows|with) (.+)")  # has_live_music
_WANTING = (
    *("{}", "{} please", "I want {}", "I'd like {}", "I prefer {}", "I am looking for {}", "I need {}"),
    *("preferably {}", "find me {}", "{} would be good", "let's go with {}", "I was hoping for {}"),
)
_VALUE = ("{value}", "something {value}", "a {value} one", "one that is {value}")
_NAMED = ("{value} {slot}", "the {slot} to be {value}", "{value} as the {slot}", "{value} for the {slot}")
_WITH = ("{slot}", "one with {slot}", "something that has {slot}", "it to have {slot}", "one that offers {slot}")
_WITHOUT = ("no {slot}", "one without {slot}", "something with no {slot}", "it without {slot}")
_INDIFFERENT = (
    *("any {slot} is fine", "I don't care about the {slot}", "the {slot} doesn't matter", "I don't mind which {slot}"),
    *("I have no preference for the {slot}", "any {slot} will do", "whatever {slot} you have"),
)
_ASKING = ("what is the {slot}?", "can you tell me the {slot}?", "what about the {slot}, do you know it?")
_ASKING_WHETHER = ("do they have {slot}?", "is there {slot}?", "can you tell me if it has {slot}?")


class Statements:
    def __init__(self, swapper: Swapper, lessons: Sequence[Lesson]) -> None:
        self._swapper = swapper
        held = [(name, value) for lesson in lessons for value, names in lesson.holders().items() for name in names]
        shown = Counter((name, value_key(value)) for name, value in held)
        shown.update((name, "") for name, value in held if value != DONTCARE)
        # Labels that never say `dontcare` may mean indifference to leave a slot empty.
        indifferent = [DONTCARE] * any(value == DONTCARE for _, value in held)
        self._wishes = [  # "" stands for any value of an open slot
            (name, value, _ENOUGH / (_ENOUGH + shown[name, value_key(value)]))
            for name, slot in swapper.slots.items()
            for value in (slot.values if slot.kind == "choice" else [""] * (name in swapper.quoted)) + indifferent
        ]

    def add(self, lesson: Lesson, random: np.random.Generator) -> Lesson:
        """The lesson with one more sentence from the user, about a slot that it leaves empty. Rare ones come most."""
        if not self._wishes:
            return lesson
        name, label, need = pick(random, self._wishes)
        if random.random() > need or any(name in state for state in lesson.states if state):
            return lesson
        label, sentence = self._sentence(name, label, random)
        sentence = sentence[0].upper() + sentence[1:] + "." * (not sentence.endswith("?"))
        turn = min(random.integers(len(lesson.exchanges), size=2))
        exchanges, (reply, user) = list(lesson.exchanges), lesson.exchanges[turn]
        exchanges[turn] = reply, f"{user} {sentence}" if random.random() < 0.8 else f"{sentence} {user}"
        if not label:
            return Lesson(exchanges, lesson.states, lesson.soft)
        states = [None if state is None else state | {name: (label,)} for state in lesson.states[turn:]]
        soft = [soft and soft | {name: {label: 1.0}} for soft in lesson.soft[turn:]]
        return Lesson(exchanges, lesson.states[:turn] + states, lesson.soft[:turn] + soft)

    def _sentence(self, name: str, label: str, random: np.random.Generator) -> tuple[str, str]:
        """(the value that it gives the slot, or "" if it only asks about the slot, the sentence)"""
        swapper = self._swapper
        slot, is_answer = words_for(name, swapper, swapper.slots, random), value_key(label) in _YES + _NO
        if possessed := _POSSESSED.search(name_in_words(name)):
            slot = possessed[1]
        if random.random() < 0.15:
            return "", pick(random, _ASKING_WHETHER if is_answer else _ASKING).format(slot=slot)
        if label == DONTCARE:
            return label, pick(random, _INDIFFERENT).format(slot=slot)
        if is_answer:
            wish = pick(random, _WITH if value_key(label) in _YES else _WITHOUT).format(slot=slot)
        else:
            stands_alone = label and not any(could_hold(swapper, o, name) for o in swapper.slots if o != name)
            label, said = (label, swapper.say(name, label, random)) if label else swapper.draw(name, random)
            wish = pick(random, _NAMED + _VALUE * 2 if stands_alone else _NAMED).format(slot=slot, value=said)
        return label, pick(random, _WANTING).format(wish)
