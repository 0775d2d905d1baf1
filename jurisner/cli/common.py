"""What several commands share."""

import datetime
import json
import os
import re
import sys
from typing import Annotated, Literal

from typer import Option

COULD_NOT_FINISH = 1
WRONG_USAGE = 2
SOME_INPUTS_FAILED = 3

Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="auto takes a GPU if one is there.")]
Workers = Annotated[
    int | None,
    Option(min=1, help="Cores that run the model, or that feed the GPU.  [default: all]"),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

StoreFolder = Annotated[str, Option(metavar="DIR", help="The store's folder or URL.")]
IndexToWrite = Annotated[
    str | None,
    Option(help="embedded, none or a server's URL.  [default: the store's last, or embedded]"),
]
ShowCpf = Annotated[bool, Option("--show-cpf", help="Leave CPF numbers unmasked.")]
Shards = Annotated[int | None, Option(min=1, help="Shards of a new server index.")]
Replicas = Annotated[int | None, Option(min=0, help="Replicas of a server index.")]

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Without the characters that would let a document command the terminal."""
    return _CONTROL.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def tell(message: str, level: str = "info") -> None:
    if os.environ.get("JURISNER_LOG_FORMAT") == "json":
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        message = json.dumps({"time": now, "level": level, "message": message})
    print(harmless(message), file=sys.stderr)


def print_json(value: object) -> None:
    """One line, even for readers that also break lines at Unicode's separators."""
    line = json.dumps(value, ensure_ascii=False, default=str)
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    print(line)
