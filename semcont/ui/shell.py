"""What every page has. Each page sets it up itself, since a link can reach one without passing app.py."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.extras import not_there_yet
from semcont.core.paths import ASSETS
from semcont.engine.catalogue import broken_plugins
from semcont.ui import hosting
from semcont.ui.remedies import YOUR_WORK, refusal
from semcont.ui.text import plain, said

_PATH = {"Choose an explainer": "pages/choose.py", "Explore": "app.py", "Explain your data": "pages/explain.py"}
_BESIDE = {
    "Compare": "pages/compare.py",
    "Study": "pages/study.py",
    "Your work": YOUR_WORK,
    "Paper": "pages/paper.py",
    "Learn": "pages/learn.py",
}
_SHEETS = ("panels.css", "dashboard.css", "study.css")
_COOKIE = "semcont_visitor"


def visitor() -> str:
    """A secret that this browser keeps in a cookie. It decides whose runs are listed."""
    if "visitor" not in st.session_state:
        known = str(st.context.cookies.get(_COOKIE, ""))
        st.session_state.visitor = known if re.fullmatch("[0-9a-f]{32}", known) else secrets.token_hex(16)
    return st.session_state.visitor


def run_script(script: str) -> None:
    st.html(f'<span class="unseen"></span><script>{script}</script>', unsafe_allow_javascript=True)


@contextmanager
def page(title: str) -> Iterator[None]:
    st.set_page_config(page_title=f"{title} \u00b7 semcont", page_icon=ASSETS / "icon.png", layout="wide")
    hosting.begin()
    sheets = "".join((ASSETS / name).read_text(encoding="utf-8") for name in _SHEETS)
    st.html(f"<style>{sheets}</style>")
    cookie = f"{_COOKIE}={visitor()}; path=/; max-age=34560000; samesite=lax"
    run_script(f'document.cookie = "{cookie}";\n{(ASSETS / "history.js").read_text(encoding="utf-8")}')
    with st.container(horizontal=True, vertical_alignment="center", key="nav"):
        st.html('<span class="brand">semcont</span>', width="content")
        with st.container(horizontal=True, key="path", width="content", gap="xxsmall"):
            for number, (name, path) in enumerate(_PATH.items(), 1):
                st.page_link(path, label=name, icon=f":material/counter_{number}:")
        with st.container(horizontal=True, key="beside", width="content", gap="xxsmall"):
            for name, path in _BESIDE.items():
                st.page_link(path, label=name)
    for reason in broken_plugins().values():
        st.warning(plain(reason))
    with refusals_shown():
        yield


@contextmanager
def refusals_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        refusal(error.note)
    except ModuleNotFoundError as error:
        st.info(said(not_there_yet(error)))
