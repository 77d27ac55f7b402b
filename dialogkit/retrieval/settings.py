"""Settings for training a retriever."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from dialogkit.training.settings import Settings


class RetrieverSettings(Settings):
    arch: Literal["grounded", "multi-attentive"] = "grounded"
    batch_size: int | None = Field(None, ge=2)
    learning_rate: float = Field(2e-3, gt=0)
    token_masking: float = Field(0.15, ge=0, lt=1)
    dropout: float = Field(0.1, ge=0, lt=1)
    use_items: bool = True
    grounding: bool = True

    @classmethod
    def defaults(cls, arch: str | None) -> dict[str, Any]:
        if arch != "multi-attentive":
            return {}
        frozen = {"encoder": "google-bert/bert-base-uncased", "encoder_learning_rate": 0}
        return frozen | {"learning_rate": 1e-3, "token_masking": 0, "averaging": 0}

    @model_validator(mode="after")
    def _refuse_unsound(self) -> Self:
        if self.arch == "multi-attentive" and self.encoder_learning_rate:
            raise ValueError("the multi-attentive model's encoder is frozen, so encoder_learning_rate must be 0.")
        if self.arch == "grounded" and not self.grounding:
            raise ValueError("only --arch multi-attentive has a grounding score to switch off. See --no-item.")
        return self
