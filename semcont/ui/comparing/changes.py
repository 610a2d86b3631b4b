"""Two answers, galleries or studies, as `semcont compare` finds them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st

from semcont.questions.compare import saved
from semcont.questions.compare.comparing import comparison
from semcont.questions.compare.record import Comparison
from semcont.report.comparison import cards, page, words
from semcont.report.comparison.table import table
from semcont.store.computing import JobKind
from semcont.ui import state
from semcont.ui.text import Files, download_menu, heading, notes_menu, offered, plain, section

_PAGE = 12  # inputs


@st.cache_resource(max_entries=8, show_spinner="Comparing")
def _compared(versions: list[str], _both: list[Any]) -> Comparison:
    return comparison(*_both)


def show(jobs: JobKind[Any, Any], *names: str) -> None:
    folders = [jobs.folder(name) for name in names]
    top = st.container(horizontal=True, vertical_alignment="center")
    title, menus = top.container(), top.container(horizontal=True, width="content")
    top.button("Compare others", on_click=st.query_params.clear)
    found = _compared([state.version(jobs, one) for one in folders], [state.opened(jobs, one) for one in folders])
    with title:
        heading(words.headline(found), "Anyone with this link can see the comparison.")
    with menus:
        notes_menu([*words.notes(found), *found.earlier_notes])
        _downloads(found, names[1])
    st.html(cards.summary(found))
    if (figures := table(found)).rows:
        st.html(figures.html())
    if found.changes:
        section("Before and after, the most changed first")
        st.caption(plain(" ".join(found.rules[1:])))
        number = st.pagination(-(-len(found.changes) // _PAGE)) if found.changes[_PAGE:] else 1
        st.html(cards.grid(found, found.changes[(number - 1) * _PAGE : number * _PAGE]))
    st.expander("Methods, to cite").code(words.methods(found), None, wrap_lines=True)


def _downloads(found: Comparison, name: str) -> None:
    def written(file: str) -> bytes:
        with TemporaryDirectory() as scratch:
            saved.save(found, Path(scratch), lambda _: {})
            return Path(scratch, file).read_bytes()

    files: Files = {
        "Report (HTML)": ("report.html", lambda: page.report(found)),
        "Every input (CSV)": (saved.TABLE, lambda: written(saved.TABLE)),
        **offered(page.comparison_exports(found)),
    }
    download_menu("changes", name, files)
