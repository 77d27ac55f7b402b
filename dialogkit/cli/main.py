"""The `dialogkit` command."""

import io
import os
import sys
from typing import Annotated

import typer

from dialogkit.cli import calibrate, chat, data, evaluate, init, models, reproduce, retrieve, serve, track, train
from dialogkit.cli.feedback import Feedback
from dialogkit.cli.output import note, say
from dialogkit.errors import DialogkitError

app = typer.Typer(
    help="Calibrated belief tracking and grounded response retrieval.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(train.train_bst, train.ensemble, train.distill, calibrate.calibrate, track.track),
    *(train.train_retriever, retrieve.retrieve, evaluate.evaluate, init.init, chat.chat, serve.serve),
    reproduce.reproduce,
):
    app.command()(command)
app.add_typer(data.app, name="data")
app.add_typer(models.app, name="models")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"dialogkit {version('dialogkit')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    # NumPy's products here are small, and its idle threads would spin on the cores that the networks need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with Feedback():
            app(arguments, prog_name="dialogkit")
    except DialogkitError as error:
        note(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        note(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        sys.exit(2)
