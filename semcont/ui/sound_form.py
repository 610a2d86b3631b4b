"""The fields for sound: a recording and its variation, a series of recordings, or many to test on."""

from pathlib import Path

import streamlit as st
from natsort import natsorted

from semcont.core.sources import ListSettings
from semcont.modalities.audio.files import AudioSettings, bundled_sounds
from semcont.models.bundled import bundled_models
from semcont.ui import variation_form
from semcont.ui.form import Draft

OWN, RECORD, SERIES = "Upload a sound", "Record a sound", "Upload a series"
_FORMATS = "WAV, FLAC, MP3, OGG or M4A."


def show(draft: Draft) -> None:
    fields, initial = draft.fields, draft.fields.initial
    start = SERIES if initial.series is not None else initial.input if initial.input in bundled_sounds() else OWN
    how = fields.choice("Sound", "sound", [*bundled_sounds(), OWN, RECORD, SERIES], start)
    if how == SERIES:
        _series(draft)
        return
    paths = [how]
    if how == OWN:
        paths = fields.upload("Sound file", "sound", initial.input, help=_FORMATS)
    elif how == RECORD:
        paths = _recorded(draft)
    draft.choose(input=next(iter(paths), None))
    draft.missing = draft.missing or (None if paths else "Upload or record a sound in the sidebar.")
    scope = fields.tie("input", draft.request.input, lambda last: last is None)
    if how in (OWN, RECORD):
        _part(draft, scope)
    variation_form.show(draft)


def _recorded(draft: Draft) -> list[str]:
    tray, key = draft.fields.tray("recording"), draft.fields.key("microphone")

    def keep() -> None:
        tray.hold({"recording.wav": sound.getvalue()} if (sound := st.session_state[key]) else {})

    st.audio_input("Microphone", key=key, on_change=keep)
    return tray.paths


def _part(draft: Draft, scope: str) -> None:
    """The bundled model hears one second, and few can record just that."""
    usual = {"audio.seconds": 1.0} if draft.request.model in bundled_models("audio") else {}
    with st.expander("A part of the sound"):
        draft.adjust(usual | draft.fields.group(AudioSettings, defaults=usual, scope=scope))


def _series(draft: Draft) -> None:
    fields = draft.fields
    tray = fields.tray("series", fields.initial.series, memory="series")
    tray.by_hand |= fields.is_new and bool(tray.paths)
    paths = tray.show("Sound files", many=True, help=_FORMATS, in_order=natsorted)
    draft.choose(series=paths if tray.by_hand else natsorted(paths))
    scope = fields.tie("series", tuple(sorted(Path(path).name for path in paths)), lambda last: bool(paths))
    draft.adjust(fields.group(ListSettings, scope=scope))
    _part(draft, scope)
    if not paths:
        draft.missing = "Upload the recordings in the sidebar."


def many(draft: Draft) -> None:
    fields, given = draft.fields, draft.fields.initial.input or []
    bundled, own = "The bundled words", "Upload sounds"
    if (
        fields.choice("Sounds", "sounds", [bundled, own], bundled if set(given) & set(bundled_sounds()) else own)
        == bundled
    ):
        draft.choose(input=bundled_sounds())
        return
    draft.choose(input=sorted(fields.upload("Sound files", "sounds", given, many=True, help=_FORMATS)))
    _part(draft, "many")
    if not draft.request.input:
        draft.missing = "Upload some sounds. A dozen is good."
