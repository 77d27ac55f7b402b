"""The registry: `models/NAME/VERSION/` under the dialogkit home. Versions appear whole and are never reused."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dialogkit.errors import DialogkitError, suggest
from dialogkit.home import home
from dialogkit.progress import log
from dialogkit.registry.folder import CONFIG, ModelFolder
from dialogkit.registry.workspace import discard, workspace

_NAME = re.compile(r"\w(?:[\w.-]{0,62}\w)?")
_TRAINED_BY = {"tracker": "train-bst", "retriever": "train-retriever"}


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise DialogkitError(f"{name!r} cannot name a model. Use up to 64 letters, digits, '.', '_' and '-'.")


def versions(name: str) -> list[int]:
    entries = (home() / "models" / name).glob("*") if _NAME.fullmatch(name) else []
    return sorted(int(entry.name) for entry in entries if entry.name.isdecimal())


def names() -> list[str]:
    return sorted(entry.name for entry in (home() / "models").glob("*") if versions(entry.name))


def _registered(reference: str) -> tuple[str, list[int]]:
    """The name in `name` or `name@version`, and the versions that it refers to."""
    name, at, version = reference.partition("@")
    if not (found := versions(name)):
        fix = f"Train one with `dialogkit {_TRAINED_BY[name]}`." if name in _TRAINED_BY else suggest(name, names())
        raise DialogkitError(f"No model is named {name!r}. {fix}")
    if at and version not in map(str, found):
        raise DialogkitError(f"{name} has no version {version!r}. Versions: {', '.join(map(str, found))}.")
    return name, [int(version)] if at else found


def open_model(reference: str | Path, task: str | None = None) -> ModelFolder:
    """A registry name (its newest version), `name@version`, or a folder."""
    is_registered = isinstance(reference, str) and versions(reference.partition("@")[0])
    path = Path(reference).expanduser()
    if not is_registered and ((path / CONFIG).exists() or (path.is_dir() and len(path.parts) > 1)):
        folder = ModelFolder(path)
    else:
        name, found = _registered(str(reference))
        folder = ModelFolder(home() / "models" / name / str(found[-1]), f"{name}@{found[-1]}")
    if task and folder.config.task != task:
        raise DialogkitError(f"{folder.name} is a {folder.config.task}, and this needs a {task}.")
    return folder


@contextmanager
def _locked(name: str) -> Iterator[Path]:
    from filelock import FileLock

    parent = home() / "models" / name
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / ".lock"):
        yield parent


def register(name: str, finished: Path) -> ModelFolder:
    """Move a sealed folder from elsewhere under the dialogkit home into the registry, as a new version."""
    check_name(name)
    for file in finished.rglob("*"):
        if file.is_file():
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())
    with _locked(name) as parent:
        removed = [int(marker.suffix[1:]) for marker in parent.glob("removed.*")]
        version = max([0, *versions(name), *removed]) + 1
        finished.rename(parent / str(version))
    log.info(f"Registered {name}@{version}.")
    return open_model(f"{name}@{version}")


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder from which a model can be registered. What is left in it is deleted."""
    with workspace() as folder:
        (folder / "model").mkdir()
        yield folder / "model"


def name_for_revision(folder: ModelFolder, name: str | None) -> str:
    """Where a changed copy of a model goes: under `name`, or else under the name that it has."""
    if name is None:
        path = folder.path.resolve()
        name = path.parent.name if path.name.isdecimal() else path.name
    check_name(name)
    return name


def remove(reference: str, every_version: bool = False) -> list[str]:
    name, found = _registered(reference)
    if len(found) > 1 and not every_version:
        raise DialogkitError(f"{name} has {len(found)} versions. Name one, as in {name}@{found[-1]}, or add --all.")
    with _locked(name) as parent:
        for version in found:
            (parent / f"removed.{version}").touch()
            if version in versions(name):  # unless another process was first
                discard(parent / str(version))
    return [f"{name}@{version}" for version in found]
