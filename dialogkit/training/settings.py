"""Training settings: a YAML file, with flags on top."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from dialogkit.corpus.files import read_yaml
from dialogkit.errors import DialogkitError, located, suggest

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SHIPPED_CONFIGS = Path(__file__).parent.parent / "configs"


def read_settings(config: str | Path, folder: Path) -> dict[str, Any]:
    """What a YAML file sets. `config` is its path, or the name of one that is shipped in `folder`."""
    shipped = {file.stem: file for file in folder.glob("*.yaml")}
    file = shipped.get(str(config), Path(config))
    if not file.is_file():
        raise DialogkitError(f"{config}: no such file. Shipped: {', '.join(sorted(shipped))}.")
    given = read_yaml(file) or {}
    if not isinstance(given, dict):
        raise DialogkitError(f"{config}: expected lines of the form `name: value`.")
    return {key: value for key, value in given.items() if value not in ("", "null", "~")}


def refuse_unknown(given: Collection[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            raise ValueError(f"unknown setting {key!r}. {suggest(key, known)}")


class Settings(BaseModel):
    """What every model's training shares. docs/training.md describes each field."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    arch: str
    encoder: str = DEFAULT_ENCODER
    seed: int = Field(0, ge=0, lt=2**31)
    epochs: int | None = Field(None, ge=1)
    steps: int | None = Field(None, ge=1)
    batch_size: int | None = Field(None, ge=1)
    learning_rate: float = Field(8e-4, gt=0)
    encoder_learning_rate: float = Field(1.5e-4, ge=0)
    train_embeddings: bool = False
    warmup: float = Field(0.06, ge=0, le=1)
    decay: bool = True
    weight_decay: float = Field(0.01, ge=0)
    dropout: float = Field(0, ge=0, lt=1)
    encoder_dropout: float = Field(0, ge=0, lt=1)
    averaging: float = Field(0.15, ge=0, le=1)

    @classmethod
    def defaults(cls, arch: str | None) -> dict[str, Any]:
        """Where an architecture's defaults differ from the fields' own."""
        return {}

    @classmethod
    def resolve(cls, config: str | Path | None = None, **flags: Any) -> Self:
        """Defaults, then `config` (a YAML file, or the name of a shipped one), then the flags that are not None."""
        given = {} if config is None else read_settings(config, SHIPPED_CONFIGS)
        flags = {key: value for key, value in flags.items() if value is not None}
        given |= ({"steps": None} if "epochs" in flags else {}) | flags
        given |= {key: str(given[key]).lower() for key in given.keys() & {"arch", "loss", "calibration"}}
        with located(config or "Settings"):
            refuse_unknown(given, cls.model_fields)
            return cls.model_validate(cls.defaults(str(given.get("arch"))) | given)
