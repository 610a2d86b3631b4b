"""Serving others: when the limits hold, and what the server never contacts."""

import ipaddress
import logging
import os
import threading
import time
from contextlib import suppress

import numpy as np
import streamlit as st
from scipy.special import logsumexp

from semcont.core.limits import VARIABLE, limits
from semcont.store import expiry
from semcont.store.computing import JOBS
from semcont.ui import internals

log = logging.getLogger(__name__)
_SWEEP_EVERY = 3600  # seconds


def is_loopback(address: str | None) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(address or "").is_loopback
    return address == "localhost"


def settle(address: str | None) -> None:
    """For a server that listens at this address."""
    os.environ.setdefault(VARIABLE, "off" if is_loopback(address) else "on")
    internals.never_look_up_own_address()


def names_for(address: str) -> list[str]:
    """Those that a settled server answers to. One that serves others is reached under names that it cannot know."""
    if limits() or not is_loopback(address):
        return ["*"]
    return list(dict.fromkeys(["localhost", "127.0.0.1", "::1", address]))


def warm_up_scipy() -> None:
    """SciPy asks torch about each new type of argument, and fails if another thread is just importing that.

    It remembers the answers, so it is given the usual types before any thread can.
    """
    for argument in (np.ones(1), np.float32(1), np.float64(1), np.int64(1), 1.0, 1, [1], (1,)):
        logsumexp(argument)


@st.cache_resource(show_spinner=False)
def begin() -> None:
    warm_up_scipy()
    settle(st.get_option("server.address"))

    def sweep() -> None:
        while True:
            try:
                expiry.sweep(JOBS.is_under_way)
            except Exception:
                log.exception("Old work could not be removed")
            time.sleep(_SWEEP_EVERY)

    if limits():
        threading.Thread(target=sweep, name="semcont expiry", daemon=True).start()
