import math

import pytest
import torch
from torch.distributions import Categorical, Dirichlet, kl_divergence

from dialogkit.tracking.losses import bayesian_matching, cross_entropy, label_smoothing

LOGITS = torch.tensor([0.3, -1.2, 1.5, 0.1, -1e4])
LISTED = torch.tensor([True, True, True, True, False])
GOLD = torch.tensor([0.0, 0, 1, 0, 0])


def test_cross_entropy_adds_up_alternatives():
    assert cross_entropy(LOGITS.log_softmax(0), GOLD) == pytest.approx(-float(Categorical(logits=LOGITS).logits[2]))
    either = cross_entropy(torch.tensor([0.5, 0.3, 0.2]).log(), torch.tensor([1.0, 0, 1]))
    assert either == pytest.approx(-math.log(0.7))


def test_label_smoothing_is_the_divergence_from_target_to_model():
    target = Categorical(torch.tensor([0.02, 0.02, 0.94, 0.02]))
    expected = kl_divergence(target, Categorical(logits=LOGITS[:4]))
    assert label_smoothing(LOGITS.log_softmax(0), GOLD, LISTED, 0.06) == pytest.approx(float(expected), rel=1e-5)


def test_bayesian_matching_against_the_dirichlet_itself():
    dirichlet = Dirichlet(LOGITS[:4].exp())
    torch.manual_seed(0)
    likelihood = dirichlet.sample((200_000,))[:, 2].log().mean()
    divergence = kl_divergence(dirichlet, Dirichlet(torch.ones(4)))
    assert bayesian_matching(LOGITS, GOLD, LISTED, 0.0) == pytest.approx(-float(likelihood), abs=5e-3)
    penalty = bayesian_matching(LOGITS, GOLD, LISTED, 0.5) - bayesian_matching(LOGITS, GOLD, LISTED, 0.0)
    assert penalty == pytest.approx(0.5 * float(divergence), rel=1e-4)
