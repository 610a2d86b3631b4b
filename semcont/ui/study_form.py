"""The Study page's sidebar. A request holds only uploads and bundled names, never a path that a visitor typed."""

from dataclasses import replace

import streamlit as st

from semcont.core.tables import TruthSettings
from semcont.engine.catalogue import catalogue
from semcont.engine.requests import request_of
from semcont.modalities.image.reader import FACES
from semcont.modalities.image.ready.reading import SeriesSettings
from semcont.modalities.image.reference import bundled_images
from semcont.questions.study.bootstrap import FEWEST_REFERENCES
from semcont.questions.study.plan import StudyRequest, plan
from semcont.questions.study.running import first_readable
from semcont.ui import explainer_form, form, model_form, variation_form
from semcont.ui.choose_form import MANY_FORMS
from semcont.ui.examples import BUDGETS, MANY
from semcont.ui.fields import Fields
from semcont.ui.form import Draft
from semcont.ui.picture_form import variation_title

DRAWN, BUNDLED, OWN_IMAGES, OWN_SERIES = "The drawn faces", "Bundled images", "Upload images", "Upload series"
_ALL_FACES = 48
FIRST = request_of(
    StudyRequest, model="glasses", images=FACES, most=12, variations=["glasses"], steps=10, settings=BUDGETS["Quick"]
)
FIRSTS = {
    "image": FIRST,
    "text": request_of(StudyRequest, **MANY["text"], variations=["typos"], settings=BUDGETS["Quick"]),
    "audio": request_of(StudyRequest, **MANY["audio"], variations=["noise"], settings=BUDGETS["Quick"]),
}


def show(fields: Fields) -> Draft:
    draft = form.begin(fields, FIRSTS)
    model_form.show(draft)
    if many := MANY_FORMS.get(draft.request.modality):
        many(draft)
        _other_variations(draft)
    else:
        _inputs(draft.fields, draft)
    form.load(draft, lambda request: first_readable(plan(request)))
    explainer_form.show(draft)
    return draft


def _inputs(fields: Fields, draft: Draft) -> None:
    initial = fields.initial
    images = initial.input
    listed = images if isinstance(images, list) else []
    bundled = [name for name in listed if name in bundled_images()]
    start = BUNDLED if bundled else OWN_IMAGES
    if initial.series is not None:
        start = OWN_SERIES
    elif images == FACES:
        start = DRAWN
    kind = fields.choice("References", "references", [DRAWN, BUNDLED, OWN_IMAGES, OWN_SERIES], start)
    if kind == OWN_SERIES:
        hint = "A file per series: a zip of its frames, a video, a NIfTI volume, a GIF, a TIFF stack or an .npz."
        draft.choose(series=sorted(fields.upload("Series", "many series", initial.series, many=True, help=hint)))
        draft.adjust(
            fields.group(SeriesSettings, scope=fields.tie("series", tuple(draft.request.series), lambda last: not last))
        )
    elif kind == DRAWN:
        most = fields.widget("most", initial.most or _ALL_FACES, _ALL_FACES)
        draft.choose(input=FACES, most=st.slider("Faces", FEWEST_REFERENCES, _ALL_FACES, **most))
    elif kind == BUNDLED:
        chosen = fields.widget("bundled", bundled or bundled_images(), [])
        draft.choose(input=st.multiselect("Images", bundled_images(), **chosen))
    else:
        draft.choose(input=sorted(fields.upload("Image files", "images", listed, many=True)))
    if not (draft.request.input or draft.request.series):
        draft.missing = f"Give the {'series' if kind == OWN_SERIES else 'images'} in the sidebar."
    if kind != OWN_SERIES:
        _variations(fields, draft, kind)
    with st.expander("True classes"):
        hint = "A CSV with each file's name and the true class of its last frame. It splits the results by case."
        if paths := fields.upload("Truth file", "truth", initial.truth, scope=kind, help=hint):
            draft.choose(truth=paths[0])
            draft.adjust(fields.group(TruthSettings, scope=paths[0]))
    st.caption("The times below are for one series.")


def _other_variations(draft: Draft) -> None:
    fields, known = draft.fields, catalogue(draft.request.modality)
    chosen = fields.widget("variations", fields.initial.variations or [], [])
    draft.choose(variations=st.multiselect("Variations", list(known.variations), format_func=str.capitalize, **chosen))
    if not draft.request.variations:
        draft.missing = draft.missing or "Choose a variation in the sidebar."
    form.steps(draft, known.modality.steps)
    for name in draft.request.variations:
        with st.expander(f"More about the {name}"):
            draft.adjust(fields.group(known.variations[name]))
            for required in (True, False):
                variation_form.files(draft, name, required)


def _variations(fields: Fields, draft: Draft, kind: str) -> None:
    initial = fields.initial
    chosen = fields.widget(
        "variations", initial.variations or ["rotation"], ["glasses" if kind == DRAWN else "rotation"], kind
    )
    offered = form.variations_for(draft, lambda: first_readable(plan(replace(draft.request, variations=["rotation"]))))
    draft.choose(variations=st.multiselect("Variations", offered, format_func=variation_title, **chosen))
    if not draft.request.variations:
        draft.missing = draft.missing or "Choose a variation in the sidebar."
    form.steps(draft, 10)
    for name in draft.request.variations:
        if (kind, name) != (DRAWN, "glasses"):  # each drawn face has its own
            with st.expander(f"More about the {name}"):
                if name == "blend":
                    form.file_setting(draft, "Second image file", "blend.image")
                draft.adjust(fields.group(catalogue("image").variations[name]))
