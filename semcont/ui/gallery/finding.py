"""Sorting and filtering a gallery. The choices live in the address, so a link shows what she found."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from semcont.questions.explain.record import Explanation, Gallery
from semcont.report.gallery.figure import by_label
from semcont.ui import address

_KINDS: dict[str, Callable[[Explanation], bool]] = {
    "all": lambda one: True,
    "holds": lambda one: one.trusted is True,
    "failed": lambda one: one.trusted is False,
    "unchecked": lambda one: one.trusted is None,
    "mistakes": lambda one: one.is_mistake,
}
_RANK = {False: 0, None: 1, True: 2}
_ORDERS: dict[str, Callable[[Explanation], Any]] = {
    "name": lambda one: 0,
    "label": lambda one: one.label.casefold(),
    "highest": lambda one: -one.score,
    "lowest": lambda one: one.score,
    "worst": lambda one: (_RANK[one.trusted], one.fidelity or 0),
    "best": lambda one: (-_RANK[one.trusted], -(one.fidelity or 0)),
}
_KEYS = ("label", "show", "order", "from", "to")


class Found(NamedTuple):
    explanations: list[Explanation]
    label: str | None  # that she picked
    is_all: bool  # in their own order


def _bound(key: str, usual: float) -> float:
    try:
        return value if math.isfinite(value := float(st.query_params.get(key, usual))) else usual
    except ValueError:
        return usual


def _gain(gallery: Gallery) -> int:
    return 100 if gallery.terms.are_log_odds else 1


def found(gallery: Gallery) -> Found:
    """By the address alone."""
    given, gain = st.query_params, _gain(gallery)
    label = next((one.label for one in gallery if f"={one.label}" == given.get("label")), None)
    is_shown, order = _KINDS.get(given.get("show", ""), _KINDS["all"]), _ORDERS.get(given.get("order", ""))
    least, most = _bound("from", -math.inf), _bound("to", math.inf)
    some = [
        one for one in gallery if label in (None, one.label) and is_shown(one) and least <= gain * one.score <= most
    ]
    some = sorted(some, key=order) if order else some
    return Found(some, label, len(some) == len(gallery) and order in (None, _ORDERS["name"]))


def fingerprint() -> str:
    """It changes with any choice."""
    return repr([st.query_params.get(key) for key in _KEYS])


def show(gallery: Gallery) -> None:
    subject, output = gallery.terms.subject.capitalize(), gallery.terms.output.capitalize()
    labels = {"all": "All"} | {f"={label}": f"{label} ({len(group):,})" for label, group in by_label(gallery).items()}
    kinds = {"all": "All"}
    orders = {"name": "Name", "label": subject}
    orders |= {"highest": f"{output}, highest first", "lowest": f"{output}, lowest first"}
    if gallery.about.is_checked:
        kinds |= {"holds": "Maps that hold", "failed": "Maps that failed", "unchecked": "Cannot be checked"}
        orders |= {"worst": "Check, worst first", "best": "Check, best first"}
    if any(one.truth for one in gallery):
        kinds["mistakes"] = "The model's mistakes"
    kinds = {kind: f"{title} ({sum(map(_KINDS[kind], gallery)):,})" for kind, title in kinds.items()}
    with st.container(horizontal=True, key="filters"):
        address.choice(st.selectbox, subject, "label", labels, "all")
        address.choice(st.selectbox, "Show", "show", kinds, "all")
        _range(gallery, output)
        address.choice(st.selectbox, "Sort by", "order", orders, "name")


def _range(gallery: Gallery, title: str) -> None:
    scores, is_share = [one.score for one in gallery], gallery.terms.are_log_odds
    low, high = (0.0, 100.0) if is_share else (min(scores), max(scores))
    if low == high:
        return

    def note() -> None:
        for key, value, end in zip(("from", "to"), st.session_state["address-range"], (low, high), strict=True):
            if abs(value - end) < (high - low) / 200:
                st.query_params.pop(key, None)
            else:
                st.query_params[key] = f"{value:g}"

    ends = sorted(min(high, max(low, _bound(key, end))) for key, end in (("from", low), ("to", high)))
    st.session_state["address-range"] = tuple(ends)
    how: dict[str, Any] = {"step": (high - low) / 100, "format": "%.0f%%" if is_share else "%.3g"}
    st.slider(title, low, high, key="address-range", on_change=note, **how)
