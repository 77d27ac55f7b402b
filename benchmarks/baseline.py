"""What dialogkit is timed against: its encoder alone, in plain transformers or sentence-transformers, in fp32.

    python benchmarks/baseline.py CASE ENCODER FILE...

Each case prints its timings, if it has any of its own, as JSON.
"""

import json
import random
import sys
import time
from pathlib import Path

from timing import exchanges_in, lines_of, median_ms

BATCH = 32


def _encoder(name):
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    def encode(pairs):
        inputs = tokenizer(*map(list, zip(*pairs, strict=True)), padding=True, truncation=True, return_tensors="pt")
        return model(**inputs).last_hidden_state

    return model, encode


def _sorted_batches(file):
    pairs = sorted(exchanges_in(file), key=lambda pair: sum(map(len, pair)))
    return [pairs[start : start + BATCH] for start in range(0, len(pairs), BATCH)]


def track(name, file):
    import torch

    _, encode = _encoder(name)
    with torch.inference_mode():
        for batch in _sorted_batches(file):
            encode(batch)


def live(name, file):
    import torch

    _, encode = _encoder(name)
    with torch.inference_mode():
        return {"turn": median_ms(lambda pair: encode([pair]), exchanges_in(file)[:300])}


def train(name, file):
    model, encode = _encoder(name)
    model.train()
    warm_up, *batches = random.Random(0).sample(_sorted_batches(file), 17)
    encode(warm_up).mean().backward()
    start = time.perf_counter()
    for batch in batches:
        encode(batch).mean().backward()
    return {"turns_per_second": sum(map(len, batches)) / (time.perf_counter() - start)}


def pool(name, replies, requests, saved):
    import torch
    from sentence_transformers import SentenceTransformer, util

    model = SentenceTransformer(name, device="cpu")
    start = time.perf_counter()
    vectors = model.encode(lines_of(replies), convert_to_tensor=True)
    seconds = time.perf_counter() - start
    torch.save(vectors, saved)

    def query(text):
        return util.semantic_search(model.encode(text, convert_to_tensor=True), vectors, top_k=5)

    return {"encode": seconds, "query": median_ms(query, lines_of(requests))}


def first_reply(name, saved):
    import torch
    from sentence_transformers import SentenceTransformer, util

    query = SentenceTransformer(name, device="cpu").encode("How much is it?", convert_to_tensor=True)
    util.semantic_search(query, torch.load(Path(saved)), top_k=5)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:]) or {}))
