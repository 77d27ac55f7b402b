"""The interface through which NumPy code runs a network, and its torch-free implementation."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from dialogkit.runtime.sequences import Tokens, read_unpadded


class Runner(Protocol):
    """A network has two parts: `read` encodes text on its own, and `step` does the rest."""

    def read(self, sequences: Sequence[Tokens]) -> list[np.ndarray]:
        """A vector for every token of every sequence."""

    def step(self, *inputs: np.ndarray) -> list[np.ndarray]: ...


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(os.environ.get("OMP_NUM_THREADS") or min(cores, 8))


class OnnxRunner:
    """Runs the graphs that were exported from a network. Safe to share between threads."""

    def __init__(self, read: Path, step: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        options.enable_mem_pattern = False  # it would keep a plan for every input shape
        options.add_session_config_entry("session.force_spinning_stop", "1")  # the graphs share the cores
        slower = ["SkipLayerNormFusion"]  # than the two operators that it fuses
        self._read, self._step = (
            onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=slower)
            for path in (read, step)
        )
        self._step_inputs = [argument.name for argument in self._step.get_inputs()]

    def read(self, sequences: Sequence[Tokens]) -> list[np.ndarray]:
        return read_unpadded(lambda tokens: self._read.run(None, {"tokens": tokens})[0], sequences)

    def step(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._step.run(None, dict(zip(self._step_inputs, inputs, strict=True)))
