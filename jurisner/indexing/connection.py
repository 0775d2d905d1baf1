"""Connect to Elasticsearch or OpenSearch, each through its own official client."""

import base64
import os
import ssl
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import urllib3

from jurisner.errors import SearchIndexError, UsageError
from jurisner.indexing.address import ServerAddress
from jurisner.indexing.clients import load_client

Answer = TypeVar("Answer")

RETRIES = 6
FIRST_PAUSE_SECONDS = 0.5
_TIMEOUT_SECONDS = 120
_KEPT_CONNECTIONS = 10  # as in Elasticsearch's client; OpenSearch's keeps one
_PASSING_STATUSES = (429, 502, 503, 504)
_CREDENTIALS = "JURISNER_INDEX_USER and JURISNER_INDEX_PASSWORD, or JURISNER_INDEX_API_KEY"
_CERTIFICATES = "JURISNER_INDEX_CA_FILE, JURISNER_INDEX_CLIENT_CERT and JURISNER_INDEX_CLIENT_KEY"


class ServerError(SearchIndexError):
    """`status` is None if the server gave no answer."""

    def __init__(self, address: ServerAddress, status: int | None, cause: str) -> None:
        if status is None:
            problem = f"cannot be reached: {cause}. Check the URL and that the server is up"
            if address.server.startswith("https"):
                problem += f"; for TLS, set {_CERTIFICATES}"
        elif status in (401, 403):
            problem = f"refused access ({status} {cause}). Check {_CREDENTIALS}, and their rights"
        else:
            problem = f"answered {status} {cause}. See the server's log"
        super().__init__(f"The search server at {address} {problem}.")
        self.status = status


@dataclass(frozen=True)
class Connection:
    address: ServerAddress
    client: Any
    streaming_bulk: Callable[..., Iterable[tuple[bool, dict[str, Any]]]]
    errors: tuple[type[Exception], ...]

    def call(self, request: Callable[[], Answer], *, retries: int = RETRIES) -> Answer:
        """Make a request that is safe to repeat, with growing pauses while the server is away."""
        return _with_retries(request, self.address, self.errors, retries=retries)


def connect(address: ServerAddress) -> Connection:
    headers, tls = _authorization(), _tls(address)
    options: dict[str, Any] = {"headers": headers, "max_retries": 0} | tls
    if _is_elasticsearch(address, headers, tls):
        package = load_client("elasticsearch")
        client = package.Elasticsearch(address.server, request_timeout=_TIMEOUT_SECONDS, **options)
        errors = [package.ApiError, package.TransportError]
    else:
        package = load_client("opensearchpy")
        options["pool_maxsize"] = _KEPT_CONNECTIONS
        client = package.OpenSearch(address.server, timeout=_TIMEOUT_SECONDS, **options)
        errors = [package.OpenSearchException]
    return Connection(address, client, package.helpers.streaming_bulk, tuple(errors))


def _is_elasticsearch(address: ServerAddress, headers: dict[str, str], tls: dict[str, Any]) -> bool:
    """Asked without either client, since each takes longer to load than a search.

    The product header also comes with a refusal to show the server's details.
    """

    def ask() -> bool:
        with urllib3.PoolManager(headers=headers, retries=False, timeout=10, **tls) as pool:
            reply = pool.request("GET", f"{address.server}/")
        if reply.status in (401, *_PASSING_STATUSES):
            raise ServerError(address, reply.status, str(reply.reason))
        return "x-elastic-product" in reply.headers

    return _with_retries(ask, address, (urllib3.exceptions.HTTPError,), retries=1)


def _with_retries(
    request: Callable[[], Answer],
    address: ServerAddress,
    errors: tuple[type[Exception], ...],
    *,
    retries: int,
) -> Answer:
    for attempt in range(retries + 1):
        try:
            return request()
        except ServerError as error:
            failure = error
        except errors as error:
            failure = _explain(address, error)
        if failure.status not in (None, *_PASSING_STATUSES) or attempt == retries:
            break
        time.sleep(FIRST_PAUSE_SECONDS * 2**attempt)
    raise failure


def _explain(address: ServerAddress, error: Exception) -> ServerError:
    """Only the kind of a server's error is shown, since its reason can quote a document."""
    status = getattr(error, "status_code", None)
    if isinstance(status, int):
        return ServerError(address, status, str(getattr(error, "error", ""))[:80])
    causes = getattr(error, "errors", None) or [error]
    return ServerError(address, None, str(causes[0]))


def _setting(name: str) -> str | None:
    return os.environ.get(f"JURISNER_INDEX_{name}", "").strip("\r\n") or None


def _authorization() -> dict[str, str]:
    user, password = _setting("USER"), _setting("PASSWORD")
    if key := _setting("API_KEY"):
        if not (key.isascii() and key.isprintable()):
            raise UsageError("JURISNER_INDEX_API_KEY must be the key's `encoded` form.")
        return {"authorization": f"ApiKey {key}"}
    if user and password:
        return {
            "authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
        }
    if user or password:
        raise UsageError("Set both JURISNER_INDEX_USER and JURISNER_INDEX_PASSWORD, or neither.")
    return {}


def _tls(address: ServerAddress) -> dict[str, Any]:
    if not address.server.startswith("https"):
        return {}
    try:
        context = ssl.create_default_context(cafile=_setting("CA_FILE"))
        if certificate := _setting("CLIENT_CERT"):
            context.load_cert_chain(certificate, _setting("CLIENT_KEY"))
    except OSError as error:
        raise UsageError(
            f"A certificate file is unusable: {error}. Check {_CERTIFICATES}."
        ) from None
    return {"ssl_context": context}
