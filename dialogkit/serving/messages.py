"""The bodies of requests and responses."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from dialogkit import limits
from dialogkit.corpus.dialogue import Utterance
from dialogkit.tracking.estimate import Decision


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class TrackRequest(_Request):
    user: Utterance
    previous_reply: Utterance | None = None
    session: dict[str, Any] | None = Field(None, description="The last response's `session`; none starts a dialogue.")
    set: dict[str, str | None] = Field({}, description="Slots to make certain before this turn; null clears one.")
    states: int = Field(0, ge=0, le=100, description="How many likeliest whole states to give.")


class Option(BaseModel):
    value: str | None
    p: float


class WholeState(BaseModel):
    state: dict[str, str]
    p: float


class TrackResponse(BaseModel):
    turn: int
    state: dict[str, str]
    confidence: float
    belief: dict[str, list[Option]]
    decision: dict[str, Decision]
    disagreement: dict[str, float] | None = None
    states: list[WholeState] | None = None
    session: dict[str, Any]


class RetrieveRequest(_Request):
    text: Utterance
    pool: list[Utterance] | None = Field(
        None, min_length=1, max_length=limits.REQUEST_REPLIES, description="By default, the server's own pool."
    )
    history: list[Utterance] = Field([], description="Oldest first, by turns, ending with the assistant.")
    item: str | None = None
    earlier_items: list[str] = []
    top: int = Field(5, ge=1, le=100)


class Reply(BaseModel):
    index: int
    id: str | None = None
    text: str
    score: float
    p: float


class RetrieveResponse(BaseModel):
    match: bool
    ranking: list[Reply]
