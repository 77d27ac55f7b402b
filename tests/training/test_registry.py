import multiprocessing

import pytest

from dialogkit import DialogkitError
from dialogkit.registry import store
from dialogkit.registry.folder import Config, seal


@pytest.fixture(autouse=True)
def own_registry(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALOGKIT_HOME", str(tmp_path))


def add(name="m", content="[1]"):
    with store.scratch() as path:
        (path / "numbers.json").write_text(content)
        seal(path, Config(task="tracker", settings={"arch": "filter"}, data="example", fingerprint="0", dev={"jga": 1}))
        return store.register(name, path)


def test_versions_are_added_and_never_reused():
    assert [add(content=f"[{n}]").name for n in (1, 2)] == ["m@1", "m@2"]
    assert (store.open_model("m").data("numbers.json"), store.open_model("m@1").data("numbers.json")) == ([2], [1])
    with pytest.raises(DialogkitError, match="has 2 versions"):
        store.remove("m")
    store.remove("m@2")
    assert add().name == "m@3"


def test_processes_that_write_at_once_lose_nothing():
    processes = [multiprocessing.get_context("fork").Process(target=add, args=("m", f"[{n}]")) for n in range(8)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert sorted(store.open_model(f"m@{v}").data("numbers.json")[0] for v in store.versions("m")) == list(range(8))


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("numbers.json", "[1, 2]", "m@1 is damaged: numbers.json"),
        ("numbers.json", "[2]", "m@1 is damaged: numbers.json"),
        ("config.yaml", "{", "m@1 is damaged: config.yaml"),
        ("config.yaml", "format: 99", "m@1 has format 99"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(file, content, cause):
    (add().path / file).write_text(content)
    with pytest.raises(DialogkitError, match=cause):
        store.open_model("m").data("numbers.json")


@pytest.mark.parametrize("change", [("arch: filter", "arch: sumbt"), ("arch:", "ar:"), ("format: 1", "format: 0")])
def test_a_changed_config_is_refused(change):
    config = add().path / "config.yaml"
    config.write_text(config.read_text().replace("data: example", "data: moved"))
    assert store.open_model("m").config.data == "moved"
    config.write_text(config.read_text().replace(*change))
    with pytest.raises(DialogkitError, match=r"m@1 is damaged: config\.yaml has been changed"):
        store.open_model("m")


def test_a_config_runs_no_code(tmp_path):
    (add().path / "config.yaml").write_text(f"task: !!python/object/apply:os.mkdir ['{tmp_path / 'ran'}']")
    with pytest.raises(DialogkitError, match="m@1 is damaged"):
        store.open_model("m")
    assert not (tmp_path / "ran").exists()


def test_whoever_can_read_the_config_can_read_the_weights(tmp_path):
    (tmp_path / "weights").touch(mode=0o600)
    seal(tmp_path, Config(task="tracker", settings={"arch": "filter"}, data="example", fingerprint="0"))
    assert (tmp_path / "weights").stat().st_mode == (tmp_path / "config.yaml").stat().st_mode


@pytest.mark.parametrize("name", ["../up", "a@1", "", "a/b", ".hidden"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(DialogkitError, match="cannot name a model"):
        add(name)


def test_the_models_commands(cli):
    add()
    assert [model["name"] for model in cli("models", "list", "--json").json[0]] == ["m"]
    assert "fingerprint" in cli("models", "show", "m@1").out
    assert cli("models", "remove", "m", "--json").json == [{"removed": ["m@1"]}]
    assert "No models yet" in cli("models", "list").out
