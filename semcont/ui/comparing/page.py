"""The two results in the address or, without them, the choice of what to compare."""

import streamlit as st

from semcont.core.errors import InputError
from semcont.store import expiry
from semcont.ui import polling, remedies, shell
from semcont.ui.comparing import changes, new_model, runs
from semcont.ui.text import heading, when
from semcont.ui.work import items
from semcont.ui.work.items import Item
from semcont.ui.work.kinds import KINDS, Kind

PAGE = "pages/compare.py"
_SIDES = ("first", "second")
_NEW_MODEL = "a new model"


def address(kind: str, before: str, after: str) -> dict[str, str]:
    return {"a": before, "b": after} | ({} if kind == "run" else {"kind": kind})


def show() -> None:
    if not {"a", "b"} <= set(st.query_params):
        _ask()
        return
    kind, names = KINDS.get(st.query_params.get("kind", ""), KINDS["run"]), [st.query_params[side] for side in "ab"]
    are_ready = [_is_ready(kind, side, name) for side, name in zip(_SIDES, names, strict=True)]
    if all(are_ready):
        runs.show(*names) if kind is KINDS["run"] else changes.show(kind.jobs, *names)
    else:
        st.button("Compare others", on_click=st.query_params.clear)


def _is_ready(kind: Kind, side: str, name: str) -> bool:
    """If it is not, says why."""
    jobs, which = kind.jobs, f"The {side} {kind.jobs.name}"
    try:
        if not (jobs.stored(name) or jobs.is_over(name)):
            raise InputError("It was deleted, or made on another server.")
        expiry.opened(name, jobs.name)
        if job := jobs.running(shell.visitor(), name):
            st.caption(f"{which} is being made. It goes on if you leave or reload the page.")
            polling.follow(jobs, name, job)
            return False
        if items.standing(kind, name)[0].is_whole:
            return True
    except InputError as error:
        remedies.refusal(f"{which} cannot be compared. {error}")
        return False
    st.warning(f"{which} is not finished, so it cannot be compared yet.")
    st.page_link(kind.page, label="Open it, to go on", query_params=[(jobs.name, name)])
    return False


def _ask() -> None:
    heading(
        "What changed?",
        "Compare two of your results, or see where a new model's predictions and maps differ from the old one's.",
    )
    if not (found := {one.name: one for one in items.results() if one.can_be_compared}):
        st.info("You have no finished result yet. Begin with your old model, and then bring the new one here.")
        st.page_link("pages/choose.py", label="Choose an explainer for it", icon=":material/arrow_forward:")
        return

    def called(name: str) -> str:
        return "The same inputs, with a new model" if name == _NEW_MODEL else _called(found[name])

    left, right = st.container(key="halves-compare").columns(2, gap="medium")
    before = found[left.selectbox("Before", list(found), format_func=called)]
    others = [name for name, one in found.items() if one.kind == before.kind and one is not before]
    after = right.selectbox("After", [_NEW_MODEL] * (before.kind in new_model.KINDS) + others, format_func=called)
    if after == _NEW_MODEL:
        with right:
            if galleries := new_model.ask(before.kind, before.name):
                st.query_params.from_dict(address("gallery", *galleries))
                st.rerun()
    elif after:
        right.button(
            "Compare",
            type="primary",
            on_click=st.query_params.from_dict,
            args=(address(before.kind, before.name, after),),
        )
    else:
        right.info(f"You have no other finished {before.kind}. Open this one, change what you like, and run that.")
        right.page_link(KINDS[before.kind].page, label="Open it", query_params={before.kind: before.name})


def _called(one: Item) -> str:
    return f"{one.kind.capitalize()}: {one.given_title or one.title} ({when(one.made)}, {one.name[:4]})"
