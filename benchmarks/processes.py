"""Time a command as its own process."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

JURISNER = [sys.executable, "-m", "jurisner"]


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: int
    output: bytes


def timed(command, *, allowed=(0,)) -> Timing:
    """Call it while this process is small: a child's peak memory starts from its parent's."""
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in allowed:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    megabytes = round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
    return Timing(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, output)
