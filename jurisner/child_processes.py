"""A module of this package as a child process, spoken to with pickles over its standard streams.

multiprocessing would run the caller's script again in each child, and Dask's workers forbid it.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from typing import IO, Any, Self

GONE = (EOFError, OSError, pickle.UnpicklingError)
"""What a channel raises once its other end has died."""


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    @classmethod
    def to_parent(cls) -> Self:
        outgoing = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # or a library that prints would garble the messages
        return cls(sys.stdin.buffer, outgoing)

    def send(self, message: object) -> None:
        pickle.dump(message, self._outgoing, pickle.HIGHEST_PROTOCOL)
        self._outgoing.flush()

    def receive(self) -> Any:
        return pickle.load(self._incoming)


class Child(Channel):
    """It also ends when this process does, since its pipe closes."""

    def __init__(self, module: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a library's complaints may quote the document
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
        assert self.process.stdin and self.process.stdout
        super().__init__(self.process.stdout, self.process.stdin)

    def close(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError), self.process:
            pass
