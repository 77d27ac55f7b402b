"""A model folder: config.yaml lists every other file with its checksum. Nothing in it is code or a pickle."""

import json
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel

from dialogkit.errors import DialogkitError, explain

FORMAT = 1
CONFIG, CALIBRATION = "config.yaml", "calibration.json"
_CARD = "README.md"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class Config(BaseModel):
    format: int = FORMAT
    task: Literal["tracker", "retriever"]
    settings: dict[str, Any]
    data: str
    fingerprint: str
    members: int = 0  # of an ensemble, each a model folder under members/
    dev: dict[str, float] = {}
    notes: list[str] = []
    files: dict[str, tuple[int, int]] = {}  # bytes and CRC-32

    def checksum(self) -> int:
        """Of what decides how the model loads. Its data may move, so that is left out."""
        decisive = self.model_dump(mode="json", include={"task", "settings", "members"})
        return zlib.crc32(json.dumps(decisive, sort_keys=True).encode())


def _checksum(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc


def write_data(file: Path, data: Any) -> None:
    if file.suffix == ".yaml":
        file.write_text(yaml.dump(data, Dumper=_DUMPER, sort_keys=False, allow_unicode=True), "utf-8")
    else:
        file.write_text(json.dumps(data), "utf-8")


class ModelFolder:
    """A finished model on disk. A file is checked against its checksum when it is asked for."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.path, self.name = path, name or str(path)
        try:
            raw = yaml.load((path / CONFIG).read_text("utf-8"), _LOADER)
            newer = isinstance(raw, dict) and isinstance(raw.get("format"), int) and raw["format"] > FORMAT
            if not newer:
                self.config = Config.model_validate(raw)
        except (OSError, ValueError, yaml.YAMLError) as error:
            raise self._damaged(f"{CONFIG} cannot be read ({' '.join(explain(error).split())})") from error
        if newer:
            raise DialogkitError(
                f"The model {self.name} has format {raw['format']}, and this dialogkit reads up to {FORMAT}. "
                "Upgrade dialogkit."
            )
        if self.config.format != FORMAT or raw.get("checksum") != self.config.checksum():
            raise self._damaged(f"{CONFIG} has been changed")
        for file, (size, _) in self.config.files.items():
            if Path(file).is_absolute() or ".." in Path(file).parts:
                raise self._damaged(f"it lists {file}, which is outside it")
            if not (path / file).is_file() or (path / file).stat().st_size != size:
                raise self._damaged(f"{file} is missing or has the wrong size")

    def _damaged(self, cause: str) -> DialogkitError:
        return DialogkitError(f"The model {self.name} is damaged: {cause}. Copy it again, or train it again.")

    def file(self, name: str) -> Path:
        if name not in self.config.files or _checksum(self.path / name) != self.config.files[name][1]:
            raise self._damaged(f"{name} is missing or has been changed")
        return self.path / name

    def data(self, name: str) -> Any:
        text = self.file(name).read_text("utf-8")
        return yaml.load(text, _LOADER) if name.endswith(".yaml") else json.loads(text)

    def members(self) -> list["ModelFolder"]:
        """The folders that hold the networks: an ensemble's members, or else this one."""
        paths = (self.path / "members" / str(index) for index in range(self.config.members))
        return [ModelFolder(path, f"{self.name} (member {path.name})") for path in paths] or [self]

    def card(self) -> str:
        return _card(self.config)

    def copy_to(self, path: Path) -> None:
        for name in self.config.files:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.file(name), path / name)


def seal(path: Path, config: Config) -> ModelFolder:
    """Finish a folder whose files are written: add its card and, last, its config."""
    own = {path / CONFIG, path / _CARD}
    files = [file for file in sorted(path.rglob("*")) if file.is_file() and file not in own]
    listing = {file.relative_to(path).as_posix(): (file.stat().st_size, _checksum(file)) for file in files}
    config = config.model_copy(update={"files": listing})
    (path / _CARD).write_text(_card(config), "utf-8")
    write_data(path / CONFIG, {"checksum": config.checksum()} | config.model_dump(mode="json"))
    for file in files:  # safetensors writes for the owner alone, and a server may run as another user
        with suppress(OSError):  # some file systems have no modes
            shutil.copymode(path / CONFIG, file)
    return ModelFolder(path)


def _card(config: Config) -> str:
    size = f", an ensemble of {config.members}" if config.members else ""
    lines = [f"# A dialogkit {config.task} ({config.settings['arch']}{size})", ""]
    lines += [f"Trained on `{Path(config.data).name}`, fingerprint `{config.fingerprint}`.", ""]
    lines += [line for note in config.notes for line in (note, "")]
    for title, rows in (("Dev scores", {k: f"{v:.4g}" for k, v in config.dev.items()}), ("Settings", config.settings)):
        lines += [f"## {title}", "", *(f"- {name}: {value}" for name, value in rows.items()), ""]
    return "\n".join(lines)
