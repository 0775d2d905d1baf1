"""One writer at a time: a file lock on a disk, or a lease to be renewed on object storage."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from jurisner.errors import StoreError
from jurisner.files import create_once, is_remote, make_folder
from jurisner.progress import log

RENEW_SECONDS = 3.0
EXPIRY_SECONDS = 30.0
_RELEASED = b"released"


@contextmanager
def holding(store: Path) -> Iterator[Callable[[], None]]:
    """Yields a check to make before each commit, which raises if the lease has been lost."""
    if is_remote(store):
        with _renewed_lease(store) as check:
            yield check
        return
    make_folder(store)
    lock = FileLock(store / ".lease", blocking=False)  # it dies with its holder
    try:
        lock.acquire()
    except Timeout:
        raise _busy(store) from None
    try:
        yield lambda: None
    finally:
        lock.release()


def _busy(store: Path) -> StoreError:
    return StoreError(f"Another jurisner is writing to {store}. Wait for it to finish.")


@contextmanager
def _renewed_lease(store: Path) -> Iterator[Callable[[], None]]:
    """Leases are numbered, and the highest holds. No two clocks are ever compared."""

    def leases() -> list[Path]:
        return sorted((store / ".leases").glob("*"), key=str)

    earlier = leases()
    if earlier and _is_alive(earlier[-1]):
        raise _busy(store)
    own = store / ".leases" / f"{int(earlier[-1].name) + 1 if earlier else 1:012d}"
    try:
        create_once(own, b"taken")
    except FileExistsError:
        raise _busy(store) from None
    for old in earlier[:-1]:
        old.unlink(missing_ok=True)
    done = threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_SECONDS):
            with suppress(OSError):  # if it lasts, the lease lapses and `check` says so
                own.write_bytes(uuid.uuid4().bytes)

    def check() -> None:
        if leases()[-1].name != own.name:
            raise StoreError(f"This run's lease on {store} lapsed, and another has taken over.")

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        check()
        yield check
    finally:
        done.set()
        thread.join()
        with suppress(OSError):
            own.write_bytes(_RELEASED)


def _is_alive(lease: Path) -> bool:
    first = lease.read_bytes()
    if first != _RELEASED:
        log.info(
            "The store has a lease. Waiting up to %g s to see if it is renewed.", EXPIRY_SECONDS
        )
    deadline = time.monotonic() + EXPIRY_SECONDS
    while (now := lease.read_bytes()) == first != _RELEASED and time.monotonic() < deadline:
        time.sleep(RENEW_SECONDS / 3)
    return now not in (first, _RELEASED)
