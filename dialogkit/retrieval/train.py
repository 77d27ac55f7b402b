"""Train, calibrate and register a retriever."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from dialogkit.corpus.corpus import Corpus
from dialogkit.errors import DialogkitError, located
from dialogkit.progress import log
from dialogkit.registry.folder import CALIBRATION, Config, ModelFolder, seal, write_data
from dialogkit.retrieval.attentive.task import AttentiveTask
from dialogkit.retrieval.calibrate import fit_calibration
from dialogkit.retrieval.evaluate import evaluate_retriever, without_items
from dialogkit.retrieval.grounded.scorer import MARKS
from dialogkit.retrieval.grounded.task import GroundedTask
from dialogkit.retrieval.retriever import Retriever
from dialogkit.retrieval.scorers import CATALOGUE, load_scorer
from dialogkit.retrieval.settings import RetrieverSettings
from dialogkit.retrieval.task import examples_of
from dialogkit.retrieval.trials import Trials
from dialogkit.runtime.encoder import load_pretrained
from dialogkit.training.export import save_network
from dialogkit.training.loop import Trainer
from dialogkit.training.processes import Processes
from dialogkit.training.runs import fresh, run_and_register

_MOST_DEV_TURNS = 2000


def train_and_register(corpus: Corpus, settings: RetrieverSettings, name: str) -> ModelFolder | None:
    corpus = corpus.with_dev()
    config = Config(
        task="retriever", settings=settings.model_dump(), data=corpus.source, fingerprint=corpus.fingerprint()
    )
    if not (settings.use_items and corpus.catalogue):
        corpus = replace(
            corpus, catalogue={}, splits={name: without_items(split) for name, split in corpus.splits.items()}
        )
    examples, dev = examples_of(corpus.split("train")), corpus.split("dev")
    if len(replies := list(dict.fromkeys(reply for _, reply in examples))) < 2:
        raise DialogkitError(
            f"{corpus.source}: a retriever needs training turns with at least two different `system` replies."
        )
    with located(f"{corpus.source}, dev split"):
        trials = Trials.of(dev, spare=replies).sample(_MOST_DEV_TURNS, np.random.default_rng(0))

    def work(run: Path, processes: Processes) -> None:
        torch.manual_seed(settings.seed)
        is_grounded = settings.arch == "grounded"
        encoder, tokenizer = load_pretrained(settings.encoder, MARKS * is_grounded)
        task = GroundedTask(settings, examples, trials) if is_grounded else AttentiveTask(settings, examples, trials)
        task.build(encoder, tokenizer, corpus.catalogue)
        trainer = Trainer(task, settings, run / "checkpoint.pt", processes)
        log.info(f"{len(examples):,} replies, {trainer.steps:,} steps on {processes.device}.")
        trainer.run()
        if not processes.leads:
            return
        path = fresh(run / "model")
        save_network(task.network, tokenizer, path, task.files() | {CATALOGUE: corpus.catalogue})
        scorer = load_scorer(seal(path, config))
        calibration = fit_calibration(scorer, trials)
        write_data(path / CALIBRATION, calibration.model_dump())
        config.dev = evaluate_retriever(Retriever(scorer, calibration, name), dev)["scores"]
        seal(path, config)

    return run_and_register(name, [config.fingerprint, config.settings], work)
