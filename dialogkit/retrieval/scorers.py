"""Open a retriever's scorer. Torch is imported only for those that need it."""

from typing import TYPE_CHECKING, cast

from dialogkit.corpus.corpus import Catalogue
from dialogkit.registry.folder import ModelFolder
from dialogkit.retrieval.context import Scorer
from dialogkit.retrieval.grounded.features import count_terms
from dialogkit.retrieval.grounded.index import digest
from dialogkit.retrieval.grounded.scorer import MARKS, GroundedScorer
from dialogkit.retrieval.values import ValueFinder
from dialogkit.runtime.loading import ENCODER, WEIGHTS, load_network, load_runner, load_tokenizer

if TYPE_CHECKING:
    from dialogkit.runtime.network import Network

CATALOGUE, ATTRIBUTES, TERMS, VOCABULARY = ("catalogue.json", "attributes.json", "terms.json", "vocabulary.json")


def _build_network(folder: ModelFolder) -> "Network":
    from dialogkit.retrieval.attentive.network import AttentiveNetwork
    from dialogkit.retrieval.grounded.network import GroundedNetwork
    from dialogkit.runtime.encoder import Encoder

    if folder.config.settings["arch"] == "multi-attentive":
        return AttentiveNetwork(Encoder.from_description(folder.file(ENCODER)), folder.data(VOCABULARY))
    encoder = Encoder.from_description(folder.file(ENCODER), MARKS)
    return GroundedNetwork(encoder, ValueFinder({}, folder.data(ATTRIBUTES)).attributes)


def load_scorer(folder: ModelFolder, grounding: bool | None = None) -> Scorer:
    """`grounding` switches the multi-attentive model's grounding score."""
    settings, tokenizer = folder.config.settings, load_tokenizer(folder)
    rows = folder.data(CATALOGUE).items()
    catalogue: Catalogue = {id_: {name: tuple(values) for name, values in item.items()} for id_, item in rows}
    if settings["arch"] == "multi-attentive":
        from dialogkit.retrieval.attentive.network import AttentiveNetwork
        from dialogkit.retrieval.attentive.scorer import AttentiveScorer

        network = cast(AttentiveNetwork, load_network(folder, _build_network))
        return AttentiveScorer(network, tokenizer, catalogue, settings["grounding"] if grounding is None else grounding)
    runner = load_runner(folder, _build_network)
    model = digest([folder.config.files[WEIGHTS], type(runner).__name__])
    return GroundedScorer(runner, tokenizer, catalogue, folder.data(ATTRIBUTES), folder.data(TERMS), model)


def pretrained_scorer(encoder_name: str) -> Scorer:
    """The grounded scorer before any training: the cosine of request and reply, and a prior for mentions."""
    from dialogkit.retrieval.grounded.network import GroundedNetwork
    from dialogkit.runtime.encoder import load_pretrained
    from dialogkit.runtime.network import TorchRunner, best_device

    encoder, tokenizer = load_pretrained(encoder_name, MARKS)
    runner = TorchRunner(GroundedNetwork(encoder, ValueFinder({}, {}).attributes).to(best_device()))
    return GroundedScorer(runner, tokenizer, {}, {}, count_terms([]), digest(encoder_name), history_read=0)
