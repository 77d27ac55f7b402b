"""What both sides of the benchmark share."""

import json
import statistics
import time
from pathlib import Path


def median_ms(call, inputs):
    times = []
    for value in inputs:
        start = time.perf_counter()
        call(value)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def lines_of(file):
    return Path(file).read_text("utf-8").splitlines()


def exchanges_in(file):
    """(previous reply, user turn) for every turn of a JSONL file."""
    dialogues = [json.loads(line)["turns"] for line in lines_of(file)]
    return [
        (turns[t - 1].get("system", "") if t else "", turn["user"])
        for turns in dialogues
        for t, turn in enumerate(turns)
    ]
