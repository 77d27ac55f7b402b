"""Open the network in a model folder with the runner that will serve it."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from tokenizers import Tokenizer

from dialogkit.registry.folder import ModelFolder
from dialogkit.runtime.runner import OnnxRunner, Runner

if TYPE_CHECKING:
    from dialogkit.runtime.network import Network

Builder = Callable[[ModelFolder], "Network"]  # the folder's network, with untrained weights

WEIGHTS, ENCODER, TOKENIZER = "weights.safetensors", "encoder.json", "tokenizer.json"
READ_GRAPH, STEP_GRAPH = "read.onnx", "step.onnx"


def load_tokenizer(folder: ModelFolder) -> Tokenizer:
    return Tokenizer.from_file(str(folder.file(TOKENIZER)))


def load_network(folder: ModelFolder, build: Builder) -> "Network":
    from safetensors.torch import load_model

    from dialogkit.runtime.network import best_device

    network = build(folder)
    load_model(network, folder.file(WEIGHTS))
    return network.to(best_device())


def load_runner(folder: ModelFolder, build: Builder) -> Runner:
    """The exported graphs if there are any, unless the environment asks for torch or for a GPU."""
    wants_torch = (
        os.environ.get("DIALOGKIT_RUNNER") == "torch" or (os.environ.get("DIALOGKIT_DEVICE") or "cpu") != "cpu"
    )
    if READ_GRAPH in folder.config.files and not wants_torch:
        return OnnxRunner(folder.file(READ_GRAPH), folder.file(STEP_GRAPH))
    from dialogkit.runtime.network import TorchRunner

    return TorchRunner(load_network(folder, build))
