"""The answer that the trials so far give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from semcont.core.errors import Note
from semcont.core.request import written
from semcont.engine.catalogue import catalogue
from semcont.engine.preparing import library_versions
from semcont.engine.requests import given_in
from semcont.questions.choose import findings, words
from semcont.questions.choose.augmentations import cannot_be_halved
from semcont.questions.choose.candidates import Candidates
from semcont.questions.choose.contest import Contest
from semcont.questions.choose.naming import discreet
from semcont.questions.choose.question import Question
from semcont.questions.choose.record import Answer, Asked, Exhibits, plain
from semcont.questions.choose.sample import Sample

_MAPS = 12  # of the winner's, in the report


def conclude(
    question: Question,
    candidates: Candidates,
    sample: Sample,
    notes: Sequence[Note],
    seconds_per_pass: float,
    settled: Mapping[str, Any],
    **facts: Any,
) -> Answer:
    contest = candidates.contest(sample.series)
    winner, inputs, noun = contest.winner, contest.inputs, question.modality.noun
    leader = None if winner else contest.leader
    found = {name: findings.finding(one, inputs, seconds_per_pass, noun) for name, one in candidates.attempts.items()}
    found = {one.name: found[one.name] for one in sorted(contest.states, key=lambda one: one is not winner)}
    found |= {name: findings.declined(question.explainers[name], why) for name, why in candidates.declined.items()}
    use, leading = (one.name if one else None for one in (winner, leader))
    longest = max((one.trials for attempts in candidates.attempts.values() for one in attempts), key=len)
    cases = [trial.case for trial in longest]
    witnesses = {
        name: findings.witness(candidates.attempts[name], inputs) for name in found if name in candidates.attempts
    }
    shown = winner or leader
    maps = {trial.case.picture: trial for trial in shown.trials if trial.trusted} if shown else {}
    sentence = words.sentence(found, use, leading, contest.firm, _among_equals(contest, noun), noun)
    varied = {case.variation for case in cases}
    is_untold = not use and any(one.unknown for one in found.values())
    if is_untold and len(cannot_be_halved(question.modality, varied)) == len(varied):
        sentence += " For a verdict on continuity, use a variation whose steps can be halved, such as blend."
    answer = Answer(
        use=use,
        settings=plain({**question.request.settings, **settled, **(winner.settings if winner else {})}),
        sentence=sentence + words.how_little(len(sample.inputs), noun),
        firm=contest.firm,
        explainers=found,
        leader=leading,
        ties=[one.name for one in contest.unbeaten[1:]],
        variations=words.variations(cases, catalogue(question.request.modality).variations),
        series=cases,
        pictures={case.picture: written(question.inputs[case.picture]) for case in cases},
        left_out=sample.left_out,
        notes=[*notes, *sample.notes(), *_drawn(question, sample)],
        trials=candidates.trials,
        request=_asked(question),
        versions=library_versions(),
        weights=candidates.weights,
        exhibits=Exhibits(
            maps=list(maps.values())[:_MAPS], witnesses={name: one for name, one in witnesses.items() if one}
        ),
        **facts,
    )
    return discreet(answer, question)


def _among_equals(contest: Contest, noun: str) -> str:
    if not contest.unbeaten:
        return ""
    winner, *ties = contest.unbeaten
    trusted = [one for one, state in contest.states.items() if state == "trusted"]
    passed_over = trusted[: trusted.index(winner)]
    is_cheapest = all(one.band > winner.band for one in ties)
    return words.among_equals(
        [one.explainer.title for one in ties], is_cheapest, [one.explainer.title for one in passed_over], noun
    )


def _drawn(question: Question, sample: Sample) -> list[Note]:
    most, given = question.choosing.pictures, len(question.inputs)
    if given - len(sample.left_out) <= most:
        return []
    words = (
        f"Up to {most} of the {given:,} {question.modality.noun}s are used, "
        "drawn at random (choose.pictures changes this)."
    )
    return [Note(words, "pictures_drawn", "choose.pictures")]


def _asked(question: Question) -> Asked:
    options = question.options
    request = replace(question.request, settings=plain(options.settings), target=options.target)
    names = [{"in_memory": name} if name in question.own else name for name in question.explainers]
    asked = written(given_in(request))
    return Asked.model_validate(asked | {"explainers": names})
