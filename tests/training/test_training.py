import logging
import os
import signal
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

import dialogkit
from dialogkit import progress
from dialogkit.registry import store
from dialogkit.retrieval.settings import RetrieverSettings
from dialogkit.runtime.encoder import Encoder
from dialogkit.runtime.sequences import read_unpadded
from dialogkit.tracking.settings import TrackerSettings
from dialogkit.training import loop


def weights(model):
    return load_file(model.folder.path / "weights.safetensors")


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_a_resumed_run_ends_as_an_unbroken_one(small, tiny_encoder, unexported, monkeypatch, caplog, stop):
    options = {"name": stop, "encoder": tiny_encoder, "steps": 10}
    unbroken = dialogkit.train_tracker(small, **options)

    def interrupt(task, done, total):
        if (task, done) == ("Training", 7):
            os.kill(os.getpid(), signal.SIGINT) if stop == "ctrl-c" else sys.exit()

    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, SystemExit)):
        patch.setattr(progress, "listeners", [interrupt])
        patch.setattr(loop, "_SAVE_EVERY_SECONDS", 0 if stop == "kill" else 60)
        dialogkit.train_tracker(small, **options)
    assert store.versions(stop) == [1]
    with caplog.at_level(logging.INFO, "dialogkit"):
        resumed = dialogkit.train_tracker(small, **options)
    assert "Resuming at step" in caplog.text
    torch.testing.assert_close(weights(resumed), weights(unbroken))


def test_flags_override_the_config_and_unknown_keys_are_refused(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("epochs: 3\nseed: 7\nlearning_rate: 1e-4\n")
    settings = TrackerSettings.resolve(config, epochs=5, seed=None)
    assert (settings.epochs, settings.seed, settings.learning_rate) == (5, 7, 1e-4)
    config.write_text("epoch: 3\n")
    with pytest.raises(dialogkit.DialogkitError, match="Did you mean 'epochs'"):
        TrackerSettings.resolve(config)


def test_the_shipped_configs_have_the_papers_settings():
    members, attentive = TrackerSettings.resolve("paper-ce-bst"), RetrieverSettings.resolve("paper-multi-attentive")
    assert (members.epochs, members.learning_rate, members.dropout, members.width) == (100, 5e-5, 0.3, 300)
    assert members == TrackerSettings.resolve("paper-sumbt", loss="label-smoothing")
    assert (attentive.steps, attentive.batch_size, attentive.encoder_learning_rate) == (3000, 256, 0)


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "mpnet"])
def test_packed_rows_give_each_sequence_its_own_vectors(family):
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(0)
    config = AutoConfig.for_model(family, vocab_size=50, hidden_size=24, num_hidden_layers=1, num_attention_heads=2)
    encoder = Encoder(AutoModel.from_config(config, attn_implementation="eager")).eval().requires_grad_(False)
    sequences = [
        torch.stack([torch.randint(2, 50, [n]), torch.zeros(n).long()], 1).numpy() for n in (5, 9, 30, 128, 300)
    ]
    table, places = encoder.read_packed(sequences)
    alone = read_unpadded(lambda tokens: encoder(torch.as_tensor(tokens)).numpy(), sequences)
    for tokens, rows, expected in zip(sequences, places, alone, strict=True):
        assert len(rows) == len(tokens)
        assert table[rows].numpy() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("command", [["train-bst"], ["ensemble", "--members", "2"]])
def test_two_processes_register_one_model_as_good_as_ones(small, tiny_encoder, cli, command):
    name = f"two-{command[0]}"
    arguments = [*command, small, "--arch", "sumbt", "--encoder", tiny_encoder, "--epochs", "3", "--json"]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launcher += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "-m", "dialogkit"]
    environment = os.environ | {
        "DIALOGKIT_DEVICE": "cpu",
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    }
    done = subprocess.run(
        [*launcher, *arguments, "--name", name], env=environment, capture_output=True, text=True, timeout=240
    )
    assert done.returncode == 0, done.stderr
    assert store.versions(name) == [1]
    (alone,) = cli(*arguments, "--name", "alone").json
    assert store.open_model(name).config.dev["l2"] == pytest.approx(alone["dev"]["l2"], rel=0.1)


def test_a_short_run_on_real_data(real_data, tiny_encoder, unexported):
    woz = dialogkit.train_tracker(real_data / "woz20_unified.zip", name="woz", encoder=tiny_encoder, epochs=1)
    assert dialogkit.evaluate(woz)["scores"]["jga"] > 55


def test_an_unreachable_hub_gives_one_message(tmp_path):
    with socket.socket() as closed:  # bound and not listening, so it refuses every connection
        closed.bind(("127.0.0.1", 0))
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "*"}
        environment |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_ETAG_TIMEOUT": "5"}
        impatient = "import time; time.sleep = lambda seconds: None; import dialogkit.__main__"  # between retries
        command = [sys.executable, "-c", impatient, "train-bst", "--name", "offline"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert "hub is reachable" in done.stderr
    assert store.versions("offline") == []
