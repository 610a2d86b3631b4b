"""The part of a form that asks what an embedding is compared with."""

import streamlit as st

from semcont.ui.form import Draft
from semcont.ui.input_form import lines_of
from semcont.ui.typed import typed_in


def show(draft: Draft) -> None:
    fields, modality = draft.fields, draft.modality
    start = fields.initial.like if isinstance(fields.initial.like, list) else []
    with st.expander("Compare with (for embeddings)", expanded=bool(start)):
        st.caption(f"For a model that gives an embedding. The maps then show why your {modality.noun} is like these.")
        if modality.inputs_are_files:
            bundled = modality.bundled()
            state = fields.widget("like", [one for one in start if one in bundled], [])
            like = st.multiselect("Bundled ones to compare with", bundled, **state) if bundled else []
            files = fields.upload_field("like", [one for one in start if one not in bundled], memory=None)
            like = [*like, *files.show("Files to compare with", many=True)]
        else:
            like = lines_of(
                typed_in(st.text_area, fields, "To compare with, one on each line", "\n".join(start)), modality
            )
    draft.choose(like=like or None)
