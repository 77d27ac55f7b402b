"""Dialogues as JSON objects: our own, chat logs, and request/reply pairs."""

from typing import Any

from dialogkit.corpus.dialogue import Dialogue

_USER = ("user", "human", "customer")
_ASSISTANT = ("assistant", "agent", "bot", "model")
_UNSPOKEN = ("system", "developer", "tool", "function")


def as_dialogue(record: Any, labels: bool = True) -> Dialogue:
    """Without `labels`, states are dropped unread."""
    if not isinstance(record, dict):
        raise ValueError('a dialogue is an object, as in {"turns": [{"user": "Hello"}]}.')
    record = _lower_keys(record)
    if "turns" not in record:
        if "messages" in record:
            record = {"id": record.get("id"), **_chat(record["messages"])}
        elif "request" in record:
            turn = {"user": record["request"], "system": record.get("reply"), "item": record.get("item")}
            record = {"id": record.get("id"), "turns": [turn]}
        else:
            found = ", ".join(list(record)[:8]) or "no field"
            raise ValueError(f'a dialogue needs "turns" (or "messages", in a chat log), and this has {found}.')
    if not labels and isinstance(record["turns"], list):
        record["turns"] = [_lower_keys(t) | {"state": None} if isinstance(t, dict) else t for t in record["turns"]]
    return Dialogue.model_validate(record)


def _lower_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}


def _chat(messages: Any) -> dict[str, Any]:
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise ValueError('messages must be a list of objects like {"role": "user", "content": "Hello"}.')
    turns: list[dict[str, str]] = [{}]  # the first holds only the greeting
    for number, message in enumerate(map(_lower_keys, messages), 1):
        role = str(message.get("role")).strip().lower()
        if role not in _USER + _ASSISTANT + _UNSPOKEN:
            raise ValueError(f"message {number} has the role {role!r}. Use user, assistant, system or tool.")
        if role not in _UNSPOKEN and (text := _content(message.get("content"))):
            side = "user" if role in _USER else "system"
            if side == "user" and (len(turns) == 1 or "system" in turns[-1]):
                turns.append({})
            turns[-1][side] = f"{turns[-1].get(side, '')} {text}".lstrip()
    if len(turns) == 1:
        raise ValueError('no message has the role "user" and text in "content". Add one, or delete the chat.')
    return {"greeting": turns[0].get("system"), "turns": turns[1:]}


def _content(content: Any) -> str:
    """A message's text, which may come in parts beside images and tool calls."""
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return " ".join(str(text).strip() for text in texts if text is not None).strip()
