"""Settings for training a tracker."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from dialogkit.training.settings import Settings


class TrackerSettings(Settings):
    arch: Literal["filter", "sumbt"] = "filter"
    loss: Literal["cross-entropy", "label-smoothing", "bayesian-matching"] = "cross-entropy"
    smoothing: float = Field(0.05, gt=0, lt=1)
    prior_weight: float = Field(0.003, gt=0)
    distance_scale: float | None = Field(None, gt=0, le=100)
    ontology: str | None = None
    init: str | None = None
    width: int = Field(192, ge=8, multiple_of=4)
    blocks: int = Field(2, ge=1)
    named_values: int = Field(32, ge=0)
    token_masking: float = Field(0.05, ge=0, lt=1)
    swap_values: float = Field(0.3, ge=0, le=1)
    hide_values: float = Field(0.2, ge=0, le=1)
    statements: float = Field(0.8, ge=0, le=1)
    stray_words: float = Field(0.15, ge=0, le=1)
    mind_changes: float | None = Field(None, ge=0, le=1)
    calibration: Literal["auto", "temperature", "none"] = "auto"

    @classmethod
    def defaults(cls, arch: str | None) -> dict[str, Any]:
        if arch != "sumbt":
            return {}
        unaugmented = dict.fromkeys(
            ("token_masking", "swap_values", "hide_values", "statements", "stray_words", "mind_changes"), 0
        )
        plain = {"averaging": 0, "calibration": "none"}
        return unaugmented | plain | {"width": 300, "learning_rate": 2e-3, "dropout": 0.3, "warmup": 0.1}

    @model_validator(mode="after")
    def _refuse_unsound(self) -> Self:
        if self.arch == "filter" and self.loss == "bayesian-matching":
            raise ValueError(
                "Bayesian matching needs a Dirichlet concentration for each of a fixed set of values. The filter "
                "gives normalised probabilities over values that change during a dialogue. Use --arch sumbt."
            )
        if self.arch == "sumbt" and self.init:
            raise ValueError("--init needs --arch filter: SUMBT is tied to the slots that it was trained on.")
        return self
