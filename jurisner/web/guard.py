"""Who may ask, how much they may send, and what a browser may do with the answer."""

import base64
import hmac
import ipaddress
import re
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2 * 2**20
MAX_QUERY_BYTES = 8000
_HOST = re.compile(r"(?:\[(?P<six>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
        "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


class Guard:
    """With no token, only loopback names are served: another is a page that rebound its DNS."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = _HOST.fullmatch(headers.get("host", ""))
        if self._token and not hmac.compare_digest(_token_in(headers), self._token.encode()):
            advice = "Send the token as a bearer token, or as the password of any user."
            return JSONResponse(
                {"error": advice}, 401, {"WWW-Authenticate": 'Basic realm="jurisner"'}
            )
        if not self._token and not (host and is_loopback(host["six"] or host["name"])):
            return JSONResponse({"error": "Use localhost, or set JURISNER_TOKEN."}, 400)
        if "transfer-encoding" in headers:
            return JSONResponse({"error": "Send the body with a Content-Length."}, 413)
        if (
            int(headers.get("content-length", 0)) > MAX_BODY_BYTES
            or len(scope["query_string"]) > MAX_QUERY_BYTES
        ):
            limits = (
                f"{MAX_BODY_BYTES >> 20} MB for a body, and {MAX_QUERY_BYTES:,} bytes for a query"
            )
            return JSONResponse({"error": f"The request is over its limit: {limits}."}, 413)
        return None


def _token_in(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials.encode("latin-1") if scheme.lower() == "bearer" else b""
