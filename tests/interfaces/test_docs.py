"""The manual's commands and Python run as written, but for shorter training."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

from dialogkit.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/tracking.md", "docs/retrieval.md", "docs/python.md"])
def test_the_quick_examples_run(page, tracker, retriever, tiny_encoder, unexported, cli, tmp_path, monkeypatch):
    for model in (tracker, retriever):
        shutil.copytree(model.folder.path, tmp_path / "home" / "models" / model.folder.config.task / "1")
    (tmp_path / "dialogkit").symlink_to(ROOT / "dialogkit")
    (tmp_path / "brief.yaml").write_text(f"encoder: {tiny_encoder}\nsteps: 2")
    monkeypatch.setenv("DIALOGKIT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    ran = 0
    for language, code in blocks(ROOT / page):
        if language == "python":
            exec(code, {})
            ran += 1
        for line in code.splitlines() if language == "sh" else []:
            program, *arguments = shlex.split(line, comments=True)
            if program == "echo":
                subprocess.run(line, shell=True, check=True)
            elif program == "dialogkit" and "DATA" not in arguments:
                brief = ["--config", "brief.yaml"] * arguments[0].startswith("train-")
                result = cli(*arguments, *brief, stdin="Hello\n")
                assert result.code == 0, f"{line}\n{result.err}"
                ran += 1
    assert ran


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_commands_options_and_links_exist(page):
    text = page.read_text("utf-8")
    for line in re.findall(r"(?:^|`|-m )dialogkit ([a-z][^`#\n]*)", text, re.MULTILINE):
        command, words = get_command(app), line.split()
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= options
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
