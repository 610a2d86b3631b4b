"""Widgets that start from a request, and widgets made from `Settings` classes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, get_args

import streamlit as st
from pydantic.fields import FieldInfo

from semcont.core.settings import IsFile, Settings, choices_of
from semcont.ui.text import label_of
from semcont.ui.uploading import UploadField

_LARGEST = 2**53 - 1  # that a browser holds exactly


class Fields:
    """A form's state between reruns. A new one starts every widget afresh from `initial`.

    A widget's *scope* is part of its key, so that it keeps a separate value for each model, or for each input.
    """

    def __init__(self, initial: Any) -> None:
        self.initial = initial  # a run's request, or a study's
        self.number = st.session_state.fillings = st.session_state.get("fillings", 0) + 1
        self._first_scopes: dict[str, Any] = {}
        self._upload_fields: dict[str, UploadField] = {}
        self._scopes: dict[str, dict[Any, str]] = {}  # by kind of owner, then by owner, the latest last
        self._made = 0  # scopes
        self._others: dict[str, Fields] = {}  # by modality
        self.is_unchanged = False  # it stands beside the result that it made, and so waits for no download
        self.loaded_models: set[Any] = set()
        self.recalled: set[Any] = set()  # the models whose remembered settings have been put in
        self.is_new = True  # it has not been drawn whole yet

    def of_modality(self, first: Any) -> "Fields":
        """Each modality has fields of its own, which start from `first` unless the form began with that modality."""
        if first.modality == self.initial.modality:
            return self
        if first.modality not in self._others:
            self._others[first.modality] = Fields(first)
            self._others[first.modality].is_new = False
        return self._others[first.modality]

    def tie(self, kind: str, owner: Any, follows: Callable[[Any], bool] = lambda last: False) -> str:
        """The scope for this model or input. A new one that `follows` the last takes over its scope and values."""
        scopes = self._scopes.setdefault(kind, {})
        last = next(reversed(scopes), None)
        if owner not in scopes and scopes and follows(last):
            scopes[owner] = scopes.pop(last)
        self._made += 1
        scopes[owner] = scopes.pop(owner, f"{kind}{self._made}")
        return scopes[owner]

    def scope(self, kind: str) -> str:
        """That of the current model, or input."""
        return next(reversed(self._scopes[kind].values()))

    def key(self, name: str, scope: Any = None) -> str:
        return f"{self.number}-{name}-{scope}"

    def widget(self, name: str, start: Any, default: Any, scope: Any = None) -> dict[str, Any]:
        """A widget's key, with its value seeded. In another `scope`, such as another model, it starts at `default`."""
        key = self.key(name, scope)
        first = self._first_scopes.setdefault(name, scope) == scope
        if key not in st.session_state:
            st.session_state[key] = start if first else default
        return {"key": key, "persist_state": "session"}

    def upload_field(self, slot: str, start: Any = None, scope: Any = None, memory: str | None = None) -> UploadField:
        """The files of one field. With a `memory`, a field that she opens later has the files that she last gave it."""
        key, memory = self.key(f"upload-{slot}", scope), memory and f"{self.initial.modality} {memory}"
        if key not in self._upload_fields:
            is_first = self._first_scopes.setdefault(f"upload-{slot}", scope) == scope
            self._upload_fields[key] = UploadField(key, start if is_first else None, None if self.is_new else memory)
        self._upload_fields[key].memory = memory
        return self._upload_fields[key]

    def choice(
        self, label: str, name: str, options: Sequence[Any], start: Any, show: Callable[[Any], str] = str, **more: Any
    ) -> Any:
        scope = more.pop("scope", None)
        start = start if start in options else options[0]
        return st.selectbox(label, options, format_func=show, **self.widget(name, start, options[0], scope), **more)

    def group(
        self,
        group: type[Settings],
        *,
        only: Collection[str] | None = None,
        without: Collection[str] = (),
        defaults: Mapping[str, Any] | None = None,
        scope: Any = None,
        afresh: bool = False,
    ) -> dict[str, Any]:
        """A widget per field, and the values that differ from the defaults. `afresh` starts from those."""
        changed = {}
        for field, info in group.model_fields.items():
            if field in without or (only is not None and field not in only) or IsFile in info.metadata:
                continue
            name = f"{group.prefix()}.{field}"
            default = (defaults or {}).get(name, info.default)
            start = default if afresh else self.initial.settings.get(name, default)
            # A widget whose default moves, as with another budget, starts over from the new one.
            state = self.widget(name, start, default, scope if default == info.default else (scope, default))
            value = _widget(name, info, state)
            if value != default and (value != "" or default is not None):
                changed[name] = value
        return changed


def _slider_step(high: float) -> float:
    for above, step in ((50, 1.0), (5, 0.5), (0.5, 0.05)):
        if high > above:
            return step
    return high / 20


def _widget(key: str, info: FieldInfo, state: dict[str, Any]) -> Any:
    label = label_of(key.partition(".")[2], info)
    state = state | {"help": info.description}
    kinds = get_args(info.annotation) or (info.annotation,)
    if choices := choices_of(info):
        return st.selectbox(label, choices, format_func=lambda option: str(option).replace("_", " "), **state)
    if bool in kinds:
        return st.toggle(label, **state)
    if int not in kinds and float not in kinds:
        return st.text_input(label, value=None, placeholder="automatic" if info.default is None else None, **state)
    kind = int if int in kinds else float
    bounds = {
        bound: getattr(rule, bound)
        for rule in info.metadata
        for bound in ("ge", "gt", "le", "lt")
        if hasattr(rule, bound)
    }
    low = kind(bounds.get("ge", bounds.get("gt", -_LARGEST)))
    high = kind(min(_LARGEST, bounds.get("le", bounds.get("lt", _LARGEST))))
    if (value := st.session_state[state["key"]]) is not None and not isinstance(value, kind):
        st.session_state[state["key"]] = kind(value)
    if key.endswith(".end") and info.default is not None and high - low <= 1000 and not info.title:
        step = 1 if kind is int else _slider_step(high)
        lowest = low + step if "gt" in bounds else low
        return st.slider(label, lowest, high, step=step, format="%g", **state)
    more: dict[str, Any] = {"value": None, "placeholder": "automatic"} if info.default is None else {}
    return st.number_input(label, low, high, format="%d" if kind is int else "%g", **more, **state)
