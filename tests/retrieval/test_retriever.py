import json
import random

import numpy as np
import pytest
import torch
from torchmetrics.functional.retrieval import retrieval_reciprocal_rank

import dialogkit
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.load import EXAMPLE
from dialogkit.retrieval.attentive.scorer import grounding_score, item_text
from dialogkit.retrieval.context import contexts_of
from dialogkit.retrieval.evaluate import rank_scores
from dialogkit.retrieval.grounded import scorer as grounded
from dialogkit.retrieval.trials import Trials

POOL = (EXAMPLE / "pool.txt").read_text("utf-8").splitlines()
PRICE = {"request": "How much is it?", "item": "jacket-1"}  # which costs $40


@pytest.fixture(scope="module")
def attentive(small, tiny_encoder):
    return dialogkit.train_retriever(
        small, name="attentive", arch="multi-attentive", encoder=tiny_encoder, epochs=10, batch_size=16
    )


@pytest.fixture(params=["retriever", "attentive"])
def either(request):
    return request.getfixturevalue(request.param)


def best(ranking):
    return ranking.ranking[0]


def test_constant_scores_rank_last():
    trials = Trials.of([Dialogue(turns=[{"user": "Hi", "candidates": list("abcde"), "answer": 0}])])
    assert trials.ranks([np.zeros(5)]).tolist() == trials.ranks([np.full(5, np.nan)]).tolist() == [5]


def test_rank_metrics_against_torchmetrics(example):
    trials = Trials.of(example.split("test"))
    scores = np.random.default_rng(0).random((len(trials.pools), 100))
    expected = [
        retrieval_reciprocal_rank(torch.tensor(s), torch.arange(100) == a)
        for s, a in zip(scores, trials.answers, strict=True)
    ]
    assert rank_scores(trials.ranks(scores))["mrr"] == pytest.approx(np.mean(expected))
    worked = {"mrr": 1.35 / 4, "r@1": 25, "r@5": 50, "r@10": 75, "mean_rank": 9}
    assert rank_scores(np.array([1, 5, 10, 20])) == pytest.approx(worked)


def test_a_context_holds_no_later_reply_and_keeps_the_item():
    turns = [{"user": "a", "system": "b", "item": "1"}, {"user": "c", "system": "d"}, {"user": "e", "item": "2"}]
    context = contexts_of(Dialogue(greeting="hi", turns=turns))[1]
    assert (context.request, context.history, context.item, context.earlier_items) == (
        "c",
        ("hi", "a", "b"),
        "1",
        ("1",),
    )


def test_training_beats_the_untrained_encoder(retriever):
    trained, untrained = (
        dialogkit.evaluate(r, "example")["scores"] for r in (retriever, dialogkit.Retriever.pretrained())
    )
    assert trained["mrr"] > untrained["mrr"] + 0.1
    assert trained["match_auroc"] > 0.6


def test_the_multi_attentive_model_learns(attentive):
    assert dialogkit.evaluate(attentive)["scores"]["mrr"] > 0.22  # chance is 0.14


def test_the_order_of_a_pool_changes_nothing(either):
    shuffled = random.Random(0).sample(POOL, len(POOL))
    first, second = (either.rank(pool=pool, top=len(POOL), **PRICE).ranking for pool in (POOL, shuffled))
    assert [(e["text"], e["score"], e["p"]) for e in first] == [(e["text"], e["score"], e["p"]) for e in second]
    assert all(shuffled[entry["index"]] == entry["text"] for entry in second)


def test_another_items_price_loses(retriever):
    assert best(retriever.rank(pool=POOL, **PRICE))["text"] == "It costs $40."
    assert best(retriever.rank("How much is it?", POOL, item="shirt-1"))["text"] == "It costs $105."


def test_items_are_added_after_training(retriever):
    with pytest.raises(dialogkit.DialogkitError, match="'77' is not in the catalogue"):
        retriever.rank("How much is it?", POOL, item=77)
    stocked = retriever.with_items({77: {"price": "$987", "brand": "Quillon", "warranty": "lifetime"}})
    assert best(stocked.rank("How much is it?", [*POOL, "It costs $987."], item=77))["text"] == "It costs $987."


def test_an_off_topic_request_matches_nothing(retriever):
    assert retriever.rank(pool=POOL, **PRICE).match
    for pool in (POOL[:5], POOL):
        ranking = retriever.rank("Explain how volcanoes form under the ocean", pool)
        assert not ranking.match
        assert best(ranking)["p"] < 0.5


def test_near_duplicates_do_not_dilute_p(retriever):
    copies = ["It costs $40", "it costs $40.", "It costs $40.", "It  costs $40. ", "IT COSTS $40."]
    alone, crowded = (best(retriever.rank(pool=pool, **PRICE))["p"] for pool in (POOL, POOL + copies))
    assert crowded == pytest.approx(alone, abs=0.1)


def test_a_large_pool_gives_the_same_best_reply(retriever):
    pool = retriever.pool([f"It costs ${price}." for price in range(50_000)] + POOL)
    ranking = retriever.rank(pool=pool, **PRICE)
    assert (ranking.match, best(ranking)["text"]) == (True, "It costs $40.")
    assert not retriever.rank("Explain how volcanoes form under the ocean", pool).match


def test_only_changed_replies_are_encoded_again(retriever, monkeypatch):
    retriever.pool(POOL)
    encoded, tokens = [], grounded.GroundedScorer.reply_tokens
    monkeypatch.setattr(
        grounded.GroundedScorer, "reply_tokens", lambda s, texts: encoded.extend(texts) or tokens(s, texts)
    )
    edited = ["We close at dusk on holidays.", *POOL[1:]]
    cached = retriever.rank("When do you close?", edited, top=40)
    assert encoded == edited[:1]
    assert cached == retriever.rank("When do you close?", retriever.pool(edited, cache=False), top=40)


def test_the_papers_item_string_and_grounding_score():
    item = {"sizes": ("M", "XL"), "price": ("$114",), "rating": ("4.84",)}
    assert item_text(item) == "sizes: M, XL. price: $114. rating: 4.84."
    assert grounding_score("It is $114, rated 4.84, in M.", item) == 0.75
    assert grounding_score("I'm afraid it is $1140, rated 14.84, in XXL.", item) == 0


def test_the_grounding_score_is_switchable(attentive):
    off = dialogkit.Retriever.open(attentive.folder, grounding=False)
    with_score, without = (best(r.rank(pool=["It costs $40."], **PRICE))["score"] for r in (attentive, off))
    assert with_score - without == pytest.approx(1 / 8, abs=1e-3)  # one of the item's eight values


def test_the_submission_has_scores_in_pool_order(retriever, tmp_path):
    turns = [{"user": "How much is it?", "item": "jacket-1", "candidates": ["Goodbye!", "It costs $40."]}]
    (tmp_path / "test.jsonl").write_text(json.dumps({"id": 12, "turns": turns}))
    dialogkit.evaluate(retriever, tmp_path / "test.jsonl", submission=tmp_path / "out.json")
    ((dialogue,),) = [json.loads((tmp_path / "out.json").read_text())]
    (turn,) = dialogue["candidate_scores"]
    assert (dialogue["dialog_id"], turn["turn_id"], np.argmax(turn["scores"])) == (12, 0, 1)
