"""serve."""

import socket
from typing import Annotated

from typer import Option

from dialogkit.cli import options as o
from dialogkit.cli.live import LiveModel, open_models
from dialogkit.cli.output import note
from dialogkit.errors import DialogkitError


def serve(
    model: LiveModel = None,
    retriever: o.Retriever = None,
    pool: o.Pool = None,
    items: o.Items = None,
    host: Annotated[
        str, Option(help="The server has no authentication: put a proxy before any other address.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
) -> None:
    """Serve /track and /retrieve over HTTP."""
    try:
        import uvicorn

        from dialogkit.serving.app import create_app
    except ModuleNotFoundError as error:
        raise DialogkitError('The server needs the `serve` extra. In the clone, run: pip install ".[serve]"') from error
    app = create_app(*open_models(model, retriever, pool, items), local_only=host in ("127.0.0.1", "::1", "localhost"))
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise DialogkitError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    note(f"Serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}, described at /docs.")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
