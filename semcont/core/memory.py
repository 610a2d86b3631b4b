"""How much memory there is, and handing what was freed back to the system."""

import ctypes
import os
import platform
from contextlib import suppress
from pathlib import Path


def usable() -> int:
    """In bytes: the least of the machine's, the process's and the container's limits. 0 where that is unknown."""
    limits = []
    with suppress(ImportError):  # on Windows
        import resource

        limits += [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), resource.getrlimit(resource.RLIMIT_AS)[0]]
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return min((limit for limit in limits if limit > 0), default=0)


def release() -> None:
    """glibc keeps what each thread has freed. After loading a model or an explainer's work, that is hundreds of MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
