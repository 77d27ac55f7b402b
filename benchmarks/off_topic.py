"""How often `match` is true for requests on another subject, by the size of the pool.

    python benchmarks/off_topic.py RETRIEVER OWN_DATA OTHER_DATA

Pools are drawn from the test candidates of OWN_DATA. The requests open the test dialogues of OTHER_DATA.
"""

import random
import sys
from statistics import mean

import dialogkit

if __name__ == "__main__":
    retriever = dialogkit.load(sys.argv[1], "retriever")
    own, other = (dialogkit.load_corpus(data).split("test") for data in sys.argv[2:])
    replies = sorted({text for dialogue in own for turn in dialogue.turns for text in turn.candidates or []})
    for size in (5, 100, len(replies)):
        pool = retriever.pool(random.Random(0).sample(replies, size))
        rankings = [retriever.rank(dialogue.turns[0].user, pool) for dialogue in other]
        matched, p = mean(r.match for r in rankings), mean(r.ranking[0]["p"] for r in rankings)
        print(f"{size:,} replies: {matched:.1%} of {len(rankings)} match, mean top p {p:.2f}")
