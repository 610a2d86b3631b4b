"""How much memory there is, and handing what was freed back to the system."""

import ctypes
import os
import platform
from contextlib import suppress
from pathlib import Path

import psutil


def usable() -> int:
    """In bytes: the least of the machine's, the process's and the container's limits. 0 where that is unknown."""
    limits = []
    with suppress(ImportError):  # on Windows
        import resource

        limits += [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), resource.getrlimit(resource.RLIMIT_AS)[0]]
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return min((limit for limit in limits if limit > 0), default=0)


def available() -> int:
    """In bytes: what the machine, and the container if there is one, could still give."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError, KeyError):
        stats = dict(line.split() for line in Path("/sys/fs/cgroup/memory.stat").read_text().splitlines())
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_bytes()) - int(stats["anon"]))
    return free


def release() -> None:
    """Hands freed memory back to the system. glibc would keep hundreds of MB after a model is loaded."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
