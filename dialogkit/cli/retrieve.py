"""retrieve."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dialogkit.cli import options as o
from dialogkit.cli.output import note, print_json, say
from dialogkit.cli.streaming import batches
from dialogkit.errors import DialogkitError

if TYPE_CHECKING:
    from dialogkit.retrieval.retriever import Ranking, Retriever


def open_retriever(model: str | None, items: Path | None, grounding: bool | None = None) -> "Retriever":
    """The named model; by default `retriever` or, if there is none, the pretrained encoder."""
    from dialogkit.registry.store import open_model, versions
    from dialogkit.retrieval.retriever import Retriever

    if model is None and not versions("retriever"):
        note("No retriever is trained, so this uses the pretrained encoder. `dialogkit train-retriever` does better.")
        retriever = Retriever.pretrained()
    else:
        retriever = Retriever.open(open_model(model or "retriever", "retriever"), grounding)
    return retriever.with_items(items) if items else retriever


def show_ranking(ranking: "Ranking") -> None:
    if not ranking.match:
        say("  No reply is likely to fit. The closest:")
    for entry in ranking.ranking:
        say(f"  {entry['p']:.2f}  [{entry.get('id', entry['index'])}] {entry['text']}")


def retrieve(
    text: Annotated[str | None, Argument(help="The request. Without it, each line of standard input is one.")] = None,
    pool: o.Pool = None,
    input_: Annotated[str | None, Option("--input", help="Rank for these dialogues; - is standard input.")] = None,
    model: o.Retriever = None,
    items: o.Items = None,
    item: o.Item = None,
    history: Annotated[list[str] | None, Option(help="An earlier utterance; repeat it, oldest first.")] = None,
    top: Annotated[int, Option(min=1, help="How many replies to give.")] = 5,
    grounding: o.Grounding = None,
    as_json: o.Json = False,
) -> None:
    """Rank a pool of replies for a request, or for every turn of some dialogues."""
    from dialogkit.corpus.files import read_stdin
    from dialogkit.corpus.pools import read_pool

    if input_ is not None and (text is not None or item or history):
        raise DialogkitError("With --input, requests, items and history come from the dialogues. Leave the others out.")
    if input_ is None and pool is None:
        raise DialogkitError("Give the replies to rank with --pool FILE.")
    replies = read_pool(pool) if pool else None
    retriever = open_retriever(model, items, grounding)
    encoded = retriever.pool(replies) if replies else None

    def emit(ranking: "Ranking", title: str) -> None:
        if as_json:
            return print_json(ranking.to_dict())
        say(title)
        show_ranking(ranking)

    if input_ is not None:
        ranked = False
        for ranking in (r for batch in batches(input_) for r in retriever.rank_dialogues(batch, encoded, top)):
            emit(ranking, f"{ranking.dialogue}, turn {ranking.turn}")
            ranked = True
        if not ranked and pool is None:
            raise DialogkitError(f"{input_}: no turn has `candidates`. Give the replies to rank with --pool FILE.")
    elif encoded:
        for request in filter(None, map(str.strip, read_stdin())) if text is None else [text]:
            emit(retriever.rank(request, encoded, history=history or [], item=item, top=top), request)
            sys.stdout.flush()
