"""Save a trained network: its weights, and the ONNX graphs that run it without torch."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors import SafetensorError
from safetensors.torch import save_model
from tokenizers import Tokenizer
from torch import Tensor, nn

from dialogkit.errors import DialogkitError
from dialogkit.progress import log
from dialogkit.registry.folder import write_data
from dialogkit.runtime.loading import ENCODER, READ_GRAPH, STEP_GRAPH, TOKENIZER, WEIGHTS
from dialogkit.runtime.network import Network, TorchRunner
from dialogkit.runtime.runner import OnnxRunner
from dialogkit.runtime.sequences import WINDOW, Tokens, as_tokens
from dialogkit.training.fuse import fuse_attention
from dialogkit.training.quantise import quantise

_LARGEST_GRAPH = 2_000_000_000  # bytes, the limit of one ONNX file
_LARGEST_ERROR = 0.12  # relative, in the token vectors of a sample
_SAMPLE = ("What can I do for you today?", "I need something cheap for three people on Friday, at 5:30 if you can.")


def save_network(network: Network, tokenizer: Tokenizer, folder: Path, files: dict[str, Any]) -> None:
    for name, data in files.items():
        write_data(folder / name, data)
    network = network.cpu().eval().requires_grad_(False)
    try:
        save_model(network, str(folder / WEIGHTS))
    except SafetensorError as error:
        raise DialogkitError(f"Cannot write {folder / WEIGHTS}: {error}") from error
    (folder / ENCODER).write_text(network.encoder.description(), "utf-8")
    (folder / TOKENIZER).write_text(tokenizer.to_str(), "utf-8")
    if network.step_example() and not _export(network, tokenizer, folder):
        log.info("This encoder cannot be exported, so the model will run in torch, which is slower.")
        for graph in (READ_GRAPH, STEP_GRAPH):
            (folder / graph).unlink(missing_ok=True)


def _export(network: Network, tokenizer: Tokenizer, folder: Path) -> bool:
    """Write the graphs, with 8-bit products if this encoder bears them. False if no graph of it is faithful."""
    if sum(weight.nbytes for weight in network.parameters()) > _LARGEST_GRAPH:
        return False
    log.info("Exporting to ONNX.")
    example = torch.ones(3, 7, 2 + len(network.encoder.marks), dtype=torch.long)
    try:
        read = _graph(
            network, lambda t: network.read(network.encoder(t)), [(example, {0: "rows", 1: "length"})], ["tokens"]
        )
    except torch.onnx.OnnxExporterError:
        return False
    onnx.save(_graph(network, network.step, network.step_example()), folder / STEP_GRAPH)
    sample = [as_tokens(tokenizer.encode(*_SAMPLE), len(network.encoder.marks))]
    (exact,) = TorchRunner(network).read(sample)
    varied = _scrambled(sample[0], tokenizer.get_vocab_size())
    for quantised in (True, False):
        try:
            graph = quantise(fuse_attention(read), varied) if quantised else read
            (folder / READ_GRAPH).write_bytes(graph.SerializeToString())
            (output,) = OnnxRunner(folder / READ_GRAPH, folder / STEP_GRAPH).read(sample)
        except OSError:
            raise
        except Exception:  # ONNX Runtime's errors share no narrower class
            continue
        if np.linalg.norm(output - exact) < _LARGEST_ERROR * np.linalg.norm(exact):
            return True
    return False


def _scrambled(sample: Tokens, vocabulary: int) -> list[Tokens]:
    """The sample, and copies of many lengths with random tokens and marks: a wider range than real text has."""
    random, copies = np.random.default_rng(0), [sample]
    for length in range(2, WINDOW - 2, 5):
        inner = sample[np.sort(random.integers(1, len(sample) - 1, length))]
        changed = random.random(length) < random.random()
        inner[changed, 0] = random.integers(vocabulary, size=changed.sum())
        inner[:, 2:] = random.random(inner[:, 2:].shape) < 0.25
        copies.append(np.concatenate([sample[:1], inner, sample[-1:]]))
    return copies


@contextmanager
def _quiet() -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


class _Call(nn.Module):
    def __init__(self, network: Network, function: Callable[..., Any]) -> None:
        super().__init__()
        self.network, self.function = network, function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


@_quiet()
def _graph(
    network: Network,
    function: Callable[..., Any],
    inputs: list[tuple[Tensor, dict[int, str]]],
    names: list[str] | None = None,
) -> onnx.ModelProto:
    shapes = tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for _, axes in inputs)
    examples = tuple(example for example, _ in inputs)
    program = torch.onnx.export(
        _Call(network, function).eval(),
        examples,
        input_names=names,
        dynamic_shapes=(shapes,),
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    for part in (*model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output, model.graph):
        del part.metadata_props[:]  # stack traces, with this machine's paths
    return model
