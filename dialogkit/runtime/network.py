"""What every torch network has in common, and the runner that executes one."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dialogkit.runtime.encoder import Encoder, to_tensors
from dialogkit.runtime.sequences import Tokens

NEVER = -1e4  # a logit whose probability is exactly 0, and which still gives finite gradients
_TOKENS_PER_CALL = 4096


class Network(nn.Module):
    """`read` turns the encoder's token vectors into whatever `step` needs. Both take tensors only."""

    encoder: Encoder
    step_is_heavy = False  # bf16 pays for its kernels, compiled shape by shape, only on large products

    def read(self, vectors: Tensor) -> Tensor:
        return vectors

    def step(self, *inputs: Any) -> tuple[Tensor, ...]:
        raise NotImplementedError

    def step_example(self) -> list[tuple[Tensor, dict[int, str]]]:
        """An input for each argument of `step`, with names for the axes that vary. Empty: never exported."""
        return []

    @property
    def device(self) -> torch.device:
        return self.encoder.marks.device

    def tensors(self, *arrays: np.ndarray) -> list[Tensor]:
        return to_tensors(self.device, *arrays)

    def set_dropout(self, head: float, encoder: float) -> None:
        for name, module in self.named_modules():
            if isinstance(module, nn.Dropout):
                module.p = encoder if name.startswith("encoder.") else head


def best_device() -> torch.device:
    return torch.device(os.environ.get("DIALOGKIT_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu"))


def device_name() -> str:
    device = best_device()
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()


def fast_precision(device: torch.device) -> AbstractContextManager[Any]:
    """bf16 where the hardware has it. Emulated, it is far slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native and not os.environ.get("DIALOGKIT_FP32"))


class TorchRunner:
    """Runs a network in torch: in fp32, or if `fast` in bf16 where that is faster.

    With a `sample` number, every dropout layer drops a fixed set of units, chosen by that number.
    A turn's answer then does not depend on its batch, nor on when it is asked.
    """

    _lock = threading.Lock()  # samples share their network

    def __init__(self, network: Network, fast: bool = False, sample: int | None = None) -> None:
        self.network = network.eval()
        self._fast, self._sample = fast, sample
        self._layers = [] if sample is None else [m for m in network.modules() if isinstance(m, nn.Dropout)]
        self._masks: dict[nn.Module, Tensor] = {}

    def read(self, sequences: Sequence[Tokens]) -> list[np.ndarray]:
        outputs = []
        batch_of = np.cumsum([len(tokens) for tokens in sequences]) // _TOKENS_PER_CALL
        for batch in np.unique(batch_of):
            with self._running(self._fast):
                table, places = self.network.encoder.read_packed(
                    [sequences[i] for i in np.flatnonzero(batch_of == batch).tolist()]
                )
                vectors = self.network.read(table).float().cpu().numpy()
            outputs += [vectors[rows] for rows in places]
        return outputs

    def step(self, *inputs: np.ndarray) -> list[np.ndarray]:
        with self._running(self._fast and self.network.step_is_heavy):
            return [output.float().cpu().numpy() for output in self.network.step(*self.network.tensors(*inputs))]

    @contextmanager
    def _running(self, fast: bool) -> Iterator[None]:
        device = self.network.device
        precision = fast_precision(device) if fast else torch.autocast(device.type, enabled=False)
        with self._lock, torch.no_grad(), precision:
            hooks = [layer.register_forward_hook(self._thin) for layer in self._layers]
            try:
                yield
            finally:
                for hook in hooks:
                    hook.remove()

    def _thin(self, layer: nn.Dropout, _: Any, output: Tensor) -> Tensor:
        if output.dim() > 3:  # attention weights, whose last axis is not a set of units
            return output
        if layer not in self._masks:
            random = np.random.default_rng([self._sample or 0, self._layers.index(layer)])
            self._masks[layer] = output.new_tensor((random.random(output.shape[-1]) >= layer.p) / (1 - layer.p))
        return output * self._masks[layer]
