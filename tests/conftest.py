"""Real models, trained once. These use MiniLM; most that a test trains for itself use its first layer alone."""

import io
import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

import dialogkit
from dialogkit.cli.main import main
from dialogkit.corpus.write import write_corpus
from dialogkit.runtime.cores import own_cores
from dialogkit.training.settings import DEFAULT_ENCODER

WORKERS = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 0))
if WORKERS:
    os.environ["OMP_NUM_THREADS"] = str(max(own_cores() // WORKERS, 1))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes the tests that wait for the tracker. The other starts with those that train the retriever."""
    for item in items:
        if "tracker" in item.fixturenames or item.name.endswith("[tracker]"):
            item.add_marker(pytest.mark.xdist_group("tracker"))
    items.sort(key=lambda item: item.path.parent.name != "retrieval")


@pytest.fixture(scope="session", autouse=True)
def registry(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIALOGKIT_HOME", str(home))
        yield home


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("DIALOGKIT_DATA"):
        pytest.skip("DIALOGKIT_DATA is not set")
    return Path(os.environ["DIALOGKIT_DATA"])


@pytest.fixture(scope="session")
def example():
    return dialogkit.load_corpus("example")


@pytest.fixture(scope="session")
def small(example, tmp_path_factory):
    """A few dialogues of the example, as a folder."""
    folder = tmp_path_factory.mktemp("data") / "small"
    sizes = {"train": 24, "dev": 10, "test": 6}
    write_corpus(replace(example, splits={name: example.split(name)[:size] for name, size in sizes.items()}), folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from transformers import AutoModel, AutoTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    AutoModel.from_pretrained(DEFAULT_ENCODER, num_hidden_layers=1).save_pretrained(folder)
    AutoTokenizer.from_pretrained(DEFAULT_ENCODER).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tracker(registry):
    return dialogkit.train_tracker()


@pytest.fixture(scope="session")
def retriever(registry, tmp_path_factory):
    """Trained by the first worker that needs it."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if WORKERS else base) / "retriever"
    with FileLock(shared.with_suffix(".lock")):
        if shared.exists():
            shutil.copytree(shared, registry / "models" / "retriever" / "1")
        else:
            shutil.copytree(dialogkit.train_retriever(epochs=4).folder.path, shared)
    return dialogkit.load("retriever")


@pytest.fixture(scope="session")
def sumbt(registry, small):
    return dialogkit.train_tracker(small, name="sumbt", arch="sumbt", epochs=3)


@pytest.fixture
def unexported(monkeypatch):
    """Filters trained under this skip the slow export to ONNX, and so run in torch."""
    monkeypatch.setattr("dialogkit.tracking.filter.network.FilterNetwork.step_example", lambda self: [])


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(code=stop.value.code, out=out, err=err, json=lines)

    return run
