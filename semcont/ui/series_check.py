"""The check before a run of text or sound: the series, and what the model makes of each frame."""

from typing import Any

import streamlit as st

from semcont.core.request import Request
from semcont.core.series import Series
from semcont.engine.planning import plan
from semcont.modalities.text.synonyms import Synonyms
from semcont.report import drawings, summary
from semcont.report.strips import spread
from semcont.ui import form
from semcont.ui.form import Draft
from semcont.ui.loaded import Loaded
from semcont.ui.text import gallery, plain, said


@st.cache_resource(max_entries=4, show_spinner="Making the series", hash_funcs={Request: repr})
def _series(request: Request, identity: str, _model: Loaded) -> tuple[Series, dict[int, str]]:
    """With what the model sees in the frames that are shown."""
    series = plan(request).source.series(_model.classifier.form)
    shown = spread(len(series.frames), 11)
    return series, dict(zip(shown, _model.ask(summary.seen, series.frames[shown]), strict=True))


def preview(draft: Draft, model: Loaded) -> None:
    _series(draft.request, model.classifier.identity, model)


def show(draft: Draft, model: Loaded) -> None:
    request, planned = draft.request, plan(draft.request)
    (series, seen), modality = _series(request, model.classifier.identity, model), planned.modality
    form.check_steps(len(series.frames) - 1, is_ready_made=request.steps is None)
    if isinstance(variation := planned.source.variation, Synonyms):
        _vetoes(draft, variation, modality.reference(request.input, model.classifier.form, request.settings))
    st.markdown(f"**The series**: {len(series.frames)} frames, and what the model makes of each")
    frames = {
        number: modality.drawing(series.frames[number], None, series.frames[0], request.settings) for number in seen
    }
    gallery(((frames[number], f"\u03b8 = {series.thetas[number]:.4g}\n{says}") for number, says in seen.items()), 7)
    st.caption(
        "  \n".join(map(said, filter(None, [drawings.on_axes(frames[0]), *model.classifier.notes, *series.notes])))
    )
    for column, (title, number) in zip(st.columns(2), (("The first frame", 0), ("The last frame", -1)), strict=True):
        if sound := modality.playback(series.frames[number], None):
            column.caption(title)
            column.audio(sound, "audio/mpeg")


def _vetoes(draft: Draft, variation: Synonyms, reference: Any) -> None:
    key = draft.fields.key("synonyms.veto", draft.fields.scope("input"))

    def veto(word: str) -> None:
        st.session_state[key] = ", ".join(filter(None, [variation.veto, word]))

    st.markdown("**The synonyms.** Press one that changes the meaning, to veto it.")
    with st.container(horizontal=True, gap="xsmall"):
        for edit in variation.planned(reference):
            label = plain(f"{reference.words[edit.number]} \u2192 {edit.word}")
            st.button(label, key=f"veto-{edit.number}", icon=":material/close:", on_click=veto, args=(edit.word,))
