import numpy as np
import pytest
import torch
from scipy.special import softmax
from torchmetrics.functional.classification import binary_calibration_error

from dialogkit.calibration.error import calibration_error
from dialogkit.calibration.intervals import with_intervals
from dialogkit.calibration.maps import choose_map, logit, sigmoid
from dialogkit.calibration.risk import dialogues_needed, risk_threshold
from dialogkit.calibration.temperature import Distributions
from dialogkit.tracking.confidence import STATE_MAPS


def test_calibration_error_against_torchmetrics():
    random = np.random.default_rng(0)
    confidence = random.random(5000)
    right = random.random(5000) < confidence**2
    expected = binary_calibration_error(torch.tensor(confidence), torch.tensor(right).long(), n_bins=10)
    assert calibration_error(confidence, right) == pytest.approx(100 * float(expected), abs=1e-4)


@pytest.mark.parametrize("temperature", [0.6, 1, 2.5])
def test_a_known_temperature_is_recovered(temperature):
    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=(20_000, 6))
    gold = (logits + random.gumbel(size=logits.shape)).argmax(1)[:, None] == np.arange(6)
    p = softmax(temperature * logits, axis=1)
    rows = Distributions((p[n::200], gold[n::200], n) for n in range(200))
    assert rows.best_temperature() == pytest.approx(temperature, rel=0.03)
    assert temperature == 1 or rows.clearly_helps(rows.best_temperature())


def turns(random, dialogues, distortion):
    """Features and outcomes for dialogues of eight turns that share their luck."""
    groups = np.repeat(np.arange(dialogues), 8)
    truth = random.uniform(0.05, 0.95, len(groups))
    features = np.column_stack([distortion(logit(truth)), np.ones(len(groups)), random.normal(size=(len(groups), 3))])
    return features, random.random(dialogues)[groups] < truth, groups, truth


def test_a_map_repairs_overconfidence():
    features, right, groups, truth = turns(np.random.default_rng(0), 1000, lambda x: 2 * x + 1)
    fitted, _ = choose_map(STATE_MAPS, features, right, groups)
    assert np.abs(fitted(features) - truth).mean() < 0.02


def test_twenty_dialogues_do_not_spoil_a_calibrated_model():
    errors = []
    for seed in range(30):
        features, right, groups, truth = turns(np.random.default_rng(seed), 20, lambda x: x)
        errors.append(np.abs(choose_map(STATE_MAPS, features, right, groups)[0](features) - truth).mean())
    assert np.median(errors) < 1e-6
    assert np.mean(errors) < 0.03


def filled_slots(random, dialogues):
    """Each value, right or wrong, repeats for the rest of its dialogue, and some dialogues are harder."""
    groups = np.repeat(np.arange(dialogues), random.integers(1, 9, dialogues))
    score = random.normal(3.5, 2, len(groups))
    right = random.random(len(groups)) < sigmoid(score + random.normal(0, 1, dialogues)[groups])
    repeats = random.integers(1, 10, len(groups))
    return np.repeat(score, repeats), np.repeat(right, repeats), np.repeat(groups, repeats)


@pytest.mark.parametrize(("dialogues", "risk"), [(60, 0.1), (300, 0.05), (1000, 0.02)])
def test_the_risk_bound_holds_on_simulated_dialogues(dialogues, risk):
    random = np.random.default_rng(0)
    score, right, _ = filled_slots(random, 20_000)
    thresholds = [risk_threshold(*filled_slots(random, dialogues), risk) for _ in range(100)]
    risks = np.array([1 - right[score >= threshold].mean() for threshold in thresholds if threshold is not None])
    assert len(risks) > 80
    assert (risks > risk).sum() <= 15  # 10 are allowed for, give or take sampling
    assert risk / 2 < risks.mean() < risk


def test_too_few_dialogues_support_no_threshold():
    for dialogues, supported in ((dialogues_needed(0.02) - 1, False), (dialogues_needed(0.02), True)):
        groups = np.repeat(np.arange(dialogues), 50)
        assert (risk_threshold(np.ones(len(groups)), groups >= 0, groups, 0.02) is not None) == supported


def test_intervals_resample_dialogues_and_not_turns():
    groups = np.repeat(np.arange(100), 20)
    _, intervals = with_intervals(lambda rows: {"mean": (groups[rows] % 2).mean()}, groups)
    assert intervals["mean"] == pytest.approx([0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05], abs=0.015)
