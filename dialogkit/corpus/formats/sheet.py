"""Spreadsheets: a row per turn and a column per slot, or just requests and replies."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from dialogkit.corpus.dialogue import Dialogue, Turn, as_values
from dialogkit.corpus.files import File
from dialogkit.corpus.schema import Schema, check_slot_count
from dialogkit.corpus.tables import Table, read_table
from dialogkit.errors import DialogkitError, located

_USER = ("user", "request", "question", "query", "prompt", "customer")
_SYSTEM = ("system", "reply", "response", "answer", "assistant", "agent", "bot")
_DIALOGUE = ("dialogue", "dialog", "conversation")
_ROLES = {
    "system": _SYSTEM,
    "dialogue": (*_DIALOGUE, *(f"{name} id" for name in _DIALOGUE), "id"),
    "item": ("item", "item id"),
    "turn": ("turn", "turn id"),
    "notes": ("notes", "note", "comments", "comment", "remarks"),
}
_NO_VALUE = {"-", "–", "—", "n/a", "#n/a", "null", "nan"}
_SURELY_A_HABIT = 3

_Row = tuple[str, dict[str, str]]


def read(file: File, schema: Schema, labels: bool, notes: list[str]) -> Iterator[tuple[Dialogue, list[str]]]:
    """Each dialogue, with the place of each of its turns."""
    table, user = read_table(file, _USER)
    declared = {table.column([slot]): slot for slot in schema.slots}  # by column: `Pet name` is `pet-name`
    declared |= {slot: slot for slot in schema.slots}
    free = Table([name for name in table.columns if name not in declared], [])
    column = {role: name for role, names in _ROLES.items() if (name := free.column(names))}
    slots = [name for name in table.columns if name not in (user, *column.values())]
    if "dialogue" in column:
        groups = _group(table.rows, column["dialogue"], column.get("turn"))
    elif user.lower() == "user" and (slots or "turn" in column):
        raise DialogkitError(f"{file}: no column named 'dialogue' says where each dialogue starts. Add one.")
    else:
        notes += [f"{file}: ignoring the columns {', '.join(slots)}."] if slots else []
        groups, slots = [("", [row]) for row in table.rows], []
    slots = slots if labels else []
    with located(f"{file}, header"):
        check_slot_count(len(slots))
    if slots and not declared:
        notes.append(f"{file}: reading the columns {', '.join(slots)} as slots.")
    system, item = column.get("system"), column.get("item")
    for name in filter(None, [*slots, item]):
        # A data frame writes a column of whole numbers that has gaps as 2.0.
        if all(re.fullmatch(r"(-?\d+\.0)?", row[name]) for _, row in table.rows):
            for _, row in table.rows:
                row[name] = row[name].removesuffix(".0")
    greetings = [rows.pop(0)[1][system] if system and rows[1:] and not rows[0][1][user] else "" for _, rows in groups]
    _check_reply_order(file, [[row[system] for _, row in rows] for _, rows in groups if system and rows[1:]])
    notes += _settle_blanks([rows for _, rows in groups], slots)
    for (id_, rows), greeting in zip(groups, greetings, strict=True):
        turns = []
        for place, row in rows:
            with located(place):
                if not row[user]:
                    raise ValueError(f"the {user} cell is empty. Fill it, or delete the row.")
                state = {declared.get(s, s): as_values(row[s].split("|")) for s in slots if _is_value(row[s])}
                reply, focus = (row[name] or None if name else None for name in (system, item))
                turns.append(Turn(user=row[user], state=state if slots else None, system=reply, item=focus))
        with located(rows[0][0]):
            dialogue = Dialogue(id=id_, greeting=greeting or None, turns=turns)
        yield dialogue, [place for place, _ in rows]


def _is_value(cell: str) -> bool:
    return bool(cell) and cell.lower() not in _NO_VALUE


def _group(rows: list[_Row], key: str, turn: str | None) -> list[tuple[str, list[_Row]]]:
    """Rows by dialogue. A row with no id continues the dialogue above it."""
    groups: dict[str, list[_Row]] = {}
    current = ""
    for place, row in rows:
        id_ = row[key] or current
        if not id_:
            raise DialogkitError(f"{place}: the {key} cell is empty. Name each dialogue on its first row.")
        if id_ != current and id_ in groups:
            fix = "Keep a dialogue's rows together and in order, and give each dialogue its own id"
            raise DialogkitError(f"{place}: the dialogue {id_!r} comes back after another. {fix}.")
        if turn and id_ == current:
            above, here = groups[id_][-1][1][turn], row[turn]
            if above.isdecimal() and here.isdecimal() and float(here) <= float(above):
                raise DialogkitError(f"{place}: turn {here} follows turn {above}. Sort the rows by turn.")
        groups.setdefault(id_, []).append((place, row))
        current = id_
    return list(groups.items())


def _check_reply_order(file: File, replies: list[list[str]]) -> None:
    if len(replies) >= _SURELY_A_HABIT and all(not first and all(rest) for first, *rest in replies):
        raise DialogkitError(
            f"{file}: no dialogue has a reply on its first row, so each row seems to hold what the system "
            "said before the user. It should hold the reply to the user: move that column up one row."
        )


def _settle_blanks(dialogues: list[list[_Row]], slots: list[str]) -> list[str]:
    """Decide whether an empty cell below a value withdraws it or means "as before", and say which."""
    kept: Counter[str | int] = Counter()  # by slot, and by dialogue
    blank: Counter[str | int] = Counter()
    gaps = []
    for index, rows in enumerate(dialogues):
        for (_, above), (place, row) in pairwise(rows):
            for slot in slots:
                if _is_value(above[slot]) and row[slot] in ("", above[slot]):
                    (kept if row[slot] else blank).update([slot, index])
                    gaps += [] if row[slot] else [(place, slot, index)]
    if not gaps:
        return []
    if not kept and len(gaps) >= _SURELY_A_HABIT:
        for rows in dialogues:
            for (_, above), (_, row) in pairwise(rows):
                row.update({slot: above[slot] for slot in slots if not row[slot]})
        return [f"{gaps[0][0]}: no row repeats a value, so an empty cell keeps the one above and '-' clears it."]
    for place, slot, index in gaps:
        habit = any(blank[scope] >= max(_SURELY_A_HABIT, 2 * kept[scope]) for scope in (slot, index))
        if habit or blank.total() > kept.total():
            raise DialogkitError(
                f"{place}: {slot} is empty but has a value in the row above. A row holds the whole state: "
                "repeat the value if it still holds, or write '-' if the user withdrew it."
            )
    place, slot, _ = gaps[0]
    return [f"{place}: {slot} is empty below a value, which reads as withdrawn ({len(gaps)} such cells)."]
