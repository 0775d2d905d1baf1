"""Put the pages, the API and their guard together, and serve them."""

import os
import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

import jurisner
from jurisner.errors import InputError, JurisnerError, NotFoundError, UsageError
from jurisner.indexing.backend import is_url
from jurisner.progress import log
from jurisner.store.layout import Store
from jurisner.web.api import api_routes
from jurisner.web.guard import Guard, is_loopback
from jurisner.web.library import Library
from jurisner.web.pages import page_routes
from jurisner.web.rendering import render

_SHORTEST_TOKEN = 16


def create_app(
    *,
    store: str | Path | None = None,
    index: str | None = None,
    people: bool = False,
    token: str | None = None,
) -> FastAPI:
    if store is not None:
        Store(store).settings()
    elif not (index and is_url(index)):
        raise UsageError("Give --store DIR, or --index with a server's URL.")
    # FastAPI's own pages of documentation load scripts from another site, and its traces would
    # hold queries.
    app = FastAPI(
        title="jurisner",
        version=jurisner.__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    library = Library(store, index, people=people)
    app.include_router(api_routes(library))
    app.include_router(page_routes(library), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (JurisnerError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, token=token)
    return app


def _explain(request: Request, error: Exception) -> Response:
    headers = None
    match error:
        case HTTPException():
            status, message, headers = error.status_code, error.detail, error.headers
        case RequestValidationError():
            status = 422
            message = "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        case UsageError() | InputError():
            status, message = 404 if isinstance(error, NotFoundError) else 400, str(error)
        case _:
            status, message = 503, str(error)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    return render(request, "error.html", status=status, message=message)


def serve(
    *,
    store: str | Path | None = None,
    index: str | None = None,
    host: str = "127.0.0.1",
    port: int = 8000,
    people: bool = False,
) -> None:
    token = os.environ.get("JURISNER_TOKEN") or None
    if (token or not is_loopback(host)) and len(token or "") < _SHORTEST_TOKEN:
        raise UsageError(
            f"Set JURISNER_TOKEN to a secret of at least {_SHORTEST_TOKEN} characters. "
            "Any address but loopback needs one."
        )
    app = create_app(store=store, index=index, people=people, token=token)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=512) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        shown = f"[{host}]" if ":" in host else host
        log.info("Serving at http://%s:%d/", shown, listener.getsockname()[1])
        # No access log: a query can be someone's name.
        config = uvicorn.Config(
            app, access_log=False, log_level="warning", server_header=False, ws="none"
        )
        uvicorn.Server(config).run([listener])
