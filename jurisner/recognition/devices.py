"""What this machine can compute on."""

import ctypes
import glob
import math
import os
import sys
from pathlib import Path

from jurisner.errors import DeviceError, UsageError

DEVICES = ("auto", "cpu", "cuda")

_CUDA_STUB_LIBRARY = 34
_CUDA_NO_DEVICE = 100
_CPU_INFO = Path("/proc/cpuinfo")
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def resolve_device(device: str) -> str:
    """`cpu` or `cuda`. `auto` takes a GPU that is there, working or not, so a broken one shows."""
    if device not in DEVICES:
        raise UsageError(f"There is no device {device!r}. Use one of: {', '.join(DEVICES)}.")
    if wants_gpu(device):
        return "cuda"
    if device == "cuda":
        raise DeviceError(
            "--device cuda was given, but no NVIDIA GPU is visible. "
            "Check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or use --device cpu."
        )
    return "cpu"


def wants_gpu(device: str) -> bool:
    return device != "cpu" and gpu_present()


def gpu_present() -> bool:
    """Asks the driver, because ONNX Runtime lists CUDA whether or not there is a card."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return bool(glob.glob("/dev/nvidia[0-9]*"))
    return driver.cuInit(0) not in (_CUDA_NO_DEVICE, _CUDA_STUB_LIBRARY)


def usable_cores() -> int:
    """The cores that this process may use, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quota, period = _CPU_QUOTA.read_text().split() if _CPU_QUOTA.exists() else ("max", "")
    return cores if quota == "max" else min(cores, math.ceil(int(quota) / int(period)))


def has_vnni() -> bool:
    """Whether the processor is known to add up int8 products in 32 bits."""
    return _CPU_INFO.exists() and "_vnni" in _CPU_INFO.read_text()
