"""Two runs side by side."""

import numpy as np
import streamlit as st

from semcont.core.trace import Trace
from semcont.report import style, summary, verdicts
from semcont.report.strips import strips
from semcont.report.templating import part
from semcont.store import visitors
from semcont.ui import choices, results, shell, state, view
from semcont.ui.text import heading, in_fields, plain, said
from semcont.verdict.continuity import Continuity

_SIDES = ("first", "second")
_UNALIKE = {"input": "the model got other content"}  # as it also does of one picture at two sizes


def differences(first: Trace, second: Trace) -> list[str]:
    """Files count by their content: two of one name may differ, and two names may be of one file."""
    ours, theirs = choices.of(first), choices.of(second)
    is_same = {what: theirs[what] == value for what, value in ours.items() if what in theirs}
    is_same["model"] = first.fingerprints.get("model") == second.fingerprints.get("model")
    is_same["labels"] = first.labels == second.labels
    is_same["input"] = np.array_equal(_input(first), _input(second))
    if all(is_same.values()):
        return _unrecorded(first, second)

    def told(what: str) -> str:
        if ours[what] == theirs[what]:
            return f"{what} ({ours[what]} in both, but {_UNALIKE.get(what, 'with other content')})"
        return f"{what} ({ours[what]} in the first, {theirs[what]} in the second)"

    return [told(what) for what, same in is_same.items() if not same]


def _unrecorded(first: Trace, second: Trace) -> list[str]:
    """What follows from other content in a file that a setting names, such as a blend's second picture."""
    if not np.array_equal(first.frames, second.frames):
        return ["the frames of their series"]
    others = [name for name, maps in first.maps.items() if not np.array_equal(maps, second.maps.get(name, ()))]
    return [f"the maps of {style.listed(others)}"] if others else []


def _input(trace: Trace) -> np.ndarray:
    """As the model got it."""
    return trace.frames if trace.request.series else np.asarray(trace.modality.to_user(trace.frames[0]))


def conclusion(first: Continuity, second: Continuity) -> str:
    shared = [name for name in first.verdicts if name in second.verdicts]
    if not shared:
        return "They have no explainer in common, so their verdicts cannot be compared."
    pairs = {name: (first.verdicts[name], second.verdicts[name]) for name in shared}
    same = [name for name, (a, b) in pairs.items() if (a.label, a.trusted) == (b.label, b.trusted)]
    both = [name for name, pair in pairs.items() if all(one.trusted for one in pair)]
    is_all = first.verdicts.keys() == second.verdicts.keys()
    none = "No explainer is trusted in both." if is_all else "None of those that both have is trusted in both."
    sentences = [f"{style.listed(both)} can be trusted in both." if both else none]
    sentences += [
        f"{style.title(name)} goes from {verdicts.in_brief(a)}, to {verdicts.in_brief(b)}."
        for name, (a, b) in pairs.items()
        if name not in same
    ]
    if same:
        sentences.append(f"The verdict stays the same for {style.listed(same)}.")
    return " ".join(sentences)


def show(*runs: str) -> None:
    first, second = traces = [state.saved_trace(run) for run in runs]
    with st.container(horizontal=True, vertical_alignment="center"):
        found = "; ".join(differences(first, second))
        heading("Two runs compared", f"They differ in {found}." if found else "They were made in the same way.")
        # A window is in one series' units. Unless she gives one for both, each run keeps its own.
        chosen = view.controls(first, has_window=first.axis == second.axis)
        st.button("Compare others", on_click=st.query_params.clear)
    scores = [view.scores(trace, chosen) for trace in traces]
    st.html(part("answer", conclusion(*scores), all(one.answer.use for one in scores)))
    if first.axis != second.axis or not np.array_equal(first.thetas, second.thetas):
        st.warning("The two series take different steps, so compare their verdicts and not their numbers.")
    columns = st.container(key="panels").columns(2)
    for side, column, run, trace, scored in zip(_SIDES, columns, runs, traces, scores, strict=True):
        with column:
            title = visitors.title(shell.visitor(), run) or summary.headline(trace.request)
            heading(f"{side.capitalize()}: {title}", summary.prediction(trace))
            st.html(verdicts.answer(scored, in_fields) + verdicts.cards(scored, in_fields))
            st.html(strips(trace, scored, chosen))
            results.plot(trace, chosen)
            results.table(scored, chosen)
            st.caption(plain(" ".join(chosen.caveats(trace))))
            for note in [*trace.failures.values(), *trace.warnings]:
                st.caption(said(note))
