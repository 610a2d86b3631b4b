"""Widgets that start from a request, and widgets made from `Settings` classes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from semcont.core.errors import InputError
from semcont.core.settings import IsFile, Settings
from semcont.storage import visitors
from semcont.ui import shell
from semcont.ui.text import field_label, plain

_LARGEST = 2**53 - 1  # that a browser holds exactly


class Fields:
    """The state of one filling-in of the form. A new one starts every widget afresh from `initial`."""

    def __init__(self, initial: Any) -> None:
        self.initial = initial  # a run's request, or a study's
        self.number = st.session_state.fillings = st.session_state.get("fillings", 0) + 1
        self._first_scopes: dict[str, Any] = {}
        self._files: dict[str, list[str]] = {}
        self.upload_error: str | None = None

    def key(self, name: str, scope: Any = None) -> str:
        return f"{self.number}-{name}-{scope}"

    def widget(self, name: str, start: Any, default: Any, scope: Any = None) -> dict[str, Any]:
        """A widget's key, with its value seeded. In another `scope`, such as another model, it starts at `default`."""
        key = self.key(name, scope)
        first = self._first_scopes.setdefault(name, scope) == scope
        if key not in st.session_state:
            st.session_state[key] = start if first else default
        return {"key": key, "persist_state": "session"}

    def upload(
        self, label: str, slot: str, start: Any = None, *, many: bool = False, help: str | None = None
    ) -> list[str]:
        """The paths of the uploaded files. They outlive the uploader, which a reload empties."""
        paths = [start] if isinstance(start, str) else start or []
        self._files.setdefault(slot, [path for path in paths if Path(path).is_absolute()])
        key = self.key(f"upload-{slot}")

        def keep() -> None:
            files = st.session_state[key] if many else list(filter(None, [st.session_state[key]]))
            named = {file.name: file.getvalue() for file in files}
            self._files[slot], self.upload_error = [], None
            if len(named) < len(files):
                self.upload_error = "Two of the uploaded files have the same name. Remove or rename one."
            elif named:
                try:
                    self._files[slot] = visitors.keep_upload(shell.visitor(), named)
                except InputError as error:
                    self.upload_error = str(error)

        def remove() -> None:
            self._files[slot] = []

        if (
            not st.file_uploader(label, accept_multiple_files=many, key=key, on_change=keep, help=help)
            and self._files[slot]
        ):
            more = f" and {len(self._files[slot]) - 1} more" if len(self._files[slot]) > 1 else ""
            st.caption(plain(f"Using {Path(self._files[slot][0]).name}{more}"))
            st.button("Remove", key=self.key(f"remove-{slot}"), on_click=remove, type="tertiary")
        return self._files[slot]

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
    ) -> dict[str, Any]:
        """A widget per field, and the values that differ from the defaults."""
        changed = {}
        for field, info in group.model_fields.items():
            if field in without or (only is not None and field not in only) or IsFile in info.metadata:
                continue
            name = f"{group.prefix()}.{field}"
            default = (defaults or {}).get(name, info.default)
            start = self.initial.settings.get(name, default)
            # A widget whose default moves, as with another budget, starts over from the new one.
            state = self.widget(name, start, default, scope if default == info.default else (scope, default))
            value = _widget(name, info, state)
            if value not in (default, ""):
                changed[name] = value
        return changed


def _slider_step(high: float) -> float:
    for above, step in ((50, 1.0), (5, 0.5), (0.5, 0.05)):
        if high > above:
            return step
    return high / 20


def _widget(key: str, info: FieldInfo, state: dict[str, Any]) -> Any:
    label = field_label(key)
    state = state | {"help": info.description}
    kinds = get_args(info.annotation) or (info.annotation,)
    if get_origin(info.annotation) is Literal:
        return st.selectbox(label, kinds, format_func=lambda option: str(option).replace("_", " "), **state)
    if bool in kinds:
        return st.toggle(label, **state)
    if int not in kinds and float not in kinds:
        return st.text_input(label, value=None, placeholder="automatic", **state)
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
    if key.endswith(".end") and info.default is not None and high - low <= 1000:
        step = 1 if kind is int else _slider_step(high)
        lowest = low + step if "gt" in bounds else low
        return st.slider(label, lowest, high, step=step, format="%g", **state)
    more: dict[str, Any] = {"value": None, "placeholder": "automatic"} if info.default is None else {}
    return st.number_input(label, low, high, format="%d" if kind is int else "%g", **more, **state)
