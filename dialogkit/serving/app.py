"""A stateless HTTP app: the client carries each session, so replicas share nothing."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dialogkit import limits
from dialogkit.errors import DialogkitError, explain
from dialogkit.retrieval.pool import Pool
from dialogkit.retrieval.retriever import Retriever
from dialogkit.serving.messages import RetrieveRequest, RetrieveResponse, TrackRequest, TrackResponse
from dialogkit.tracking.tracker import Tracker

_WORKERS = 2  # one call already uses every core; the second keeps a long call from blocking the rest


class _BodyLimit:
    """Refuse a body past the limit by its declared length, or else as soon as that much has come."""

    def __init__(self, app: ASGIApp, limit: int) -> None:
        self.app, self.limit = app, limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared, received = int(dict(scope.get("headers", ())).get(b"content-length", 0)), 0

        async def limited() -> Message:
            nonlocal received
            if declared <= self.limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= self.limit:
                    return message
            raise HTTPException(413, f"The body is over the limit of {self.limit:,} bytes.")

        await self.app(scope, limited, send)


def create_app(
    tracker: Tracker | None = None,
    retriever: Retriever | None = None,
    pool: Pool | None = None,
    local_only: bool = True,
) -> FastAPI:
    """With `local_only`, requests must name a loopback host, so that web pages cannot reach it by DNS rebinding."""
    app = FastAPI(title="dialogkit", version=version("dialogkit"))
    session_bytes = 4 * len(tracker.session().to_json()) + 2**17 * len(tracker.members) if tracker else 0
    app.add_middleware(_BodyLimit, limit=limits.REQUEST_BYTES + session_bytes)
    if local_only:
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1", "[::1]"])
    workers = ThreadPoolExecutor(_WORKERS)

    async def answer(work: Callable[[], dict[str, Any]]) -> JSONResponse:
        return JSONResponse(await asyncio.wrap_future(workers.submit(work)))

    @app.exception_handler(DialogkitError)
    @app.exception_handler(RequestValidationError)
    async def refuse(_: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": explain(error).encode(errors="replace").decode()}, 422)

    @app.get("/health")
    async def health() -> dict[str, str | None]:
        """The models being served."""
        return {
            "status": "ok",
            "tracker": tracker.name if tracker else None,
            "retriever": retriever.name if retriever else None,
        }

    @app.post("/track", response_model=TrackResponse)
    async def track(request: TrackRequest) -> JSONResponse:
        """Take in one user turn. Send the response's `session` back with the next."""
        if tracker is None:
            raise HTTPException(404, "This server has no tracker. Start it with --model.")

        def work() -> dict[str, Any]:
            session = tracker.session(request.session)
            for slot, value in request.set.items():
                session.clear(slot) if value is None else session.set(slot, value)
            estimate = session.update(request.user, request.previous_reply)
            return estimate.to_dict(request.states) | {"session": session.to_dict()}

        return await answer(work)

    @app.post("/retrieve", response_model=RetrieveResponse)
    async def retrieve(request: RetrieveRequest) -> JSONResponse:
        """Rank a pool of replies for one request."""
        if retriever is None:
            raise HTTPException(404, "This server has no retriever. Start it with --retriever or --pool.")

        def work() -> dict[str, Any]:
            replies = retriever.pool(request.pool, cache=False) if request.pool else pool
            if replies is None:
                raise DialogkitError("This server has no pool of its own. Send `pool`, or start it with --pool.")
            about = request.model_dump(include={"history", "item", "earlier_items", "top"})
            return retriever.rank(request.text, replies, **about).to_dict()

        return await answer(work)

    return app
