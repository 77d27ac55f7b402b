"""The interface through which NumPy code runs a network, and its torch-free implementation."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from dialogkit.runtime.cores import own_cores
from dialogkit.runtime.sequences import Tokens, read_unpadded


class Runner(Protocol):
    """A network has two parts: `read` encodes text on its own, and `step` does the rest."""

    def read(self, sequences: Sequence[Tokens]) -> list[np.ndarray]:
        """A vector for every token of every sequence."""

    def step(self, *inputs: np.ndarray) -> list[np.ndarray]: ...


class OnnxRunner:
    """Runs the graphs that were exported from a network. Safe to share between threads."""

    def __init__(self, read: Path, step: Path) -> None:
        self._files = read, step
        self._opened: dict[int, list[Any]] = {}  # by number of threads, which a session cannot change
        self._lock = threading.Lock()
        self._sessions()

    def _sessions(self) -> list[Any]:
        threads = own_cores()
        with self._lock:
            if threads not in self._opened:
                self._opened[threads] = [_open(file, threads) for file in self._files]
        return self._opened[threads]

    def read(self, sequences: Sequence[Tokens]) -> list[np.ndarray]:
        session, _ = self._sessions()
        return read_unpadded(lambda tokens: session.run(None, {"tokens": tokens})[0], sequences)

    def step(self, *inputs: np.ndarray) -> list[np.ndarray]:
        _, session = self._sessions()
        return session.run(None, {given.name: array for given, array in zip(session.get_inputs(), inputs, strict=True)})


def _open(graph: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would keep a plan for every input shape
    options.add_session_config_entry("session.force_spinning_stop", "1")  # the two graphs share the cores
    slower = ["SkipLayerNormFusion"]  # than the two operators that it fuses
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)
