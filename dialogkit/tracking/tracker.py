"""A trained belief tracker: one network or an ensemble, of either architecture, with its calibration."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dialogkit.corpus.dialogue import Dialogue, as_dialogue
from dialogkit.registry.folder import CALIBRATION, ModelFolder
from dialogkit.tracking.belief import Belief
from dialogkit.tracking.confidence import Calibration
from dialogkit.tracking.estimate import Describer, Estimate
from dialogkit.tracking.members import load_members, load_schema
from dialogkit.tracking.running import run_members
from dialogkit.tracking.session import Session


class Tracker:
    """Get one from `dialogkit.load` or `dialogkit.train_tracker`. Threads may share it, but not its sessions."""

    def __init__(self, folder: ModelFolder, calibration: Calibration | None = None) -> None:
        self.folder, self.name = folder, folder.name
        self.calibration = calibration or Calibration.model_validate(folder.data(CALIBRATION))
        self.members = [m for part in folder.members() for m in load_members(part, self.calibration.samples)]
        self.schema = load_schema(folder) if folder.config.members else self.members[0].schema
        self.describer = Describer(self.schema, self.calibration)

    def beliefs(self, dialogues: Iterable[Dialogue]) -> Iterator[tuple[Dialogue, list[Belief]]]:
        """Each dialogue with the full distribution after each of its turns."""
        for dialogue, beliefs in run_members(self.members, dialogues):
            yield dialogue, [belief.with_temperature(self.calibration.temperature) for belief in beliefs]

    def track(self, dialogues: Iterable[Dialogue | Mapping[str, Any]]) -> Iterator[Estimate]:
        """An estimate for every turn, in order. Dialogues are read as they are needed."""
        for dialogue, beliefs in self.beliefs(map(as_dialogue, dialogues)):
            yield from self.describer.describe(beliefs, dialogue=dialogue.id)

    def session(self, state: str | Mapping[str, Any] | None = None) -> Session:
        """A new live dialogue, or the one that `Session.to_json` or `Session.to_dict` saved as `state`."""
        return Session(self, state)
