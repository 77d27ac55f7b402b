"""Users who correct or withdraw what they said, which labelled corpora rarely show."""

import numpy as np

from dialogkit.corpus.dialogue import State
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.tracking.augment.swapping import Swapper, pick
from dialogkit.tracking.augment.wording import could_hold, words_for
from dialogkit.tracking.belief import Exchange
from dialogkit.tracking.lessons import Lesson

_OPENERS = (
    *("", "", "", "no, ", "no ", "actually, ", "actually ", "sorry, ", "wait, ", "oh, ", "hmm, ", "oops, "),
    *("on second thought, ", "I changed my mind, ", "my mistake. ", "you know what, ", "plans have changed. "),
    "hang on, ",
)
_CLOSERS = ("", "", ".", ".", ", please.", " please", ", thanks.", "!")
_CORRECTIONS = (
    *("make that {new}", "make it {new}", "I meant {new}", "{new} instead", "let's do {new} instead"),
    *("change that to {new}", "switch to {new}", "not {old}, {new}", "{new}, not {old}", "I'd rather have {new}"),
    *("{new} would be better", "can we do {new} rather than {old}", "instead of {old}, go with {new}"),
    *("scratch that, {new}", "forget {old}, I want {new}", "{old} won't work, so {new}", "it should be {new}"),
    *("I said {old} but I need {new}", "swap {old} for {new}", "cancel that and try {new}"),
)
_NAMED_CORRECTIONS = (
    *("change the {slot} to {new}", "the {slot} should be {new}", "make the {slot} {new}"),
    *("for the {slot}, {new} instead", "can you move the {slot} from {old} to {new}"),
)
_UNDOING = (
    *("forget {it}", "forget about {it}", "drop {it}", "remove {it}", "cancel {it}", "scratch {it}", "scrap {it}"),
    *("clear {it}", "take {it} off", "take {it} out", "leave out {it}", "ignore {it}", "skip {it}", "delete {it}"),
    *("disregard {it}", "undo {it}", "reset {it}", "ditch {it}", "get rid of {it}", "cross out {it}", "omit {it}"),
    *("discard {it}", "retract {it}", "take back {it}", "forget {it}", "forget what I said about {it}"),
)
_ASKING = ("{}", "{}", "{}", "please {}", "can you {}", "let's {}", "just {}", "I'd like to {}", "{} for now")
_RETRACTIONS = (
    *("never mind {it}", "nevermind about {it}", "I take back {it}", "leave {it} blank", "leave {it} open"),
    *("pretend I never mentioned {it}", "I no longer need {it}", "I don't want {it} any more", "{it} is off"),
    *("I shouldn't have given you {it}", "don't put {it} down yet", "{it} no longer applies"),
)
_REASONS = (
    *("I'm not sure yet", "I need to check first", "I'll tell you later", "I have not decided", "I spoke too soon"),
    *("something came up", "I have to ask my partner", "that was a mistake", "my friend just called"),
    "it's been a long day",
)
_KEEPING = ("don't {}", "do not {}", "please don't {}", "no need to {}", "I don't want you to {}", "you must not {}")
_CONFIRMATIONS = (
    *("keep {it}", "do not change {it}", "{it} is right", "remember {it}", "leave {it} as it is", "{it} stays"),
    *("I still want {it}", "never mind, {it} is fine", "stick with {it}", "make sure you have {it}"),
)
_VALUE_CONFIRMATIONS = (
    *("{old} is right", "{old}, not {new}", "keep {old}", "I do mean {old}", "not {new}, stay with {old}", "{old}"),
    *("{old} is fine", "yes, {old}", "as I said, {old}", "{old} it is", "I thought about {new}, but {old} is best"),
)
_CHECKS = (
    *("Did you say {old}?", "Is the {slot} {old}?", "Just to confirm: {old} for the {slot}?", "{old}, is that right?"),
    *("I have the {slot} as {old}. Correct?", "So you want {old}?", "Please confirm the {slot}: {old}."),
)
_AGREEING = ("yes", "yes", "yeah", "yep", "correct", "that's right", "yes, that's it", "exactly", "sure", "right")
_DISAGREEING = ("no, {new}", "no, I said {new}", "nope, {new}", "no, it's {new}", "that's wrong, I want {new}")
_ACKNOWLEDGEMENTS = ("Okay.", "Done. Anything else?", "Noted.", "Sure, I have updated that.", "Got it. What else?")
_SMALL_TALK = ("Thanks.", "Great, thank you!", "That's all for now.", "Okay.", "What do you have?")


def change_mind(lesson: Lesson, swapper: Swapper, random: np.random.Generator, count: int = 1) -> Lesson:
    """The lesson up to some turn, then `count` generated turns."""
    filled = [turn for turn, state in enumerate(lesson.states) if state]
    if not filled:
        return lesson
    cut = max(pick(random, filled), pick(random, filled)) + 1
    exchanges, states = lesson.exchanges[:cut], lesson.states[:cut]
    reply = lesson.exchanges[cut][0] if cut < len(lesson.exchanges) else None
    while len(states) < cut + count and states[-1]:
        before = (states[-2] if len(states) > 1 else None) or {}
        exchange, state = _change(dict(states[-1]), before, reply, swapper, random)
        exchanges.append(exchange)
        states.append(state)
    if random.random() < 0.5:
        exchanges.append((pick(random, _ACKNOWLEDGEMENTS), pick(random, _SMALL_TALK)))
        states.append(states[-1])
    return Lesson(exchanges, states, lesson.soft[:cut] + [None] * (len(states) - cut))


def _change(
    state: State, before: State, reply: str | None, swapper: Swapper, random: np.random.Generator
) -> tuple[Exchange, State]:
    """A correction, a retraction, something that only sounds like one, or the answer to a request for confirmation.

    It usually follows the assistant's real `reply`. `before` is the state a turn earlier.
    """
    recent = [name for name in state if state[name] != before.get(name)]
    name = pick(random, recent if recent and random.random() < 0.6 else list(state))
    old = state[name][0]
    sayable = name in swapper.quoted and old != DONTCARE
    label, new = swapper.draw(name, random) if sayable else (old, old)
    slot = words_for(name, swapper, state, random)
    own_value = sayable and [values[0] for values in state.values()].count(old) == 1
    it = pick(random, [f"the {slot}", f"the {slot}", *([f"the {old} {slot}", f"the {old}", old] if own_value else [])])
    kind, differs = random.random(), value_key(label) != value_key(old)
    if reply is None or random.random() >= 0.7:
        reply = pick(random, _ACKNOWLEDGEMENTS)
    is_check = old != DONTCARE and random.random() < 0.12
    if is_check:
        reply = pick(random, _CHECKS).format(old=old, slot=slot)
        template = pick(random, _DISAGREEING if kind < 0.3 and differs else _AGREEING)
        state[name] = (label,) if template in _DISAGREEING else state[name]
    elif kind < 0.3 and differs:
        rivals = [other for other in state if other != name and could_hold(swapper, other, name)]
        template = pick(
            random, _NAMED_CORRECTIONS if rivals and recent != [name] else _CORRECTIONS + _NAMED_CORRECTIONS
        )
        state[name] = (label,)
    elif 0.3 <= kind < 0.68:
        undoing = pick(random, _ASKING).format(pick(random, _UNDOING))
        template = undoing if random.random() < 0.7 else pick(random, _RETRACTIONS)
        del state[name]
    else:
        template = pick(random, _VALUE_CONFIRMATIONS if differs and random.random() < 0.6 else _CONFIRMATIONS)
        if random.random() < 0.45:
            template = pick(random, _KEEPING).format(pick(random, _UNDOING))
    if not is_check and random.random() < 0.35:
        reason = pick(random, _REASONS)
        template = pick(random, [f"{template}, {reason}", f"{reason}, so {template}", f"{reason}. {template}"])
    opener = "" if is_check else pick(random, _OPENERS)
    user = opener + template.format(old=old, new=new, slot=slot, it=it) + pick(random, _CLOSERS)
    return (reply, user[0].upper() + user[1:]), state
