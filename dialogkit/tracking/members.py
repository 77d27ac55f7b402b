"""Open the networks of a tracker's folder as members. Torch is imported only for those that need it."""

from typing import TYPE_CHECKING

from dialogkit.corpus.schema import Schema
from dialogkit.registry.folder import ModelFolder
from dialogkit.runtime.loading import ENCODER, load_network, load_runner, load_tokenizer
from dialogkit.runtime.runner import Runner
from dialogkit.tracking.belief import Member
from dialogkit.tracking.filter.layout import LAYOUT, Layout
from dialogkit.tracking.filter.member import FilterMember
from dialogkit.tracking.filter.turns import MARKS
from dialogkit.tracking.sumbt.member import SumbtMember

if TYPE_CHECKING:
    from dialogkit.runtime.network import Network

SCHEMA = "schema.yaml"
_LEAST_SAMPLED_DROPOUT = 0.1


def load_schema(folder: ModelFolder) -> Schema:
    return Schema.model_validate(folder.data(SCHEMA))


def build_network(folder: ModelFolder) -> "Network":
    from dialogkit.runtime.encoder import Encoder
    from dialogkit.tracking.filter.network import FilterNetwork
    from dialogkit.tracking.sumbt.network import SumbtNetwork

    settings = folder.config.settings
    if settings["arch"] == "sumbt":
        return SumbtNetwork(Encoder.from_description(folder.file(ENCODER)), load_schema(folder), settings["width"])
    encoder = Encoder.from_description(folder.file(ENCODER), MARKS)
    return FilterNetwork(encoder, Layout.model_validate(folder.data(LAYOUT)), settings["width"], settings["blocks"])


def load_members(folder: ModelFolder, samples: int = 0) -> list[Member]:
    """One member for the folder's network, or one for each of its dropout `samples`."""
    settings, schema, tokenizer = folder.config.settings, load_schema(folder), load_tokenizer(folder)
    runners: list[Runner]
    if samples:
        from dialogkit.runtime.network import TorchRunner

        network = load_network(folder, build_network)
        network.set_dropout(*(max(settings[name], _LEAST_SAMPLED_DROPOUT) for name in ("dropout", "encoder_dropout")))
        runners = [TorchRunner(network, sample=sample) for sample in range(samples)]
    else:
        runners = [load_runner(folder, build_network)]
    if settings["arch"] == "sumbt":
        return [SumbtMember(runner, tokenizer, schema, settings["width"]) for runner in runners]
    layout = Layout.model_validate(folder.data(LAYOUT))
    return [
        FilterMember(runner, tokenizer, schema, layout, settings["width"], settings["blocks"]) for runner in runners
    ]
