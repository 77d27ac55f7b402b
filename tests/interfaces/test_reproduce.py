"""The plan, the cache of results and the tables. `.ci/run` runs the whole smoke profile."""

import csv
import json
from dataclasses import replace

import pytest
import yaml

import dialogkit
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.reports.reproduce.claims import judge_claims
from dialogkit.reports.reproduce.profile import Profile
from dialogkit.reports.reproduce.steps import plan
from dialogkit.reports.reproduce.tables import TITLES
from dialogkit.reports.table import Row, ScoreTable
from dialogkit.tracking.running import run_members


@pytest.fixture
def settings(small, tiny_encoder):
    brief = {"encoder": tiny_encoder, "steps": 2}
    return {"tracking_data": small, "retrieval_data": small, "sumbt": brief, "multi_attentive": brief}


def changed_steps(settings, **change):
    before, after = (plan(Profile(name="test", **given)) for given in (settings, settings | change))
    return {old.name for old, new in zip(before, after, strict=True) if old.key != new.key}


def test_a_changed_setting_reruns_only_what_depends_on_it(settings):
    assert changed_steps(settings, members=3) == {"ce-bst"}
    assert changed_steps(settings, samples=3) == {"cross-entropy-dropout", "label-smoothing-dropout"}
    assert changed_steps(settings, default_retriever={"seed": 1}) == {"default-retriever", "default-retriever-no-item"}
    assert len(changed_steps(settings, retrieval_data="example")) == 4
    assert changed_steps(settings, best_tracker=[{}, {"seed": 1}]) == {"best-tracker"}


def test_the_best_tracker_averages_two_architectures_and_reuses_a_step(settings, cli, tmp_path, unexported):
    members = [settings["sumbt"], settings["sumbt"] | {"arch": "sumbt"}]
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(settings | {"best_tracker": members}))
    result = cli(
        "reproduce", "--profile", tmp_path / "mine.yaml", "--out", tmp_path, "--only", "best-tracker", "--json"
    )
    (output,) = result.json
    assert {name for name, scores in output["steps"].items() if scores} == {"cross-entropy", "best-tracker"}
    assert set(map(str, (tmp_path / "scores").iterdir())) < set(output["files"])

    (step,) = (step for step in plan(Profile.read(str(tmp_path / "mine.yaml"))) if step.parts)
    assert step.parts[1].model.startswith("reproduce-cross-entropy-")
    best, *parts = (dialogkit.load(own.model) for own in (step, *step.parts))
    dialogues = step.corpus.split("test")[:1]
    mean, *alone = (next(run_members(tracker.members, dialogues))[1][-1].p[:, 0] for tracker in (best, *parts))
    assert mean == pytest.approx(sum(alone) / 2, abs=1e-5)
    session = best.session()
    session.update("A red coat")
    assert best.session(session.to_json()).update("Large").state == session.update("Large").state
    with pytest.raises(dialogkit.DialogkitError, match=r"member 1\) is SUMBT"):
        dialogkit.extend(best, {"slots": {"colour": {"values": ["teal"]}}})


def test_the_best_tracker_takes_no_values_from_an_ontology(settings):
    with pytest.raises(dialogkit.DialogkitError, match="Remove `ontology`"):
        plan(Profile(name="test", **settings, best_tracker=[{}, {"ontology": "ontology.json"}]))


def test_the_paper_profile_has_the_papers_settings():
    profile = Profile.read("paper").model_copy(update={"tracking_data": "example", "retrieval_data": "example"})
    steps = {step.name: step for step in plan(profile.model_copy(update={"sample": 100}))}
    assert (profile.sample, steps["ce-bst"].members, steps["ce-bst"].epochs) == (7500, 10, 100)
    assert steps["ce-bst"].settings.ontology
    assert steps["cross-entropy-dropout"].calibration["samples"] == 35
    assert not steps["default-tracker"].settings.ontology


def test_a_run_writes_tables_and_a_second_trains_nothing(settings, cli, tmp_path):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(settings))
    command = ["reproduce", "--profile", tmp_path / "mine.yaml", "--out", tmp_path, "--json"]
    first, second = (cli(*command, "--only", "cross-entropy-temperature") for _ in range(2))
    assert first.err.index("To do: about") < first.err.index("Step cross-entropy")
    assert "Step " not in second.err
    assert first.json == second.json
    with (tmp_path / "tables" / "tracking-1.csv").open() as file:
        rows = {(row["model"], row["source"]): row for row in csv.DictReader(file)}
    scores = first.json[0]["steps"]["cross-entropy"]["scores"]
    assert float(rows[TITLES["cross-entropy"], "ours"]["top3_jga"]) == scores["top3_jga"]
    assert rows[TITLES["cross-entropy"], "published"]["jga"] == "46.78"
    assert rows[TITLES["ce-bst"], "not run"]["jga"] == ""
    assert "12 of the profile's 14 steps have not run" in (tmp_path / "results.md").read_text()
    assert (tmp_path / "figure-1.png").read_bytes().startswith(b"\x89PNG")


def test_a_corpus_with_test_std_gets_a_submission(settings, example, cli, tmp_path, monkeypatch):
    sizes = {"train": 12, "dev": 6, "test": 2}
    splits = {name: example.split(name)[:size] for name, size in sizes.items()}
    unlabelled = Dialogue(id="7", turns=[{"user": "How much is it?", "candidates": ["Bye!", "It costs $40."]}])
    corpus = replace(example, splits=splits | {"teststd": [unlabelled]})
    monkeypatch.setattr("dialogkit.reports.reproduce.steps.fetch", lambda name: corpus)
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(settings))
    assert not cli(
        "reproduce", "--profile", tmp_path / "mine.yaml", "--out", tmp_path, "--only", "multi-attentive"
    ).code
    (dialogue,) = json.loads((tmp_path / "multi-attentive-teststd.json").read_text())
    assert (dialogue["dialog_id"], len(dialogue["candidate_scores"][0]["scores"])) == (7, 2)


def test_mistakes_are_named(cli, tmp_path, monkeypatch):
    assert "Shipped: cpu, paper, smoke" in cli("reproduce", "--profile", "gpu").err
    assert "Did you mean 'ce-bst'" in cli("reproduce", "--profile", "smoke", "--only", "cebst").err
    monkeypatch.setenv("DIALOGKIT_DATA", str(tmp_path))
    assert "holds none of multiwoz21.zip" in cli("reproduce").err


def test_a_claim_is_judged_by_its_figures_and_their_intervals():
    def result(jga):
        scores = {"jga": jga, "top3_jga": 70, "ejce": 5, "l2": 1}
        intervals = {name: (score - 1, score + 1) for name, score in scores.items()}
        bins = [{"confidence": 0.6, "count": 10}]
        return {"scores": scores, "intervals": intervals, "reliability_of_minimum": bins, "turns": 10}

    results = dict.fromkeys(TITLES.keys() - {"baseline"})
    results |= {"cross-entropy": result(45), "ce-bst": result(46), "bayesian-matching": result(50)}
    verdicts = {claim: verdict for claim, _, verdict in judge_claims(results)}
    assert verdicts["CE-BST has a higher JGA than SUMBT"] == "Held, but the intervals overlap"
    assert verdicts["Bayesian matching has a lower JGA"] == "Did not hold"
    assert verdicts["Cross entropy is over-confident: its mean confidence is above its JGA"] == "Held"
    assert verdicts["Label smoothing lowers EJCE"] == "Not run"


def test_text_stays_text_in_latex_and_markdown():
    table = ScoreTable("100% sure", ["jga"], [Row(r"a_b & \input{c} | d", "ours", {"jga": 50}, {"jga": (49, 51)})])
    assert r"a\_b \& \textbackslash{}input\{c\}" in table.latex()
    assert r"\caption{100\% sure.}" in table.latex()
    assert r"\| d | ours | 50.0 (49.0–51.0) |" in table.markdown()
