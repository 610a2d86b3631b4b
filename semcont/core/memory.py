"""Handing freed memory back to the system."""

import ctypes
import platform


def release() -> None:
    """glibc keeps what each thread has freed. After loading a model or an explainer's work, that is hundreds of MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
