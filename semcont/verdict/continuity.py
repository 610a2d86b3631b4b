"""Scoring explanations along a series."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import TYPE_CHECKING

import numpy as np

from semcont.verdict import drivers, pairs
from semcont.verdict.advice import Profile
from semcont.verdict.behaviour import Behaviour, behaviour, of_a_regression
from semcont.verdict.correlations import CORRELATIONS, UNCHANGED, Coefficient, correlate
from semcont.verdict.explanations import Explanations
from semcont.verdict.notebook import DrawsItself
from semcont.verdict.recommendation import Recommendation, conclude
from semcont.verdict.sensitivity import Sensitivity, sensitivity
from semcont.verdict.subject import Scene
from semcont.verdict.terms import OF_CLASSES, Terms
from semcont.verdict.trajectory import points_along, within
from semcont.verdict.verdict import Course, Verdict, evidence_in, judge, noise_floor

if TYPE_CHECKING:
    from pandas import DataFrame

_COLUMNS = (
    "label",
    "trusted",
    "merit",
    "borderline",
    "fall_back",
    "jump",
    "tau",
    "over_noise",
    "sentence",
    "reason",
    "remedy",
)


@dataclass(frozen=True)
class Correlation:
    """A row of correlations.csv."""

    explainer: str
    driver: str
    distance: str
    correlation: str
    value: float | None
    p_value: float | None
    n: int
    note: str


@dataclass(frozen=True)
class Check:
    """How many pairs of frames satisfy one of the paper's definitions."""

    definition: int
    explainer: str | None  # None for Definition 3, which is about the model
    distance: str | None
    share: float | None
    count: int
    worst: tuple[tuple[int, int], ...]
    note: str = ""


@dataclass(frozen=True, repr=False)
class Continuity(DrawsItself, Mapping[str, Verdict]):
    """The scores of a run. Each dict is by explainer, and `scores[name]` is that explainer's verdict."""

    used: np.ndarray  # per frame: whether it enters the correlations
    inside: np.ndarray  # per frame: whether it lies within the window
    model: Behaviour
    sensitivity: Sensitivity
    distances: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)  # then by distance: one per frame
    steps: dict[str, np.ndarray] = field(default_factory=dict)  # each frame's MSD from the one before
    noise: dict[str, dict[str, float]] = field(default_factory=dict)  # then by distance, where there is a noise floor
    flat: dict[str, list[int]] = field(default_factory=dict)  # the frames whose map is flat
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    correlations: list[Correlation] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    answer: Recommendation = field(default_factory=Recommendation)
    controls: "Continuity | None" = None  # maps that ignore the model, scored in the same way
    terms: Terms = OF_CLASSES

    def __getitem__(self, name: str) -> Verdict:
        return self.verdicts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.verdicts)

    def __len__(self) -> int:
        return len(self.verdicts)

    def correlation(
        self, explainer: str, correlation: str = "kendall", distance: str = "msd", driver: str = "theta"
    ) -> Correlation:
        wanted = (explainer, driver, distance, correlation)
        for row in self.correlations:
            if (row.explainer, row.driver, row.distance, row.correlation) == wanted:
                return row
        raise KeyError(wanted)

    def to_dataframe(self, table: str = "verdicts") -> "DataFrame":
        """A row per explainer, or the rows of "correlations" or "checks"."""
        from pandas import DataFrame

        if table == "verdicts":
            rows = [[getattr(one, column) for column in _COLUMNS] for one in self.verdicts.values()]
            return DataFrame(rows, list(self.verdicts), list(_COLUMNS)).rename_axis("explainer")
        if table not in ("correlations", "checks"):
            raise ValueError(f"There is no table {table!r}. Choose from: verdicts, correlations, checks.")
        return DataFrame(getattr(self, table))

    def __repr__(self) -> str:
        trust = {True: ", trusted", False: ", not trusted", None: ""}
        some = [f"{name} {one.label}{trust[one.trusted]}" for name, one in islice(self.verdicts.items(), 12)]
        return f"<Scores: {'; '.join(some)}{' ...' if len(self.verdicts) > len(some) else ''}>"


def continuity(
    maps: Mapping[str, np.ndarray | Explanations],
    thetas: np.ndarray,
    log_odds: np.ndarray | None,
    *,
    predicted: np.ndarray | None = None,
    window: float | None = None,
    normalisation: str = "minmax",
    changes_class: bool = False,
    terms: Terms = OF_CLASSES,
    profiles: Mapping[str, Profile] | None = None,
    distinct: np.ndarray | None = None,
    unseen: str | None = None,
    scene: Scene | None = None,
) -> Continuity:
    """`log_odds` are the target's, one per frame. Without `predicted`, there are taken to be two classes.

    `profiles` may have explainers without maps: those that have not finished. `Course` describes the last three.
    """
    explanations = {
        name: one if isinstance(one, Explanations) else Explanations(one, points_along(one, thetas, log_odds))
        for name, one in maps.items()
    }
    profiles = {name: Profile(name) for name in maps} | dict(profiles or {})
    course = Course(window, normalisation, changes_class, terms, distinct, unseen, scene)
    inside, used = within(thetas, window), course.used(thetas)
    if predicted is None and log_odds is not None:
        predicted = log_odds > 0
    odds = np.zeros(len(thetas)) if log_odds is None else drivers.settle(log_odds)
    if not terms.are_log_odds:
        model = of_a_regression(odds, inside, changes_class, terms.output)
    else:
        model = behaviour(thetas, log_odds, predicted, inside, changes_class)
    by = {"theta": drivers.theta(thetas), "confidence": drivers.confidence(odds, terms)}
    grows_surer = changes_class and terms.are_log_odds
    causes = {1: by["theta"].order, 4: odds if grows_surer else by["confidence"].order}

    result = Continuity(used, inside, model, sensitivity(explanations, by[model.driver], used), terms=terms)
    if grows_surer and log_odds is not None:
        result.checks.append(Check(3, None, None, **vars(pairs.check(by["theta"].order, odds, np.r_[True, used[1:]]))))
    for name, one in explanations.items():
        measured = one.measured(normalisation)
        result.flat[name] = np.flatnonzero(one.flat).tolist()
        result.distances[name], result.steps[name] = measured.to_reference, measured.steps
        floor = noise_floor(one, one.trajectory(normalisation, window))
        result.noise[name] = measured.noise | ({"msd": floor} if floor else {})
        result.correlations.extend(_correlations(name, measured.to_reference, one.flat, by, used))
        result.checks.extend(_checks(name, measured.to_reference, one.flat, causes, used))
        tau = result.correlation(name, driver=model.driver).value
        result.verdicts[name] = judge(one, tau, course, profiles[name])
    evidence = {name: evidence_in(one.findings) for name, one in explanations.items()}
    return replace(result, answer=conclude(result.verdicts, evidence, profiles, course))


def _correlations(
    explainer: str, curves: dict[str, np.ndarray], flat: np.ndarray, by: dict[str, drivers.Driver], used: np.ndarray
) -> Iterator[Correlation]:
    for (distance, curve), driver, correlation in product(curves.items(), by, CORRELATIONS):
        if used.any() and flat[used].all():
            found = Coefficient(None, reason="the maps are flat")
        else:
            found = correlate(correlation, by[driver], curve, used)
        note = f"undefined: {found.reason}" if found.reason else _flat_note(flat, used)
        yield Correlation(explainer, driver, distance, correlation, found.value, found.p_value, int(used.sum()), note)


def _checks(
    explainer: str, curves: dict[str, np.ndarray], flat: np.ndarray, causes: dict[int, np.ndarray], used: np.ndarray
) -> Iterator[Check]:
    for (distance, curve), (definition, cause) in product(curves.items(), causes.items()):
        checked = pairs.check(cause, curve, used)
        if flat[used].all() or not curve[used].any() or checked.share is None:
            reason = "no two frames can be ordered" if checked.share is None else UNCHANGED
            yield Check(definition, explainer, distance, None, 0, (), f"undefined: {reason}")
        else:
            yield Check(definition, explainer, distance, **vars(checked))


def _flat_note(flat: np.ndarray, used: np.ndarray) -> str:
    notes = ["the reference's map is flat"] if flat[0] else []
    if flat[used].any():
        notes.append(f"flat maps in {flat[used].sum()} of {used.sum()} frames")
    return "; ".join(notes)
