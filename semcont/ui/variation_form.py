"""The fields for one variation of a text or a sound."""

import streamlit as st

from semcont.core.settings import IsFile
from semcont.engine.catalogue import catalogue
from semcont.ui import form
from semcont.ui.form import Draft

OF_THE_SENTENCE = ("veto", "word", "into")  # these fields start afresh with another sentence


def show(draft: Draft) -> None:
    fields, known = draft.fields, catalogue(draft.request.modality)
    name = fields.choice("Variation", "variation", list(known.variations), fields.initial.variation, str.capitalize)
    draft.choose(variation=name)
    kind = known.variations[name]
    draft.adjust(fields.group(kind, only=["end", "snr"]))
    draft.adjust(fields.group(kind, only=OF_THE_SENTENCE, scope=fields.scope("input")))
    files(draft, name, required=True)
    form.steps(draft, known.modality.steps)
    if rest := [field for field in kind.model_fields if field not in ("end", "snr", "audio", *OF_THE_SENTENCE)]:
        with st.expander(f"More about the {name}"):
            draft.adjust(fields.group(kind, only=rest))
            files(draft, name, required=False)


def files(draft: Draft, name: str, required: bool) -> None:
    """A second sound is required, and a lexicon is not."""
    known = catalogue(draft.request.modality)
    for field, info in known.variations[name].model_fields.items():
        if IsFile not in info.metadata or required != (field == known.modality.name):
            continue
        key, own, label = f"{name}.{field}", "Upload a file", info.title or field.capitalize()
        chosen = own
        if required:
            start = draft.fields.initial.settings.get(key, "go")
            options = [*known.modality.bundled(), own]
            chosen = draft.fields.choice(label, key, options, start if start in options else own)
        if chosen == own:
            form.file_setting(draft, f"{label} file", key)
        else:
            draft.adjust({key: chosen})
