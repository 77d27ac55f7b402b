"""Fetch public data sets, as their publishers released them."""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from dialogkit.errors import DialogkitError, suggest, writing
from dialogkit.home import home
from dialogkit.progress import log, report

_GITHUB = "https://raw.githubusercontent.com"
_MULTIWOZ21 = f"{_GITHUB}/budzianowski/multiwoz/fe0c8e65cfcd8462bd33c86e35f21addc84ca82b/data"
_MULTIWOZ24 = f"{_GITHUB}/smartyfh/MultiWOZ2.4/6807c1d85f547fcaae10494d26991d2d37c90a63/data"
_SIMMC = (  # in Git LFS, which has a host of its own
    "https://media.githubusercontent.com/media/facebookresearch/simmc/"
    "27474218ee927e757ee55eec1094813dc84acb16/data/simmc_fashion"
)
_SIMMC_FILES = {
    "dev_dials": "a561e0bb90475bf84ca69f21f3d7c66b04853ac92eb36112704d9fd9895e718b",
    "dev_dials_retrieval_candidates": "d9c03dc2f1f0dc9f3309502b232c141876827aa2dd88a629105d1dd1cf7e8a95",
    "devtest_dials": "18a9a2bb2fefb8eb64f5cca705a107b4135e0c1bcba7687446fd8678449ec335",
    "devtest_dials_retrieval_candidates": "5698e5c7c42ed3d4d90fa90eae4520adb62a3352af7ea1e37bb209c49604a50b",
    "metadata": "56831bbdc79ccc351ed6231b6ead64c9788c925a036131b7caab00e688285207",
    "teststd_dials_api_calls": "d53fe269ec10204d828095abf5365478374913998e96ca491eb6b31c4c15a3a0",
    "teststd_dials_public": "7d095d00c832156a795defc041ccd2d83b78bf30f00f66f0a6a6e1e287ee547b",
    "teststd_dials_retrieval_candidates_public": ("e0e684f5b2678e9cd88401efde162f66038b7ed9f21b4f133fe6fae027f75803"),
    "train_dials": "efde37cb1f00009e5ed63d70d5576d8ae5d7e1a5c922e1031f20e2aa9911a723",
    "train_dials_retrieval_candidates": "a41841ffe583347198dd8f2784d61da22e19c7df4d2e08d1b9debdb2f3535738",
}
RELEASES = {  # each file's address and its SHA-256, or its git blob id
    "multiwoz21": {f"{_MULTIWOZ21}/MultiWOZ_2.1.zip": "c30d869f77e86fe2bf19245120e771f28cb32bfa"},
    "multiwoz24": {f"{_MULTIWOZ24}/MULTIWOZ2.4.zip": "e031162b461bddebc9c00ae83234387edde6d449"},
    "simmc-fashion": {f"{_SIMMC}/fashion_{name}.json": digest for name, digest in _SIMMC_FILES.items()},
}
_CHUNK_BYTES = 2**18
_TIMEOUT_SECONDS = 30


def release_path(name: str) -> Path:
    """The zip or folder of a data set. It exists only once the whole download is verified."""
    if name not in RELEASES:
        raise DialogkitError(f"There is no data set named {name!r}. {suggest(name, RELEASES)}")
    return home() / "data" / (f"{name}.zip" if len(RELEASES[name]) == 1 else name)


def download(name: str) -> Path:
    """Fetch a data set unless it is here already. Files that an interrupted run finished are kept."""
    from filelock import FileLock

    target = release_path(name)
    stage = target.with_name(f".{name}.partial")
    with writing(target.parent):
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f".{name}.lock")):
            if target.exists():
                log.info(f"{name} is already downloaded.")
            else:
                stage.mkdir(exist_ok=True)
                files = [_fetch(url, checksum, stage) for url, checksum in RELEASES[name].items()]
                (files[0] if len(files) == 1 else stage).replace(target)
            shutil.rmtree(stage, ignore_errors=True)
    return target


def _fetch(url: str, checksum: str, folder: Path) -> Path:
    file = folder / url.rpartition("/")[2]
    if not (file.exists() and _matches(file, checksum)):
        try:
            with file.open("wb") as out:
                out.writelines(_chunks(url, f"Downloading {file.name}"))
            if not _matches(file, checksum):
                raise DialogkitError(f"{url}: the download does not match its checksum. Run the command again.")
        except BaseException:
            file.unlink(missing_ok=True)
            raise
    return file


def _chunks(url: str, task: str) -> Iterator[bytes]:
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            done, total = 0, response.length
            while chunk := response.read(_CHUNK_BYTES):
                done += len(chunk)
                report(task, done, total or done + 1)
                yield chunk
        if not total:
            report(task, done, done)
    except (OSError, HTTPException) as error:
        fix = "Check the connection and run the command again, or fetch the file yourself and pass its path"
        raise DialogkitError(f"{url}: cannot be downloaded ({error}). {fix}.") from error


def _matches(file: Path, checksum: str) -> bool:
    content = file.read_bytes()
    if len(checksum) == 40:
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == checksum
    return hashlib.sha256(content).hexdigest() == checksum
