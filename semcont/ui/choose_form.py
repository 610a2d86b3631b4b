"""The Choose page's form. A request holds only uploads and bundled names, never a path that a visitor typed."""

import streamlit as st

from semcont.engine.catalogue import catalogue, known_explainers
from semcont.engine.requests import request_of
from semcont.engine.settings import Choosing
from semcont.modalities.image.reader import FACES
from semcont.modalities.image.reference import bundled_images, gallery
from semcont.questions.choose.choosing import first_readable
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.report import style
from semcont.ui import form, model_form, sound_form, text_form
from semcont.ui.examples import MANY
from semcont.ui.fields import Fields
from semcont.ui.form import Draft

OWN, DRAWN, PHOTOS = "Upload pictures", "The drawn faces", "The bundled photos"
FIRST = request_of(ChoiceRequest, model="", modality="image")
FIRSTS = {"image": FIRST, **{kind: request_of(ChoiceRequest, **given) for kind, given in MANY.items()}}
MANY_FORMS = {"text": text_form.many, "audio": sound_form.many}
_SECONDS = {20: "20 s", 60: "1 min", 300: "5 min", 1200: "20 min"}


def show(fields: Fields) -> Draft:
    with st.container(width=360):
        draft = form.begin(fields, FIRSTS)
    fields = draft.fields
    left, right = st.container(key="halves-choose").columns(2, gap="medium")
    with left:
        model_form.show(draft, where="")
    with right:
        MANY_FORMS.get(draft.request.modality, _pictures)(draft)
        with st.expander("Explainers and time"):
            _more(fields, draft)
    form.load(draft, lambda request: first_readable(question(request)))
    return draft


def _pictures(draft: Draft) -> None:
    fields, images = draft.fields, draft.fields.initial.input
    listed = images if isinstance(images, list) else []
    start = PHOTOS if set(listed) & set(bundled_images()) else OWN
    kind = fields.choice("Pictures", "pictures", [OWN, DRAWN, PHOTOS], DRAWN if images == FACES else start)
    if kind != OWN:
        draft.choose(input=FACES if kind == DRAWN else list(gallery()))
        return
    hint = "A dozen is good, of the kind that the model will meet, and of several classes."
    draft.choose(input=sorted(fields.upload("Picture files", "images", listed, many=True, help=hint)))
    if not draft.request.input:
        draft.missing = "Upload a model and some pictures." if draft.missing else "Upload some pictures."


def _more(fields: Fields, draft: Draft) -> None:
    initial = fields.initial
    present = [
        name
        for name, kind in known_explainers().items()
        if not kind.missing() and kind.fits(catalogue(draft.request.modality).modality)
    ]
    chosen = fields.widget("explainers", [name for name in initial.explainers if name in present], [])
    names = st.pills("Explainers", present, selection_mode="multi", format_func=style.title, **chosen)
    draft.choose(explainers=[name for name in present if name in names])
    if not names:
        draft.missing = draft.missing or "Choose at least one explainer."
    seconds = fields.widget("seconds", initial.seconds, 60)
    draft.choose(seconds=st.radio("Time", _SECONDS, format_func=_SECONDS.__getitem__, horizontal=True, **seconds))
    draft.choose(seed=st.number_input("Seed", 0, 2**32, **fields.widget("seed", initial.seed, 0)))
    draft.adjust(fields.group(Choosing))
