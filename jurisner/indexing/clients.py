"""Load the search servers' official clients."""

import sys
from importlib import import_module
from typing import Any

# The clients try each of these on loading, for features that jurisner never uses.
_EXTRAS = ("aiohttp", "httpx", "numpy", "opentelemetry", "pandas", "pyarrow")
_hidden: list[str] = []


def skip_extras() -> None:
    """Loading them is most of a search's time. Not for a library: its caller may need them."""
    _hidden[:] = _EXTRAS


def load_client(package: str) -> Any:
    unloaded = [name for name in _hidden if name not in sys.modules]
    sys.modules.update(dict.fromkeys(unloaded))  # type: ignore[arg-type]
    try:
        import_module(f"{package}.helpers")
    finally:
        for name in unloaded:
            del sys.modules[name]
    return sys.modules[package]
