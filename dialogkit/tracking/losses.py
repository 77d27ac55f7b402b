"""Losses over each slot's values. The last axis is the values; the result has one loss for each slot."""

import math

import torch
from torch import Tensor

from dialogkit.runtime.network import NEVER
from dialogkit.tracking.settings import TrackerSettings

_TEACHER_SHARE = 0.7


def cross_entropy(log_p: Tensor, gold: Tensor) -> Tensor:
    """-log of the total probability of the right values, which `gold` marks with 1."""
    return -log_p.masked_fill(gold == 0, NEVER).logsumexp(-1)


def label_smoothing(log_p: Tensor, gold: Tensor, listed: Tensor, smoothing: float) -> Tensor:
    """KL(target ‖ model), where the target spreads `smoothing` evenly over the wrong `listed` values.

    Szegedy et al. 2016. With three values and 0.1, the target is (0.9, 0.05, 0.05).
    """
    wrong = listed & (gold == 0)
    share = smoothing / wrong.sum(-1, keepdim=True).clamp(min=1)
    right = (1 - smoothing) * (cross_entropy(log_p, gold) + math.log(1 - smoothing))
    return right + (share * (share.log() - log_p)).masked_fill(~wrong, 0).sum(-1)


def bayesian_matching(logits: Tensor, gold: Tensor, listed: Tensor, prior_weight: float) -> Tensor:
    """-E[log π(gold)] + `prior_weight` · KL(Dir(exp(logits)) ‖ Dir(1)), over the `listed` values.

    Joo et al. 2020. Several right values act as one whose concentration is their sum.
    """
    alpha = torch.where(listed, logits.double().clamp(min=-30).exp(), 1.0)
    total, count = (alpha * listed).sum(-1), listed.sum(-1).double()
    likelihood = (alpha * gold).sum(-1).clamp(min=1e-14).digamma() - total.digamma()
    terms = (alpha - 1) * (alpha.digamma() - total.digamma().unsqueeze(-1)) - alpha.lgamma()
    divergence = total.lgamma() - count.lgamma() + (terms * listed).sum(-1)
    return (prior_weight * divergence - likelihood).float()


def turn_losses(logits: Tensor, log_p: Tensor, targets: Tensor, listed: Tensor, settings: TrackerSettings) -> Tensor:
    """The chosen loss, summed over slots and averaged over turns. `targets` is as `Lesson.targets` fills it."""
    gold, taught = targets.unbind(1)
    if settings.loss == "label-smoothing":
        loss = label_smoothing(log_p, gold, listed, settings.smoothing)
    elif settings.loss == "bayesian-matching":
        loss = bayesian_matching(logits, gold, listed, settings.prior_weight)
    else:
        loss = cross_entropy(log_p, gold)
    loss = loss * (gold.sum(-1) > 0)
    if taught.any():
        imitation = -(taught * log_p).sum(-1)
        loss = torch.where(taught.sum(-1) > 0, torch.lerp(loss, imitation, _TEACHER_SHARE), loss)
    return loss.sum(-1).mean()
