"""Which device to run on. torch takes seconds to load, so it is asked only where a GPU may exist."""

import ctypes
import os
import platform
import sys
from importlib.util import find_spec

from semcont.core.errors import InputError

DEVICES = ("auto", "cpu", "cuda", "mps")


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, 16)  # each holds a batch in memory


def _may_have_gpu() -> bool:
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def choose_device(wanted: str) -> str:
    if wanted not in DEVICES:
        raise InputError(f"There is no device '{wanted}'. Choose from: {', '.join(DEVICES)}.", "no_such_device")
    if wanted == "cpu" or (wanted == "auto" and not (_may_have_gpu() and find_spec("torch"))):
        return "cpu"
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if wanted == "auto":
        return next((name for name, there in present.items() if there), "cpu")
    if not present[wanted]:
        raise InputError(f"torch finds no {wanted.upper()} device here. Use the device auto or cpu.", "no_such_device")
    return wanted
