"""A search server's URL, which ends in the index's name."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from jurisner.errors import UsageError

DEFAULT_NAME = "jurisner"
_INDEX_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
_EXAMPLE = "Give embedded, none, or a URL such as http://localhost:9200/rulings."


@dataclass(frozen=True)
class ServerAddress:
    server: str
    name: str

    def __str__(self) -> str:
        return f"{self.server}/{self.name}"

    @classmethod
    def parse(cls, url: str) -> Self:
        # Refused without an echo: the URL is saved in the store and shown in reports.
        if "@" in url or "?" in url:
            raise UsageError(
                "The index URL must not hold credentials. Set JURISNER_INDEX_USER and "
                "JURISNER_INDEX_PASSWORD, or JURISNER_INDEX_API_KEY."
            )
        try:
            parts = urlsplit(url)
            port = parts.port or {"http": 80, "https": 443}[parts.scheme]
        except (ValueError, KeyError):
            raise UsageError(f"{url!r} is not an index. {_EXAMPLE}") from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UsageError(f"{url!r} is not an index. {_EXAMPLE}")
        prefix, _, name = parts.path.rstrip("/").rpartition("/")
        if name and not _INDEX_NAME.fullmatch(name):
            raise UsageError(
                f"{name!r} cannot name an index. Use lower-case letters, digits, '-', '_' and '.'."
            )
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        return cls(f"{parts.scheme}://{host}:{port}{prefix}", name or DEFAULT_NAME)
