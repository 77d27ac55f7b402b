"""Every loss and calibration method, end to end on a few dialogues."""

import json

import pytest
import torch

import dialogkit
from dialogkit.tracking import ensemble as ensembles
from dialogkit.tracking.members import build_network

DIALOGUE = {"turns": [{"user": "A red coat", "system": "Which size?"}, {"user": "Large"}]}
pytestmark = pytest.mark.usefixtures("unexported")


@pytest.mark.parametrize(
    ("arch", "loss"), [("sumbt", "label-smoothing"), ("sumbt", "bayesian-matching"), ("filter", "label-smoothing")]
)
def test_a_loss_learns(small, tiny_encoder, arch, loss):
    scores = [
        dialogkit.train_tracker(
            small, name="loss", arch=arch, loss=loss, encoder=tiny_encoder, steps=steps
        ).folder.config.dev
        for steps in (1, 12)
    ]
    assert scores[1]["l2"] < scores[0]["l2"]


def test_sumbt_starts_with_similar_slots_as_far_apart_as_any(sumbt):
    network = build_network(sumbt.folder)
    texts = torch.randn(network.slot_texts.shape, generator=torch.Generator().manual_seed(0))
    texts[1] = texts[0] + 0.1 * texts[1]
    network.slot_texts.copy_(texts)
    network.initialise()
    distances = torch.pdist(network.slot_texts)
    assert distances.min() > 0.99 * distances.max() > 0


def test_the_filter_refuses_bayesian_matching(cli):
    result = cli("train-bst", "--loss", "bayesian-matching")
    assert result.code == 2
    assert "Dirichlet" in result.err


def test_temperature_keeps_the_states_and_adds_a_version(sumbt, cli):
    (result,) = cli("calibrate", "--model", sumbt.name, "--method", "temperature", "--json").json
    assert result["model"] != sumbt.name
    assert result["temperature"] != 1
    assert result["after"]["jga"] == result["before"]["jga"]
    assert dialogkit.load(sumbt.name).calibration.temperature == 1


@pytest.mark.parametrize("model", ["tracker", "sumbt"])
def test_dropout_samples_disagree_and_repeat(model, small, request):
    sampled = dialogkit.calibrate(request.getfixturevalue(model), small, method="dropout", samples=3, name="sampled")
    batch = next(sampled.track([DIALOGUE, {"turns": [{"user": "Something else entirely"}]}]))
    live = sampled.session().update("A red coat")
    assert max(batch.disagreement.values()) > 0
    assert live.disagreement == pytest.approx(batch.disagreement, abs=1e-3)


def test_a_risk_that_dev_cannot_support_is_said_plainly(tracker, small, cli):
    result = cli("calibrate", small, "--model", tracker.name, "--risk", 0.02, "--name", "strict")
    assert "Dev (10 dialogues) is too small" in result.err
    assert "accept" not in dialogkit.load("strict").session().update("A red coat").decision.values()


@pytest.mark.parametrize("arch", ["filter", "sumbt"])
def test_an_ensemble_resumes_by_member_and_is_distilled(small, tiny_encoder, arch, monkeypatch):
    options = {
        "name": f"{arch}-ensemble",
        "members": 2,
        "sample": 12,
        "arch": arch,
        "encoder": tiny_encoder,
        "epochs": 2,
    }
    trained, train = [], ensembles.Plan.train_network

    def stop_before_the_second(plan, *arguments, member=None, **more):
        trained.append(member)
        if trained == [0, 1]:
            raise KeyboardInterrupt
        return train(plan, *arguments, member=member, **more)

    monkeypatch.setattr(ensembles.Plan, "train_network", stop_before_the_second)
    with pytest.raises(KeyboardInterrupt):
        dialogkit.ensemble(small, **options)
    ensemble = dialogkit.ensemble(small, **options)
    assert trained == [0, 1, 1]
    assert ensemble.members[0].schema != ensemble.members[1].schema
    assert list(ensemble.track([DIALOGUE]))[1].disagreement.keys() == ensemble.schema.slots.keys()

    student = dialogkit.distill(ensemble)
    assert (len(student.members), student.folder.config.settings["arch"]) == (1, arch)
    assert f"Distilled from {ensemble.name}." in student.folder.card()


def test_an_ontology_with_test_values_marks_the_scores(small, example, tiny_encoder, tmp_path):
    values = {slot: set() for slot in example.schema.slots}
    for dialogue in example.split("train") + example.split("test"):
        for _, slot, labels, _ in dialogue.changes():
            values[slot] |= set(labels)
    ontology = tmp_path / "ontology.json"
    ontology.write_text(json.dumps({slot: sorted(labels) for slot, labels in values.items()}))
    closed = dialogkit.train_tracker(
        small, name="closed", arch="sumbt", encoder=tiny_encoder, steps=1, ontology=str(ontology)
    )
    result = dialogkit.evaluate(closed)
    assert result["seen_test_values"]
    assert result["scores"]["unreachable"] == 0


def test_a_tracker_starts_from_one_with_other_slots(tracker, cli, tmp_path):
    assert cli("init", tmp_path / "pets").code == 0
    scores = [
        dialogkit.train_tracker(tmp_path / "pets", name="pets", init=init, steps=12).folder.config.dev["slot_f1"]
        for init in (None, tracker.name)
    ]
    assert scores[1] > scores[0]
