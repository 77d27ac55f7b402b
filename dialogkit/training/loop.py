"""The one training loop: seeded, resumable, on one process or many."""

import math
import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from dialogkit import progress
from dialogkit.errors import DialogkitError
from dialogkit.runtime.network import Network, fast_precision
from dialogkit.training.processes import Processes
from dialogkit.training.settings import Settings

_SAVE_EVERY_SECONDS = 60
_AVERAGE_EVERY_STEPS = 4


class Task:
    """What to learn: a network, examples, a loss over some of them, and a score on dev."""

    network: Network
    examples: Sequence[Any]
    turns: int  # in the examples
    score_name: str
    most_evaluations = 6
    # What suits some numbers of turns. The defaults for others lie between them, on logarithmic scales.
    EPOCHS: ClassVar[dict[int, int]]
    BATCH_SIZES: ClassVar[dict[int, int]]

    @classmethod
    def default_epochs(cls, turns: int) -> int:
        return _between(turns, cls.EPOCHS)

    @classmethod
    def default_batch_size(cls, turns: int) -> int:
        return _between(turns, cls.BATCH_SIZES)

    def loss(self, examples: list[Any], random: np.random.Generator) -> Tensor:
        raise NotImplementedError

    def dev_score(self) -> float:
        """Higher is better."""
        raise NotImplementedError

    def files(self) -> dict[str, Any]:
        """What the model needs besides its network and tokenizer: data by file name."""
        return {}


def _between(size: int, anchors: dict[int, int]) -> int:
    return round(np.exp(np.interp(np.log(size), np.log(list(anchors)), np.log(list(anchors.values())))))


class Trainer:
    """Leaves in the task's network the weights that scored best on dev.

    Each step's batch and randomness depend only on the seed and the step's number, so a run that is resumed
    from `checkpoint` ends as it would have without the interruption.
    """

    def __init__(self, task: Task, settings: Settings, checkpoint: Path, processes: Processes) -> None:
        self.task, self.settings, self.checkpoint, self.processes = task, settings, checkpoint, processes
        self.per_epoch = math.ceil(len(task.examples) / (settings.batch_size or task.default_batch_size(task.turns)))
        self.epochs = settings.epochs or task.default_epochs(task.turns)
        self.steps = settings.steps or self.epochs * self.per_epoch
        network = task.network.to(processes.device)
        network.set_dropout(settings.dropout, settings.encoder_dropout)
        self.optimizer = _optimizer(network, settings)
        self.weights = [p for group in self.optimizer.param_groups for p in group["params"]]
        self.average = [p.detach().clone() for p in self.weights if settings.averaging]
        self.best: list[Tensor] = []
        self.best_score = -math.inf
        self.step = 0

    def run(self, label: str = "Training") -> None:
        self._resume()
        evaluate_every = self.per_epoch * math.ceil(self.steps / self.per_epoch / self.task.most_evaluations)
        saved_at = time.monotonic()
        with _deferred_interrupt() as interrupted:
            while self.step < self.steps:
                progress.report(label, self.step, self.steps)
                self._take_step()
                if self.step % evaluate_every == 0 or self.step == self.steps:
                    self._evaluate()
                due = time.monotonic() - saved_at > _SAVE_EVERY_SECONDS
                if due or interrupted or self.step == self.steps:
                    self._save()
                    saved_at = time.monotonic()
                if interrupted:
                    progress.log.info(f"Stopped at step {self.step:,}. Run the same command to go on from there.")
                    raise KeyboardInterrupt
        progress.report(label, self.steps, self.steps)
        _assign(self.weights, self.best)
        self.task.network.eval()

    def _take_step(self) -> None:
        settings, task, rank = self.settings, self.task, self.processes.rank
        epoch, index = divmod(self.step, self.per_epoch)
        order = np.random.default_rng([settings.seed, epoch]).permutation(len(task.examples))
        batch = np.array_split(order, self.per_epoch)[index][rank :: self.processes.count]
        random = np.random.default_rng([settings.seed, self.step, rank, 1])
        torch.manual_seed(int(random.integers(2**62)))
        task.network.train()
        if len(batch):
            with fast_precision(self.processes.device):
                loss = task.loss([task.examples[i] for i in batch], random)
            loss.backward()
        self.processes.average_gradients(self.weights)
        if not torch.isfinite(nn.utils.clip_grad_norm_(self.weights, 1.0, foreach=True)):
            raise DialogkitError(f"Training diverged at step {self.step}. Lower learning_rate in a --config file.")
        self.step += 1
        warmup = max(settings.warmup * self.steps, 1)
        falling = (self.steps + 1 - self.step) / (self.steps + 1 - warmup) if settings.decay else 1
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * min(self.step / warmup, falling)
        self.optimizer.step()
        self.optimizer.zero_grad()
        if self.average and self.step % _AVERAGE_EVERY_STEPS == 0:  # over about the last `averaging` of the steps
            share = _AVERAGE_EVERY_STEPS / max(settings.averaging * self.step, _AVERAGE_EVERY_STEPS)
            torch._foreach_lerp_(self.average, [p.detach() for p in self.weights], share)

    def _evaluate(self) -> None:
        current = [p.detach().clone() for p in self.weights]
        candidate = self.average if self.average and self.step >= _AVERAGE_EVERY_STEPS else current
        _assign(self.weights, candidate)
        self.task.network.eval()
        score = float(self.task.dev_score())
        if score >= self.best_score:
            self.best, self.best_score = [p.clone() for p in candidate], score
        _assign(self.weights, current)
        progress.log.info(f"Epoch {self.step / self.per_epoch:.3g}: dev {self.task.score_name} {score:.4g}")

    def _save(self) -> None:
        if not self.processes.leads:
            return
        state = {name: getattr(self, name) for name in ("step", "best", "best_score", "average")}
        state |= {"weights": [p.detach() for p in self.weights], "optimizer": self.optimizer.state_dict()}
        partial = self.checkpoint.with_suffix(".partial")
        with partial.open("wb") as file:
            try:
                torch.save(state, file)
            except RuntimeError as error:  # how torch reports a failed write
                raise DialogkitError(f"Cannot write {partial}. Is the disk full?") from error
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.checkpoint)

    def _resume(self) -> None:
        state = None
        if self.processes.leads and self.checkpoint.exists():
            try:
                state = torch.load(self.checkpoint, "cpu", weights_only=True)
            except (RuntimeError, EOFError, OSError, UnpicklingError):
                progress.log.info("The checkpoint is damaged, so training starts again.")
        state = self.processes.share(state)
        if state is None:
            return
        self.step, self.best, self.best_score = state["step"], state["best"], state["best_score"]
        _assign(self.weights, state["weights"])
        self.average = [weight.to(self.processes.device) for weight in state["average"] if self.settings.averaging]
        self.optimizer.load_state_dict(state["optimizer"])
        progress.log.info(f"Resuming at step {self.step:,} of {self.steps:,}.")


def _optimizer(network: Network, settings: Settings) -> torch.optim.Optimizer:
    encoder = network.encoder.model
    encoder.requires_grad_(settings.encoder_learning_rate > 0)
    if not settings.train_embeddings:
        encoder.get_input_embeddings().requires_grad_(False)
    pretrained = set(encoder.parameters())
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for weight in network.parameters():
        if weight.requires_grad and weight.numel():
            peak = settings.encoder_learning_rate if weight in pretrained else settings.learning_rate
            groups.setdefault((peak, settings.weight_decay if weight.dim() > 1 else 0), []).append(weight)
    described = [{"params": weights, "peak": peak, "weight_decay": decay} for (peak, decay), weights in groups.items()]
    return torch.optim.AdamW(described, betas=(0.9, 0.98), fused=True)


@torch.no_grad()
def _assign(weights: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)


@contextmanager
def _deferred_interrupt() -> Iterator[list[int]]:
    """Note a first Ctrl-C or SIGTERM instead of acting on it, so that the step can end and be saved."""
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield received
        return

    def note(number: int, _: object) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
