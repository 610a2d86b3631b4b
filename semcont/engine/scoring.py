"""Scoring explanations. It calls no model, so another normalisation or window costs nothing."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from math import prod
from typing import NamedTuple

import numpy as np

from semcont.core.errors import InputError
from semcont.core.trace import Saved, Trace
from semcont.engine.bisecting import points_of
from semcont.engine.profiles import profile
from semcont.engine.progress import Progress
from semcont.engine.settings import Scoring
from semcont.verdict.advice import Profile
from semcont.verdict.continuity import Continuity, continuity
from semcont.verdict.explanations import Explanations
from semcont.verdict.findings import Findings
from semcont.verdict.recommendation import Recommendation, conclude
from semcont.verdict.threads import each
from semcont.verdict.verdict import Course, Verdict, evidence_in, judge

# The explainers' maps, and the controls'.
Subjects = tuple[dict[str, Explanations], dict[str, Explanations]]


def scoring_for(trace: Trace, normalisation: str | None = None, window: float | None = None) -> Scoring:
    changes = {"scoring.normalisation": normalisation, "scoring.window": window}
    return Scoring.parse({**trace.request.settings, **{k: v for k, v in changes.items() if v is not None}})


def control_maps(trace: Trace) -> dict[str, np.ndarray]:
    shape = trace.modality.map_shape(trace.frames[0])
    controls = trace.modality.controls
    maps = {name: np.empty((len(trace.frames), *shape)) for name in controls}

    def fill(number: int) -> None:
        for name, make in controls.items():
            maps[name][number] = make(trace.frames[number], number)

    list(each(fill, len(trace.frames), prod(shape)))
    return maps


def _explanations(trace: Trace, name: str, maps: np.ndarray) -> Explanations:
    findings = trace.findings.get(name, Findings())
    return Explanations(
        maps=maps,
        points=points_of(trace, maps, findings),
        repeats=trace.repeats.get(name),
        findings=findings,
        is_given=name in trace.maps and name not in trace.asked_for,
    )


def subjects(trace: Trace) -> Subjects:
    explainers = {name: _explanations(trace, name, maps) for name, maps in trace.maps.items()}
    return explainers, {name: _explanations(trace, name, maps) for name, maps in control_maps(trace).items()}


def measuring(trace: Trace) -> Iterator[Progress[Subjects]]:
    """The slow part of scoring, in steps, for a face that shows its progress."""
    yield Progress(0, "Scoring", ({}, {}))
    kept = subjects(trace)
    stacks = [*kept[0].values(), *kept[1].values()]
    for done, _ in enumerate(chain.from_iterable(one.measuring() for one in stacks)):
        yield Progress(done / (len(stacks) * len(trace.frames)), "Scoring", kept)
    yield Progress(1, "Scored", kept)


def _profiles(trace: Trace) -> dict[str, Profile]:
    return {name: profile(name, trace.request) for name in (*trace.maps, *trace.unfinished)}


def rescore(trace: Trace, kept: Subjects, scoring: Scoring) -> Continuity:
    """`score`, for a caller that keeps the trace's subjects, and with them their distances."""
    scored = partial(
        continuity,
        thetas=trace.thetas,
        log_odds=trace.log_odds[:, trace.target],
        predicted=trace.predicted,
        terms=trace.terms,
        window=scoring.window,
        normalisation=scoring.normalisation,
        changes_class=trace.changes_class,
        distinct=trace.distinct,
        unseen=trace.unseen,
        scene=trace.scene,
    )
    scores = replace(scored(kept[0], profiles=_profiles(trace)), controls=scored(kept[1]))
    return _as_saved(scores, trace.saved, scoring == scoring_for(trace)) if trace.saved else scores


def _as_saved(scores: Continuity, saved: Saved, is_scored_alike: bool) -> Continuity:
    """Under another window or normalisation only today's rule can give a label. It then stands beside the saved one."""

    def verdict(name: str, today: Verdict) -> Verdict:
        then = saved.verdicts.get(name, today)
        if is_scored_alike:
            return then
        return today if then.label == today.label else replace(today, saved_label=then.label)

    return replace(
        scores,
        verdicts={name: verdict(name, today) for name, today in scores.verdicts.items()},
        answer=saved.answer if is_scored_alike and saved.answer else scores.answer,
        controls=scores.controls and _as_saved(scores.controls, saved._replace(answer=None), is_scored_alike),
    )


class Scored(NamedTuple):
    scores: Continuity
    controls: dict[str, np.ndarray]  # their maps


def scored(trace: Trace, kept: Subjects) -> Scored:
    """All that saving a run needs besides its trace."""
    return Scored(rescore(trace, kept, scoring_for(trace)), {name: one.maps for name, one in kept[1].items()})


def score(trace: Trace, *, normalisation: str | None = None, window: float | None = None) -> Continuity:
    """Distances, correlations and verdicts. What is not given is as in the run's `scoring.*` settings."""
    if not isinstance(trace, Trace):
        words = f"score takes a trace, from run or load, not a {type(trace).__name__}. For maps, use score_arrays."
        raise InputError(words, "no_trace")
    return rescore(trace, subjects(trace), scoring_for(trace, normalisation, window))


def course_of(trace: Trace) -> Course:
    scoring = scoring_for(trace)
    return Course(
        scoring.window,
        scoring.normalisation,
        trace.changes_class,
        trace.terms,
        trace.distinct,
        trace.unseen,
        trace.scene,
    )


def verdicts_of(trace: Trace) -> dict[str, Verdict]:
    """The verdicts alone. They lack `tau`, which makes this far quicker than `score`."""
    course = course_of(trace)
    return {
        name: judge(_explanations(trace, name, maps), None, course, profile(name, trace.request))
        for name, maps in trace.maps.items()
    }


def answer_of(trace: Trace) -> Recommendation:
    if trace.saved and trace.saved.answer:
        return trace.saved.answer
    evidence = {name: evidence_in(findings) for name, findings in trace.findings.items()}
    return conclude(verdicts_of(trace), evidence, _profiles(trace), course_of(trace))
