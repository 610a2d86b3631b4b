"""The Explain page: the gallery in the URL or, without one, the form."""

import streamlit as st

from semcont.engine import costs
from semcont.questions.explain.running import first_plan
from semcont.report import summary
from semcont.report.gallery import words
from semcont.store import visitors
from semcont.ui import choices, editing, examples, form, opening, polling, request_form, shell, state
from semcont.ui.gallery import downloads, finding, one_input, results
from semcont.ui.gallery.asking import Opened
from semcont.ui.gallery.jobs import GALLERIES, GalleryRequest, question_of
from semcont.ui.loaded import Loaded
from semcont.ui.text import duration, heading, notes_menu


def show() -> None:
    name = st.query_params.get(GALLERIES.name)
    if name is None:
        _ask()
    else:
        _gallery(name, opening.request(GALLERIES, name, "New gallery"))


def _open(name: str) -> None:
    st.query_params.from_dict({GALLERIES.name: name})


def _change(request: GalleryRequest | None) -> None:
    if request:
        editing.begin(GALLERIES.name, request)
    st.query_params.clear()


def _ask() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(
            "Where does my model look?",
            "Give your model and any number of inputs. Each gets a map, which is checked on that very input.",
        )
        st.page_link("pages/choose.py", label="Not sure which explainer? Choose first", icon=":material/help:")
    draft, _ = editing.show(GALLERIES.name, None, examples.first(GalleryRequest), request_form.for_gallery)
    estimate = draft.checked(_estimate)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Explain", type="primary", disabled=not draft.is_ready, width=140):
            name = GALLERIES.submit(shell.visitor(), draft.request)
            visitors.keep_draft(shell.visitor(), GALLERIES.name, None)
            _open(name)
            st.rerun()
        st.caption(estimate or "")
    form.obstacle(draft)


def _estimate(draft: form.Draft, model: Loaded) -> str:
    GALLERIES.admit(shell.visitor(), draft.request)
    asked = question_of(draft.request)
    seconds = costs.seconds(asked.passes, len(asked.inputs), model.seconds_per_pass(first_plan(asked)))
    return f"{summary.inputs(draft.request, len(asked.inputs))}, about {duration(seconds)}"


def _gallery(name: str, request: GalleryRequest) -> None:
    job, folder = GALLERIES.running(shell.visitor(), name), GALLERIES.folder(name)
    if job:
        with st.container(horizontal=True, vertical_alignment="center"):
            heading(choices.of_a_gallery(request), "It goes on if you leave or reload the page.")
            if job.error and visitors.owns(shell.visitor(), name, GALLERIES.name):
                st.button("Change the question", on_click=_change, args=(request,))
        polling.follow(GALLERIES, name, job)
    # If going on has failed, what was there before is still hers.
    if not job or (job.error and (folder / GALLERIES.record).exists()):
        _finished(Opened(name, request, state.opened(GALLERIES, folder)))


def _finished(opened: Opened) -> None:
    gallery, key = opened.gallery, st.query_params.get(one_input.INPUT)
    found = finding.found(gallery)
    with st.container(horizontal=True, vertical_alignment="center"):
        how = "It was chosen by testing it on this model. " * gallery.about.is_judged
        heading(
            opening.titled(GALLERIES, opened.name, words.headline(gallery)),
            f"{how}Anyone with this link can see the maps.",
        )
        notes_menu(words.notes(gallery))
        if gallery:
            downloads.show(gallery, opened.name, found)
        has_begun = visitors.draft(shell.visitor(), GALLERIES.name, GalleryRequest)
        st.button("New gallery", on_click=_change, args=(opened.request if opened.is_own and not has_begun else None,))
    if one := next((one for one in gallery if key and one_input.key_of(one) == key), None):
        one_input.show(opened, one, found.explanations)
    else:
        results.show(opened, found)
