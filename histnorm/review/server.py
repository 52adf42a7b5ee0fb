"""The page's server. It listens on loopback only, and serves no file but the page's own."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from histnorm.errors import HistnormError
from histnorm.review.commands import COMMANDS
from histnorm.review.service import ReviewService

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 1 << 20
PAGE_FOLDER = Path(__file__).with_name("page")
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".woff2": "font/woff2",
}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; font-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(service: ReviewService, token: str) -> Starlette:
    own_files = (path for path in PAGE_FOLDER.rglob("*") if path.suffix in MEDIA_TYPES)
    by_name = {path.relative_to(PAGE_FOLDER).as_posix(): path for path in own_files}

    async def send_file(request: Request, name: str) -> Response:
        path = by_name.get(name or "index.html")
        if not path:
            return PlainTextResponse("Not found", 404)
        return Response(path.read_bytes(), media_type=MEDIA_TYPES[path.suffix])

    async def run_command(request: Request, name: str) -> Response:
        if name not in COMMANDS:
            return JSONResponse({"error": "there is no such command"}, 404)
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
            return JSONResponse({"error": "the request is too long"}, 413)
        try:
            asked = COMMANDS[name].model_validate_json(await request.body())
            return JSONResponse(await run_in_threadpool(asked.run, service))
        except ValidationError as error:
            return JSONResponse({"error": error.errors()[0]["msg"]}, 400)
        except (HistnormError, OSError) as error:
            return JSONResponse({"error": str(error)}, 409)

    def guard_route(method: str, answer: Callable[[Request, str], Awaitable[Response]]) -> Route:
        async def endpoint(request: Request) -> Response:
            if _is_own(request, token):
                response = await answer(request, request.path_params["name"])
            else:
                response = PlainTextResponse("Open the address that histnorm review printed.", 403)
            response.headers.update(HEADERS)
            return response

        return Route("/{token}/{name:path}", endpoint, methods=[method])

    return Starlette(routes=[guard_route("GET", send_file), guard_route("POST", run_command)])


def _is_own(request: Request, token: str) -> bool:
    """Any port will do in Host, so that the page can be reached through a tunnel."""
    host = request.headers.get("host", "")
    return (
        host.rsplit(":", 1)[0] in (LOOPBACK, "localhost")
        and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        and secrets.compare_digest(request.path_params["token"].encode(), token.encode())
    )


def listen(port: int) -> socket.socket:
    """0 takes any free port."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise HistnormError(f"port {port} cannot be used; choose another, or none") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener


def serve(service: ReviewService, listener: socket.socket, open_browser: bool) -> None:
    """Until Ctrl-C."""
    token = secrets.token_urlsafe(24)
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"
    print(url, flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    service.keep_up()
    config = uvicorn.Config(
        create_app(service, token),
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])
