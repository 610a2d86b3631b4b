"""The Study page's sidebar. A request holds only uploads and bundled names, never a path that a visitor typed."""

from dataclasses import dataclass

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.series import MAX_FRAMES
from semcont.core.tables import TruthSettings
from semcont.engine.planning import DEFAULT_EXPLAINERS
from semcont.modalities.image.ready.reading import SeriesSettings
from semcont.modalities.image.reference import bundled_images
from semcont.modalities.image.variations import VARIATIONS
from semcont.storage.visitors import Request
from semcont.study.bootstrap import FEWEST_REFERENCES
from semcont.study.plan import FACES, Plan, plan
from semcont.study.running import first_readable
from semcont.ui import form, state
from semcont.ui.examples import BUDGETS
from semcont.ui.fields import Fields

DRAWN, BUNDLED, OWN_IMAGES, OWN_SERIES = "The drawn faces", "Bundled images", "Upload images", "Upload series"
_ALL_FACES = 48
FIRST: Request = {
    "model": "glasses",
    "images": FACES,
    "most": 12,
    "variations": ["glasses"],
    "steps": 10,
    "explainers": list(DEFAULT_EXPLAINERS),
    "seed": 0,
    "settings": BUDGETS["Quick"],
}


@dataclass
class Draft(form.Draft):
    plan: Plan | None = None


def sidebar(fields: Fields) -> Draft:
    draft = Draft({"settings": {}})
    form.choose_model(fields, draft)
    _inputs(fields, draft)
    draft.error = fields.upload_error
    if not (draft.missing or draft.error):
        bar = st.empty()
        try:
            with st.spinner("Loading the model"):
                one = first_readable(plan(**draft.request))
                draft.model = state.model(one, lambda share: bar.progress(share, "Downloading"))
        except InputError as error:
            draft.error = str(error)
        bar.empty()
    st.caption("The times below are for one series.")
    form.choose_explainers(fields, draft)
    if draft.model:
        try:
            draft.plan = plan(**draft.request)
        except InputError as error:
            draft.error = str(error)
    return draft


def _inputs(fields: Fields, draft: Draft) -> None:
    request, initial = draft.request, fields.initial
    images = initial.get("images", [])
    listed = images if isinstance(images, list) else []
    bundled = [name for name in listed if name in bundled_images()]
    start = OWN_SERIES if "series" in initial else DRAWN if images == FACES else BUNDLED if bundled else OWN_IMAGES
    kind = fields.choice("References", "references", [DRAWN, BUNDLED, OWN_IMAGES, OWN_SERIES], start)
    if kind == OWN_SERIES:
        hint = "A file per series: a zip of its frames, a GIF, a multi-page TIFF or an .npz."
        request["series"] = sorted(fields.upload("Series", "series", initial.get("series"), many=True, help=hint))
        request["settings"] |= fields.group(SeriesSettings)
    elif kind == DRAWN:
        most = fields.widget("most", initial.get("most", _ALL_FACES), _ALL_FACES)
        request |= {"images": FACES, "most": st.slider("Faces", FEWEST_REFERENCES, _ALL_FACES, **most)}
    elif kind == BUNDLED:
        chosen = fields.widget("bundled", bundled or bundled_images(), [])
        request["images"] = st.multiselect("Images", bundled_images(), **chosen)
    else:
        request["images"] = sorted(fields.upload("Image files", "images", listed, many=True))
    if not (request.get("images") or request.get("series")):
        draft.missing = f"Give the {'series' if kind == OWN_SERIES else 'images'} in the sidebar."
    if kind != OWN_SERIES:
        _variations(fields, draft, kind)
    with st.expander("True classes"):
        hint = "A CSV with each file's name and the true class of its last frame. It splits the results by case."
        if paths := fields.upload("Truth file", "truth", initial.get("truth"), help=hint):
            request["truth"] = paths[0]
            request["settings"] |= fields.group(TruthSettings, scope=paths[0])


def _variations(fields: Fields, draft: Draft, kind: str) -> None:
    request, initial = draft.request, fields.initial
    chosen = fields.widget("variations", initial.get("variations", ["rotation"]), [])
    request["variations"] = st.multiselect("Variations", list(VARIATIONS), format_func=str.capitalize, **chosen)
    if not request["variations"]:
        draft.missing = draft.missing or "Choose a variation in the sidebar."
    steps = fields.widget("steps", initial.get("steps", 10), 10)
    request["steps"] = st.number_input("Steps", 1, MAX_FRAMES - 1, help="Frames after each reference.", **steps)
    for name in request["variations"]:
        if (kind, name) != (DRAWN, "glasses"):  # each drawn face has its own
            with st.expander(f"More about the {name}"):
                if name == "blend":
                    form.file_setting(fields, request, "Second image file", "blend.image")
                request["settings"] |= fields.group(VARIATIONS[name])
