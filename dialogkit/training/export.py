"""Save a trained network: its weights, and the ONNX graphs that run it without torch."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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
from dialogkit.runtime.network import Network
from dialogkit.training.quantise import quantise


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
    if not (step_inputs := network.step_example()):
        return
    log.info("Exporting to ONNX.")
    tokens = torch.ones(3, 7, 2 + len(network.encoder.marks), dtype=torch.long)
    try:
        with _quiet():
            read = _graph(
                network, lambda t: network.read(network.encoder(t)), [(tokens, {0: "rows", 1: "length"})], ["tokens"]
            )
    except torch.onnx.OnnxExporterError:
        log.info("This encoder cannot be exported, so the model will run in torch, which is slower.")
        return
    with _quiet():
        onnx.save(quantise(read), folder / READ_GRAPH)
        onnx.save(_graph(network, network.step, step_inputs), folder / STEP_GRAPH)


class _Call(nn.Module):
    def __init__(self, network: Network, function: Callable[..., Any]) -> None:
        super().__init__()
        self.network, self.function = network, function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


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


@contextmanager
def _quiet() -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
