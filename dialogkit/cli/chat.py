"""chat."""

import sys
from typing import TYPE_CHECKING

from dialogkit.cli import options as o
from dialogkit.cli.live import LiveModel, open_models
from dialogkit.cli.output import note, say
from dialogkit.cli.retrieve import show_ranking
from dialogkit.errors import DialogkitError

if TYPE_CHECKING:
    from dialogkit.retrieval.pool import Pool
    from dialogkit.retrieval.retriever import Retriever
    from dialogkit.tracking.tracker import Tracker

_HELP = "Type as the user, or: /reply TEXT (as the assistant), /set SLOT=VALUE, /clear SLOT, /item ID, /reset, /quit"


class _Chat:
    def __init__(self, tracker: "Tracker | None", retriever: "Retriever | None", pool: "Pool | None") -> None:
        self.tracker, self.retriever, self.pool = tracker, retriever, pool
        self.item: str | None = None
        self.reset()

    def reset(self) -> None:
        self.session = self.tracker.session() if self.tracker else None
        self.history, self.items = [""], list[str]()

    def focus(self, item: str | None) -> None:
        from dialogkit.retrieval.context import Context

        Context("", item=item).check_items(self.retriever.scorer.catalogue if self.retriever else {})
        self.item = item

    def command(self, name: str, argument: str) -> None:
        slot, _, value = (part.strip() for part in argument.partition("="))
        if name == "/reset":
            self.reset()
        elif name == "/reply":
            self.history[-1] = argument
        elif name == "/item":
            self.focus(argument or None)
        elif name == "/set" and self.session:
            self.session.set(slot, value)
        elif name == "/clear" and self.session:
            self.session.clear(slot)
        else:
            note(_HELP)

    def hear(self, user: str) -> None:
        from dialogkit.reports.terminal import belief_lines

        reply = ""
        if self.session:
            say("\n".join(belief_lines(self.session.update(user, self.history[-1]))))
        if self.retriever and self.pool:
            history = self.history if self.history[0] else self.history[1:]
            ranking = self.retriever.rank(
                user, self.pool, history=history, item=self.item, earlier_items=self.items, top=3
            )
            show_ranking(ranking)
            if ranking.match:
                reply = ranking.ranking[0]["text"]
                say(f"Assistant: {reply}")
        self.history += [user, reply]
        self.items += [self.item] if self.item else []


def chat(
    model: LiveModel = None,
    retriever: o.Retriever = None,
    pool: o.Pool = None,
    items: o.Items = None,
    item: o.Item = None,
) -> None:
    """Type turns, and see beliefs, decisions and, with --pool, ranked replies."""
    from dialogkit.corpus.files import read_stdin

    conversation = _Chat(*open_models(model, retriever, pool, items))
    if not (conversation.tracker or conversation.pool):
        raise DialogkitError("There is no tracker to chat with. Train one, or give --pool FILE to rank replies.")
    conversation.focus(item)
    note(_HELP)
    lines = read_stdin()
    while True:
        print("You: " if sys.stdin.isatty() else "", end="", flush=True)
        line = next(lines, "/quit").strip()
        name, _, argument = line.partition(" ")
        if name == "/quit":
            return
        try:
            if line:
                conversation.command(name, argument.strip()) if line.startswith("/") else conversation.hear(line)
        except DialogkitError as error:
            note(f"Error: {error}")
