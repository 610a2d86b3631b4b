"""An explainer's verdict on one series: its label, whether it can be trusted, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import get_args

import numpy as np

from semcont.verdict.advice import Profile
from semcont.verdict.distances import msd, normalise
from semcont.verdict.explanations import Explanations
from semcont.verdict.findings import Findings
from semcont.verdict.jumps import Step
from semcont.verdict.label import Label, Reading, read
from semcont.verdict.subject import Scene, moves_the_model
from semcont.verdict.terms import OF_CLASSES, Terms
from semcont.verdict.trajectory import Trajectory, within
from semcont.verdict.trust import BARS, Evidence, Test
from semcont.verdict.withholding import withheld

UNSEEN = "The model cannot see this variation"
_WELL_REPEATED = 0.85  # the agreement between seeds that advice aims at


@dataclass(frozen=True)
class Verdict:
    """run.json holds each field as it is here. Shares are of the way: the furthest distance from the reference."""

    label: Label
    sentence: str
    tau: float | None  # Kendall's, of the MSD with the driver that applies
    jump: float | None  # the largest step between two frames of the series, whether or not it is among `jumps`
    jump_frame: int | None  # where that step arrives
    over_noise: float | None  # the largest MSD over the noise floor; None without noise
    faithfulness: float | None  # its fidelity: how well the map foretells what hiding does to the score
    trusted: bool | None = None
    reason: str = ""  # for `trusted`
    borderline: bool = False
    between: list[Label] = field(default_factory=list, hash=False)  # the two labels of a borderline verdict
    remedy: str | None = None
    fall_back: float | None = None
    error: float | None = None  # the standard error of the figure that decides the label
    jumps: list[Step] = field(default_factory=list, hash=False)
    excused: list[Step] = field(default_factory=list, hash=False)  # large steps that are no jumps
    tests: dict[str, Test] = field(default_factory=dict, hash=False)
    merit: float | None = None
    merit_interval: tuple[float, float] | None = None
    saved_label: Label | None = None  # what an earlier rule had saved, where that differs
    on_subject: str | None = None  # the end of `sentence`, if one thing in the scene was varied: what the map did
    as_it_should: bool | None = None  # whether that is what the model's own answers ask of it


@dataclass(frozen=True)
class Course:
    """What the verdicts on one series share."""

    window: float | None
    normalisation: str
    changes_class: bool
    terms: Terms = OF_CLASSES
    distinct: np.ndarray | None = None  # for each frame: whether its input is new. None if the inputs are not known
    unseen: str | None = None  # if the model cannot see the variation: what to try instead
    scene: Scene | None = None

    def used(self, thetas: np.ndarray) -> np.ndarray:
        """The frames that count. The reference's zero distance would give even pure noise a correlation."""
        counted = within(thetas, self.window) & (np.arange(len(thetas)) > 0)
        return counted if self.distinct is None else counted & self.distinct


def _read(one: Explanations, course: Course, profile: Profile) -> tuple[Trajectory, float | None, Reading]:
    trajectory = one.trajectory(course.normalisation, course.window)
    noise = noise_floor(one, trajectory)
    over_noise = trajectory.way**2 / noise if noise else None
    if course.unseen:
        return trajectory, over_noise, Reading("cannot tell", UNSEEN, course.unseen)
    bisected = one.findings.thetas is not None
    reading = read(trajectory, over_noise, bisected, moves_the_model(course.changes_class, course.scene), profile)
    thetas = np.array([point.theta for point in one.points if point.number is not None])
    return trajectory, over_noise, withheld(reading, trajectory, int(course.used(thetas).sum()), bisected)


def reading_of(one: Explanations, course: Course) -> Reading:
    """The label alone, for the engine to decide whether more samples are needed."""
    return _read(one, course, Profile(""))[2]


def evidence_in(findings: Findings, labels: Sequence[Label] = (), terms: Terms = OF_CLASSES) -> Evidence:
    agreements = [] if findings.agreement is None else [float(findings.agreement.mean())]
    return Evidence(findings.as_marks(), labels, agreements, terms=terms)


def judge(one: Explanations, tau: float | None, course: Course, profile: Profile) -> Verdict:
    trajectory, over_noise, reading = _read(one, course, profile)
    evidence = evidence_in(one.findings, [reading.label], course.terms)
    tests = {} if one.findings.checked is None else evidence.tests
    trusted, reason = _trust(evidence, one.is_given)
    merit = evidence.merit if evidence.specificity else None

    sentence = f"{reading.words}."
    between = sorted([reading.label, reading.other], key=get_args(Label).index) if reading.other else []
    if between:
        sentence += f" It is borderline, between {' and '.join(between)}."
    placement = course.scene.placement(one.maps) if course.scene else None
    jump, jump_frame = _largest_step(trajectory)
    return Verdict(
        label=reading.label,
        sentence=f"{sentence} {placement.sentence}" if placement else sentence,
        tau=tau,
        jump=jump,
        jump_frame=jump_frame,
        over_noise=over_noise,
        faithfulness=evidence.fidelity,
        trusted=trusted,
        reason=reason,
        borderline=bool(between),
        between=between,
        remedy=_remedy(reading, tests, profile),
        fall_back=reading.fall_back,
        error=reading.error,
        jumps=reading.steps.jumps,
        excused=reading.steps.excused,
        tests=tests,
        merit=merit.value if merit else None,
        merit_interval=(merit.low, merit.high) if merit else None,
        on_subject=placement.sentence if placement else None,
        as_it_should=placement.as_it_should if placement else None,
    )


def noise_floor(one: Explanations, trajectory: Trajectory) -> float:
    """The MSD that sampling alone puts between the reference's map and a distant frame's. 0 if there is none."""
    findings, how = one.findings, trajectory.ruler.normalisation
    if findings.jackknife is not None:
        return trajectory.furthest.noise**2
    if findings.reseeded is None or findings.checked is None:
        return 0 if one.repeats is None else one.measured(how).noise["msd"]
    # Noise that all frames share moves no map away from the reference's.
    first, *others = (
        normalise(one.maps[number], how) - normalise(again, how)
        for number, again in zip(findings.checked, findings.reseeded, strict=True)
    )
    return max((msd(first, other) / 2 for other in others), default=0)


def _largest_step(trajectory: Trajectory) -> tuple[float | None, int | None]:
    """Of the series' own frames. Saved runs of the first release are known by this figure, so its formula stays."""
    points = [point for point in trajectory.points if point.number is not None]
    way = max(trajectory.ruler.between(points[0], point).size for point in points)
    if not way:
        return None, None
    first, last = max(pairwise(points), key=lambda pair: trajectory.ruler.between(*pair).size)
    return trajectory.ruler.between(first, last).size / way, last.number


def _trust(evidence: Evidence, is_given: bool) -> tuple[bool | None, str]:
    if not (evidence.marks or evidence.agreements):
        return None, "The tests of trust were not run on these maps."
    if is_given:
        against = f" Against them: {evidence.reason}." if evidence.trusted is False else ""
        return None, f"Finished maps cannot be tested for {evidence.terms.rival}, or with another seed.{against}"
    return evidence.trusted, f"{evidence.reason[0].upper()}{evidence.reason[1:]}."


def _remedy(reading: Reading, tests: dict[str, Test], profile: Profile) -> str | None:
    agreement = tests["repeatable"]["value"] if tests else None
    if reading.label == "cannot tell" or agreement is None or agreement >= BARS["repeatable"]:
        return reading.remedy
    noise_over_signal = (1 - agreement) / max(agreement, 0.15)
    return profile.more_samples(noise_over_signal * _WELL_REPEATED / (1 - _WELL_REPEATED))
