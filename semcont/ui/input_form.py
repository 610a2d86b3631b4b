"""The part of a form that asks for the inputs, drawn from a modality's `Menu`."""

import filecmp
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st
from natsort import natsorted

from semcont.core.errors import InputError
from semcont.core.form import Bundled, Menu, Panel, Pick, PickSome, Recorded, Switch, Typed, Upload, Way
from semcont.core.modality import Modality
from semcont.core.request import RequestForMany
from semcont.questions.study.bootstrap import FEWEST_REFERENCES
from semcont.store.inputs import is_upload
from semcont.ui.form import Draft, file_setting
from semcont.ui.text import field_label
from semcont.ui.typed import typed_in


def show(draft: Draft, menu: Menu, folders: bool = False) -> Way:
    """With `folders`, files can be uploaded in theirs."""
    fields, initial = draft.fields, draft.fields.initial
    ways, first = {way.title: way for way in menu.ways}, menu.way_of(initial)
    way = ways[fields.choice(menu.label, "way", list(ways), first.title)]
    start = None if way is not first else initial.series if way.is_series else initial.input
    if isinstance(way, Upload):
        given = _uploaded(draft, way, start, folders)
    else:
        given = _FIELDS[type(way)](draft, way, start)
        _tie(draft, way, given)
        _panels(draft, way)
    draft.choose(**{"series" if way.is_series else "input": given})
    if not given or (way.is_series and isinstance(way, Typed) and len(given) < 2):
        draft.lacks(way.missing)
    return way


def _bundled(draft: Draft, way: Bundled, start: Any) -> Any:
    fields = draft.fields
    if way.help:
        st.caption(way.help)
    if way.count:
        most = fields.widget("most", fields.initial.most or way.count, way.count)
        draft.choose(most=st.slider(way.label, FEWEST_REFERENCES, way.count, **most))
    elif way.label:
        some = [name for name in start or way.value if name in way.value]
        return st.multiselect(way.label, way.value, **fields.widget(way.title, some, []))
    return way.value


def _typed(draft: Draft, way: Typed, start: Any) -> Any:
    if not way.many:
        text = typed_in(st.text_area, draft.fields, way.label, start or "", max_chars=way.longest, help=way.help)
        return text if text.strip() else ""
    more: dict[str, Any] = {"height": 180, "max_chars": way.longest, "help": way.help}
    return lines_of(typed_in(st.text_area, draft.fields, way.label, "\n".join(start or ()), **more), draft.modality)


def lines_of(typed: str, modality: Modality) -> list[str]:
    """As a request holds them, so that no line is taken for a path on the server."""
    return [modality.resolve(line.strip()) for line in typed.splitlines() if line.strip()]


def _recorded(draft: Draft, way: Recorded, start: Any) -> str | None:
    files, key = draft.fields.upload_field("recording"), draft.fields.key("microphone")

    def keep() -> None:
        files.hold({"recording.wav": sound.getvalue()} if (sound := st.session_state[key]) else {})

    st.audio_input(way.label, key=key, on_change=keep)
    return next(iter(files.paths), None)


_FIELDS: dict[type[Way], Callable[..., Any]] = {Bundled: _bundled, Typed: _typed, Recorded: _recorded}


def _uploaded(draft: Draft, way: Upload, start: Any, folders: bool) -> Any:
    fields = draft.fields
    are_frames = way.is_series and way.many and not isinstance(draft.request, RequestForMany)
    # Pages that ask for the same thing remember the same files.
    slot = "frames" if are_frames else way.label if way.is_series or not way.many else "inputs"
    if way.companions and isinstance(start, str) and is_upload(start):
        start = [start, *(str(one) for one in Path(start).parent.glob("*") if one.suffix.lower() in way.companions)]
    files, place = fields.upload_field(slot, start, memory=slot), st.container()
    if are_frames and fields.is_new:
        files.is_reordered = len(files.paths) > 1 and fields.initial.settings.get(way.order_key, "auto") == "auto"
    _tie(draft, way, files.paths)
    # Before the files, which are listed in the order that these settings name.
    _panels(draft, way, without=way.order_key if files.is_reordered else "")
    # Uploads arrive in no order of the visitor's, so their names decide until she moves one.
    order = "auto" if files.is_reordered else draft.request.settings.get(way.order_key, "name")
    if way.order_key:
        draft.adjust({way.order_key: order})

    def is_main(name: str) -> bool:
        return not name.lower().endswith(way.companions)

    def kept(paths: list[str], names: list[str]) -> list[str]:
        if not way.many and any(map(is_main, paths)) and any(map(is_main, names)):
            return []
        return [] if any(name.lower().endswith(way.alone) for name in (*paths, *names)) else paths

    with place:
        in_order = (lambda paths: _in_order(paths, order, way.in_order)) if are_frames else None
        paths = files.show(
            way.label,
            many=way.many or bool(way.companions),
            help=way.help,
            kept=kept,
            in_order=in_order,
            folders=folders and way.many,
            unpacks=way.many and not way.is_series,
        )
        if way.asks and paths:
            with suppress(InputError):  # it is reported once the whole form is drawn
                _ask_about(draft, way.asks, paths[0])
    for key, label in way.files.items():
        file_setting(draft, label, key, fields.scope("input"))
    if way.many or way.is_series:
        return paths if files.is_reordered else natsorted(paths)
    return next(filter(is_main, paths), None)


@st.cache_resource(max_entries=16, show_spinner=False)
def _in_order(paths: list[str], order: str, _sort: Callable[[list[str], str], list[str]]) -> list[str]:
    return _sort(paths, order)


def _tie(draft: Draft, way: Way, given: Any) -> None:
    """Starts a new scope for the settings that belong to the input, unless it is the last one with a small change."""
    parts = frozenset([given] if isinstance(given, str) else given or ())
    if isinstance(way, Typed) and not way.many:
        parts = frozenset(given.split())

    def goes_on(last: tuple[str, frozenset[str]]) -> bool:
        title, before = last
        if title != way.title or not before:
            return title == way.title
        if isinstance(way, Upload):
            by_name = {Path(path).name: Path(path) for path in before}
            pairs = ((by_name.get(Path(path).name), path) for path in parts)
            return any(old and old.exists() and filecmp.cmp(old, new) for old, new in pairs)
        return bool(parts & before) if way.many else 2 * len(parts & before) > len(parts)

    draft.fields.tie("input", (way.title, parts), goes_on)


def _panels(draft: Draft, way: Way, without: str = "") -> None:
    for panel in way.panels:
        draft.adjust(usual := panel.usual(draft.request))
        with st.expander(panel.title) if panel.title else st.container():
            scope = draft.fields.scope("input") if panel.is_tied else None
            draft.ask(panel.group, only=panel.fields, without=[without.partition(".")[2]], defaults=usual, scope=scope)


def _ask_about(draft: Draft, asks: Callable[..., Any], path: str) -> None:
    """What the file leaves open. The choices come first, and the rest is folded away."""
    fields, picks, more = draft.fields, st.container(), st.expander("More about the file")
    answers: dict[str, Any] = {}
    scope: tuple[str, ...] = (path,)
    for question in asks(Path(path), answers):
        start = fields.initial.settings.get(getattr(question, "key", ""))
        match question:
            case Pick(key, titles, usual, missing):
                state = fields.widget(key, start if start in titles else usual, usual, scope)
                state |= {"format_func": titles.get, "placeholder": "Choose one"}
                if chosen := picks.selectbox(field_label(key) or key, list(titles), None, **state):
                    answers[key], scope = chosen, (*scope, chosen)
                else:
                    draft.lacks(missing)
            case PickSome(key, titles, hint):
                state = fields.widget(key, [one for one in str(start).split(",") if one in titles], [], scope)
                label = field_label(key) or key
                if some := picks.multiselect(label, list(titles), format_func=titles.__getitem__, help=hint, **state):
                    answers[key] = ",".join(some)
            case Switch(label, key, value) if more.toggle(label, **fields.widget(label, start == value, False, scope)):
                answers[key] = value
            case Panel(group, only):
                with more:
                    answers |= fields.group(group, only=only, scope=scope)
        draft.adjust(answers)
