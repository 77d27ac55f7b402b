"""dialogkit's side of the benchmark, through Python and HTTP.

    python benchmarks/cases.py CASE MODEL FILE...

Each case prints its timings as JSON.
"""

import json
import re
import subprocess
import sys
import time

from timing import exchanges_in, lines_of, median_ms

import dialogkit


def _converse(tracker, exchanges):
    """The median time of a turn, in sessions of eight."""
    sessions = [tracker.session() for _ in exchanges[::8]]
    return median_ms(lambda n: sessions[n // 8].update(*exchanges[n][::-1]), range(len(exchanges)))


def live(model, file):
    tracker, exchanges = dialogkit.load(model), exchanges_in(file)
    result = {"turn": _converse(tracker, exchanges[:300])}
    for turn in (5, 200):  # the same exchanges after a short and a long dialogue
        session = tracker.session()
        for reply, user in exchanges[1000 : 1000 + turn]:
            session.update(user, reply)
        copies = [(tracker.session(session.to_dict()), pair) for pair in exchanges[2000:2150]]
        result[f"turn_{turn}"] = median_ms(lambda copy: copy[0].update(*copy[1][::-1]), copies)
    return result


def values(model, file):
    """A live turn after adding 1,000 and 10,000 values to a slot. The extended models go to a scratch registry."""
    exchanges, result = exchanges_in(file), {}
    words = sorted({word for _, user in exchanges for word in re.findall("[a-z]{4,}", user)})
    slot = next(name for name, slot in dialogkit.load(model).schema.slots.items() if slot.kind == "text")
    for count in (1000, 10_000):
        added = [f"{words[n % len(words)]} {words[n * 7 // len(words)]} place" for n in range(count)]
        path = dialogkit.extend(model, {"slots": {slot: {"values": added}}}, name="values").folder.path
        start = time.perf_counter()
        tracker = dialogkit.load(path)
        result[f"load_{count}"] = time.perf_counter() - start
        result[f"turn_{count}"] = _converse(tracker, exchanges[:160])
    return result


def train(encoder, data):
    """Whole steps, with augmentation and the optimiser, once the first have compiled their kernels."""
    from dialogkit import progress

    corpus, times = dialogkit.load_corpus(data), {}

    def listen(_, done, total):
        times[done] = time.perf_counter()
        if done == 70:
            turns = sum(len(dialogue.turns) for dialogue in corpus.split("train")) / total
            print(json.dumps({"turns_per_second": 40 * turns / (times[70] - times[30])}))
            sys.exit()

    progress.listeners.append(listen)
    dialogkit.train_tracker(corpus, encoder=encoder, epochs=1)


def pool(model, replies, requests):
    retriever = dialogkit.load(model)
    start = time.perf_counter()
    encoded = retriever.pool(replies)
    seconds = time.perf_counter() - start
    return {"encode": seconds, "query": median_ms(lambda text: retriever.rank(text, encoded), lines_of(requests))}


def shortlist(model, replies, data):
    """R@1 in a large pool that holds each turn's reply, by the default shortlist and by scoring every reply."""
    from dialogkit.retrieval.task import examples_of

    retriever = dialogkit.load(model)
    encoded, examples = retriever.pool(replies), examples_of(dialogkit.load_corpus(data).split("test"))[::27]

    def best(context, top):
        about = {"history": context.history, "item": context.item, "earlier_items": context.earlier_items}
        return retriever.rank(context.request, encoded, top=top, **about).ranking[0]["text"]

    fast, full = ([best(context, top) for context, _ in examples] for top in (1, 101))
    pairs = {
        "fast": (fast, [gold for _, gold in examples]),
        "full": (full, [gold for _, gold in examples]),
        "same": (fast, full),
    }
    return {name: 100 * sum(map(str.__eq__, *pair)) / len(examples) for name, pair in pairs.items()} | {
        "turns": len(examples)
    }


def http(tracker, retriever, dialogues, replies, requests):
    import httpx

    command = [sys.executable, "-m", "dialogkit", "serve", "--port", "0", "--model", tracker, "--retriever", retriever]
    with subprocess.Popen([*command, "--pool", replies], stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+\d", line)))
            client, exchanges, carried = httpx.Client(base_url=address, trust_env=False), exchanges_in(dialogues), {}

            def turn(n):
                body = {"previous_reply": exchanges[n][0], "user": exchanges[n][1], "session": carried.get(n // 8)}
                carried[n // 8] = client.post("/track", json=body).json()["session"]

            def query(text):
                client.post("/retrieve", json={"text": text}).raise_for_status()

            return {"turn": median_ms(turn, range(300)), "query": median_ms(query, lines_of(requests))}
        finally:
            server.terminate()


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
