"""The field of a choice: each explainer, with each choice of its settings that competes."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from semcont.core.errors import Declined, InputError, Note
from semcont.core.explainer import Explainer, Perturbing
from semcont.core.features import Cut
from semcont.core.model import Model
from semcont.engine.catalogue import known_explainers
from semcont.explainers import GradCam
from semcont.explainers.sampling import Sampling
from semcont.questions.choose.question import Question
from semcont.questions.choose.record import Marked, Tally, TrialResult
from semcont.verdict import shares
from semcont.verdict.merit import Mark
from semcont.verdict.recommendation import FREE, Contender
from semcont.verdict.terms import Terms
from semcont.verdict.trust import BARS, Evidence

_PER_PART = 3  # samples, at least
_MORE, _MOST_SAMPLES = 3, 1200


class Candidate(Contender):
    """One explainer with one choice of its settings, and how it has done so far."""

    def __init__(self, given: Any, explainer: Explainer, settings: dict[str, Any], passes: float, terms: Terms) -> None:
        """`given` is its name, or the user's function. `explainer` has the `settings` that were chosen for it here."""
        hides = isinstance(explainer, Perturbing)
        super().__init__(explainer.name, explainer.title, passes, Evidence(terms=terms), hides, not settings)
        self.given, self.explainer, self.settings = given, explainer, settings
        self.marked: list[Marked] = []  # on the sample's first inputs
        self.trials: list[TrialResult] = []  # on its first series
        self.earlier: list[Tally] = []  # with fewer samples

    @property
    def group(self) -> Hashable:
        """Candidates of one group share their passes, so they are marked together."""
        if callable(self.given):
            return self.name
        if isinstance(self.explainer, Sampling):
            return self.explainer.pool, self.explainer.count
        return "one backward pass" if self.passes <= FREE else self.name

    @property
    def error(self) -> str | None:
        """Why it is given up, if it failed on most inputs or series."""
        on_series = [one.words if one.fault == "error" else None for one in self.trials]
        for errors in ([one.error for one in self.marked], on_series):
            if 2 * len(found := list(filter(None, errors))) > len(errors) > 1:
                return found[0]
        return None

    def add_mark(self, marked: Marked) -> None:
        if marked.passes is not None and not any(one.passes for one in self.marked):
            self.passes = marked.passes
        self.marked.append(marked)
        marks = [one.mark or Mark(None, None, []) for one in self.marked]
        self.evidence = replace(self.evidence, marks=marks)

    def set_trials(self, trials: list[TrialResult]) -> None:
        self.trials = trials
        agreements = [trial.agreement for trial in trials if trial.agreement is not None]
        labels = [trial.label or "cannot tell" for trial in trials]
        self.evidence = replace(self.evidence, labels=labels, agreements=agreements)

    def take_more_samples(self, fixed: Mapping[str, Any]) -> None:
        """If noise has kept it from being trusted. Its marks stand, since more samples only bring its map nearer."""
        explainer, faults = self.explainer, [trial.fault for trial in self.trials]
        is_noisy = (
            self.evidence.tests["repeatable"]["passed"] is False
            or faults.count("noise") + faults.count("fall_back") > 1
        )
        if not (is_noisy and isinstance(explainer, Sampling) and not self.is_as_given and not self.evidence.trusted):
            return
        key, count = f"{explainer.prefix()}.{explainer.count_field}", _MORE * explainer.count
        if key not in fixed and count <= _MOST_SAMPLES:
            self.earlier.append(self.tally())
            self.explainer, self.settings = explainer.with_count(count), self.settings | {key: count}
            self.passes *= _MORE
            self.set_trials([])

    def worst(self) -> TrialResult | None:
        failed = [trial for trial in self.trials if trial.trusted is False]
        return max(failed, key=lambda trial: (trial.fault == "jump", trial.gravity), default=None)

    def tally(self) -> Tally:
        evidence, results = self.evidence, [trial.trusted for trial in self.trials]
        told = [trial for trial in self.trials if trial.trusted is not None]
        # Series from one input are not independent, so together they count as one trial.
        by_input = [
            [bool(one.trusted) for one in told if one.case.picture == name]
            for name in {one.case.picture for one in told}
        ]
        specificities = [mark.specificity for mark in evidence.marks if mark.specificity is not None]
        figures = {
            "faithful": evidence.leads if evidence.merit else [],
            "about_class": specificities,
            "repeatable": evidence.agreements,
        }
        tests = {test: (sum(int(one >= BARS[test]) for one in values), len(values)) for test, values in figures.items()}
        return Tally(
            settings=self.settings,
            merit=evidence.merit and evidence.merit.value,
            merit_interval=evidence.merit and evidence.merit[1:],
            fidelity=evidence.fidelity,
            specificity=evidence.specificity and evidence.specificity.value,
            marked=tests["faithful"][1],
            tried=len(results),
            passed=results.count(True),
            unknown=results.count(None),
            pictures=len({trial.case.picture for trial in self.trials}),
            interval=shares.interval(sum(float(np.mean(one)) for one in by_input), len(by_input)),
            tests={"continuous": evidence.steady_on, **tests},
        )


def field(
    question: Question,
    explainers: Mapping[str, Explainer],
    declined: Mapping[str, Note],
    model: Model,
    frames: Sequence[np.ndarray],
) -> list[Candidate]:
    found = []
    # Among equals the earlier wins, and the order in which they were typed must not decide.
    for name in (*known_explainers(), *question.own):
        if name in explainers and name not in declined:
            for changes in _choices(question, explainers[name], model, frames):
                explainer = explainers[name].model_copy(update=changes)
                if isinstance(explainer, Sampling):  # only then is it known which pool it shares
                    explainer = explainer.resolved(model)
                settings = {f"{explainer.prefix()}.{field}": value for field, value in changes.items()}
                passes = float(np.mean([explainer.passes(model, question.modality, frame) for frame in frames]))
                found.append(Candidate(question.own.get(name, name), explainer, settings, passes, model.task.terms))
    if not found:
        raise none_fits(list(declined.values()))
    return found


def _choices(
    question: Question, explainer: Explainer, model: Model, frames: Sequence[np.ndarray]
) -> Iterator[dict[str, Any]]:
    """Of its fields. A setting of the user's is never changed."""

    def is_free(field: str) -> bool:
        return f"{explainer.prefix()}.{field}" not in question.options.settings

    thrifty = explainer.economical(question.modality)
    if model.may_vote or not model.task.terms.are_log_odds:
        thrifty.pop("score", None)
    count = explainer.count_field if isinstance(explainer, Sampling) else None
    if count and is_free(count) and explainer.cost < thrifty.get(count, 0):
        thrifty = {}  # it has made itself cheaper still, for a slow kind of model
    elif count in thrifty:
        cut = Cut("segments", "mean", thrifty.get("segments", 0), "soft")
        parts = max(question.modality.features(model, frame, cut).count for frame in frames)
        thrifty[count] = max(_PER_PART * parts, thrifty[count])
    changes = {
        field: value for field, value in thrifty.items() if is_free(field) and getattr(explainer, field) != value
    }
    if changes and explainer.name == question.required:
        yield {}
    yield changes
    if isinstance(explainer, GradCam) and is_free("layer"):
        with suppress(Declined):
            yield from ({"layer": layer} for layer in reversed(model.stages()) if layer != explainer.layer)


def none_fits(reasons: Sequence[str]) -> InputError:
    return InputError(f"No explainer fits this model. {' '.join(reasons)} Choose other explainers.", "no_maps")
