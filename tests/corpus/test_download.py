import hashlib
import io
import multiprocessing
import os
import resource
import signal
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dialogkit import progress
from dialogkit.corpus.download import RELEASES, download, release_path
from dialogkit.corpus.load import load_corpus
from dialogkit.errors import DialogkitError

LINE = b'{"turns": [{"user": "Hello"}]}\n'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if (body := self.server.files.get(self.path)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """A server on loopback that stands in for the host of every data set."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("train.jsonl", LINE)
    zipped = buffer.getvalue()
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files = {"/a.zip": zipped, "/train.jsonl": LINE, "/dev.jsonl": LINE}
    server.requests, server.cut = [], None
    url = f"http://127.0.0.1:{server.server_port}"
    blob = hashlib.sha1(f"blob {len(zipped)}\0".encode() + zipped).hexdigest()
    for name in RELEASES:
        monkeypatch.setitem(RELEASES, name, {f"{url}/a.zip": blob})
    files = dict.fromkeys([f"{url}/train.jsonl", f"{url}/dev.jsonl"], hashlib.sha256(LINE).hexdigest())
    monkeypatch.setitem(RELEASES, "simmc-fashion", files)
    monkeypatch.setenv("DIALOGKIT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_name_works_as_data_once_downloaded(server, monkeypatch):
    steps = []
    monkeypatch.setattr(progress, "listeners", [lambda *step: steps.append(step)])
    with pytest.raises(DialogkitError, match="dialogkit data get multiwoz21"):
        load_corpus("multiwoz21")
    assert download("multiwoz21") == download("multiwoz21")
    assert server.requests == ["/a.zip"] and steps[-1][1] == steps[-1][2] > 0
    assert list(load_corpus("multiwoz21").splits) == ["train"]


def test_an_existing_path_wins(write):
    download("multiwoz21")
    write("multiwoz21/test.jsonl", LINE)
    assert list(load_corpus("multiwoz21").splits) == ["test"]


def test_a_rerun_fetches_only_what_is_missing(server):
    del server.files["/dev.jsonl"]
    with pytest.raises(DialogkitError, match=r"dev\.jsonl: cannot be downloaded .*404"):
        download("simmc-fashion")
    assert not release_path("simmc-fashion").exists()
    server.files["/dev.jsonl"] = LINE
    download("simmc-fashion")
    assert server.requests == ["/train.jsonl", "/dev.jsonl", "/dev.jsonl"]
    assert list(load_corpus("simmc-fashion").splits) == ["train", "dev"]


def test_a_download_cut_short_or_killed_is_never_used(server, write):
    server.cut = 10
    with pytest.raises(DialogkitError, match="checksum"):
        download("multiwoz21")
    assert not release_path("multiwoz21").exists()
    server.cut = None
    write("home/data/.multiwoz21.partial/a.zip", b"PK")
    assert download("multiwoz21").read_bytes() == server.files["/a.zip"]


def in_child(prepare):
    def run():
        prepare()
        download("simmc-fashion")

    (child := multiprocessing.get_context("fork").Process(target=run)).start()
    return child


@pytest.mark.parametrize("file", ["train.jsonl", "dev.jsonl"])
def test_after_a_kill_two_downloads_at_once_fetch_each_file_once(server, file):
    def kill(task, *_):
        if task.endswith(file):
            os.kill(os.getpid(), signal.SIGKILL)

    (killed := in_child(lambda: progress.listeners.append(kill))).join()
    assert killed.exitcode == -signal.SIGKILL and not release_path("simmc-fashion").exists()
    rivals = [in_child(lambda: None) for _ in range(2)]
    assert [rival.join() or rival.exitcode for rival in rivals] == [0, 0]
    assert sorted(server.requests) == sorted(["/train.jsonl", "/dev.jsonl", f"/{file}"])
    assert list(load_corpus("simmc-fashion").splits) == ["train", "dev"]


def test_a_full_disk_leaves_no_part_of_a_file(tmp_path):
    (child := in_child(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)))).join()
    assert child.exitcode == 1 and not list(tmp_path.rglob("*.jsonl"))
    assert (download("simmc-fashion") / "dev.jsonl").read_bytes() == LINE


def test_an_unknown_name_or_unusable_home(write):
    with pytest.raises(DialogkitError, match="Did you mean 'simmc-fashion'"):
        download("simmc_fashion")
    write("home", "a file")
    with pytest.raises(DialogkitError, match="cannot be written"):
        download("multiwoz21")
