"""HTTP on loopback, for the page's own origin alone.

A job's request is a line of JSON and then its files' bytes, whose sizes that line gives. The answer
is lines of progress and then the same. Form parsers would spill a large upload to disk.
"""

import asyncio
import json
import socket
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from underpaint.errors import FileError, UnderpaintError
from underpaint.files import explained
from underpaint.limits import MAX_UPLOAD_BYTES
from underpaint.web.jobs import JOBS, Files, Job

CONTENT_TYPE = "application/x-underpaint"
"""No other site can send it without asking first, which is never granted."""

_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'",
    ),
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]
_JOBS_AT_ONCE = 2
_CONNECTIONS = 32
_MOST_LINE_BYTES = 1 << 20


class _AbandonedError(Exception):
    """The page no longer waits for the job."""


@contextmanager
def listening(port: int) -> Iterator[socket.socket]:
    with explained("listen on", f"port {port}"):
        listener = socket.create_server(("127.0.0.1", port))
    with listener:
        yield listener


def run(listener: socket.socket) -> None:
    app = Starlette(
        routes=[
            Route("/api/{job}", _answer, methods=["POST"]),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ],
        middleware=[Middleware(_own_origin_only, listener.getsockname()[1])],
    )
    app.state.turns = threading.BoundedSemaphore(_JOBS_AT_ONCE)
    config = uvicorn.Config(
        app,
        log_level="critical",
        ws="none",
        lifespan="off",
        headers=_HEADERS,
        server_header=False,
        proxy_headers=False,
        limit_concurrency=_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([listener])


def _own_origin_only(app: ASGIApp, /, port: int) -> ASGIApp:
    """Another host name is how DNS rebinding would show."""
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        own = f"http://{headers.get('host')}"
        if headers.get("host") in hosts and headers.get("origin", own) == own:
            await app(scope, receive, send)
        else:
            await PlainTextResponse("This page answers only itself.", 403)(scope, receive, send)

    return guarded


async def _answer(request: Request) -> Response:
    if (job := JOBS.get(request.path_params["job"])) is None:
        raise HTTPException(404)
    if request.headers.get("content-type") != CONTENT_TYPE:
        raise HTTPException(415)
    if "content-length" not in request.headers or "transfer-encoding" in request.headers:
        raise HTTPException(411)
    if int(request.headers["content-length"]) > MAX_UPLOAD_BYTES:
        raise HTTPException(413, f"The files are past the limit of {MAX_UPLOAD_BYTES:,} bytes.")
    try:
        fields, files = unframed(b"".join([piece async for piece in request.stream()]))
    except (ClientDisconnect, ValueError) as error:
        raise HTTPException(400, "The request is malformed.") from error
    lines = _streamed(job, fields, files, request.app.state.turns)
    return StreamingResponse(lines, media_type=CONTENT_TYPE)


def unframed(body: bytes) -> tuple[dict[str, Any], Files]:
    """Raises ValueError if it is malformed."""
    end, files = body.index(b"\n", 0, _MOST_LINE_BYTES) + 1, {}
    try:
        fields = json.loads(body[:end])
        for name, size in fields.pop("sizes").items():
            files[name], end = body[end : end + size], end + max(0, size)
    except (AttributeError, KeyError, RecursionError, TypeError) as error:
        raise ValueError("its first line is malformed") from error
    if end != len(body):
        raise ValueError("its files have other sizes than it says")
    return fields, files


def framed(fields: dict[str, Any], files: Files) -> list[bytes]:
    sizes = {name: len(content) for name, content in files.items()}
    return [json.dumps({**fields, "sizes": sizes}).encode() + b"\n", *files.values()]


async def _streamed(
    job: Job, fields: dict[str, Any], files: Files, turns: threading.Semaphore
) -> AsyncIterator[bytes]:
    loop, pieces, gone = (
        asyncio.get_running_loop(),
        asyncio.Queue[bytes | None](),
        threading.Event(),
    )

    def put(*several: bytes | None) -> None:
        if gone.is_set():
            raise _AbandonedError
        for piece in several:
            loop.call_soon_threadsafe(pieces.put_nowait, piece)

    def progress(stage: str, done: int, total: int) -> None:
        put(json.dumps({"stage": stage, "done": done, "total": total}).encode() + b"\n")

    def work() -> None:
        try:
            with turns:
                progress("Reading", 0, 1)
                answer = framed(*job(fields, files, progress))
        except _AbandonedError:
            return
        except Exception as error:
            # Its text goes to the page alone, and never to a log.
            known = (
                error if isinstance(error, UnderpaintError) else FileError(f"it failed: {error!r}")
            )
            answer = framed({"error": str(known), "exit_status": known.exit_status}, {})
        if not gone.is_set():
            put(*answer, None)

    threading.Thread(target=work, daemon=True).start()
    try:
        while (piece := await pieces.get()) is not None:
            yield piece
    finally:
        gone.set()
