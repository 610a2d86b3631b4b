"""The answer that the trials so far give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from semcont.core.errors import Note
from semcont.core.request import written
from semcont.engine.catalogue import catalogue
from semcont.engine.preparing import library_versions
from semcont.engine.requests import given_in
from semcont.questions.choose import findings, words
from semcont.questions.choose.candidates import Candidate
from semcont.questions.choose.contest import Contest
from semcont.questions.choose.marking import SHOWN
from semcont.questions.choose.naming import discreet
from semcont.questions.choose.question import Question
from semcont.questions.choose.record import Answer, Asked, Exhibits, TrialResult, plain
from semcont.questions.choose.sample import Sample


def conclude(
    question: Question,
    contest: Contest,
    declined: Mapping[str, Note],
    sample: Sample,
    notes: Sequence[Note],
    seconds_per_pass: float,
    **facts: Any,
) -> Answer:
    picked, noun = contest.found, question.modality.noun
    winner = picked and picked.winner
    best = sorted(map(contest.best_of, {one.name: None for one in contest.candidates}), key=partial(_place, contest))
    found = {one.name: findings.finding(contest, one.name, seconds_per_pass, noun) for one in best}
    found |= {name: findings.declined(question.explainers[name], why) for name, why in declined.items()}
    cases = [trial.case for trial in max((one.trials for one in contest.candidates), key=len)]
    most_marked = max(contest.candidates, key=lambda one: len(one.marked))
    marked = sample.draws[: len(most_marked.marked)]
    shown = marked[: min(SHOWN, contest.distinct_inputs)]
    answer = Answer(
        use=winner.name if winner else None,
        settings=plain({**question.request.settings, **(winner.settings if winner else {})}),
        sentence=words.sentence(contest, found, noun) + words.how_little(len(sample.inputs), noun),
        firm=contest.firm,
        explainers=found,
        leader=None
        if winner
        else next((one.name for one in best if one.evidence.merit and not contest.is_out(one)), None),
        ties=[one.name for one in picked.ties] if picked else [],
        tie_settings={one.name: contest.telling_settings(one) for one in picked.ties} if picked else {},
        quicker=picked.quicker.name if picked and picked.quicker else None,
        impostors=(winner or most_marked).evidence.line,
        variations=words.variations(cases, catalogue(question.request.modality).variations),
        series=cases,
        on_subject=[
            f"{one.case.picture}: {one.on_subject}" for one in (winner.trials if winner else ()) if one.on_subject
        ],
        pictures={name: written(question.inputs[name]) for name in (*marked, *(case.picture for case in cases))},
        left_out=sample.left_out,
        notes=[*notes, *sample.notes(), *_drawn(question, sample)],
        request=_asked(question),
        versions=library_versions(),
        exhibits=Exhibits(
            inputs=shown,
            marked={one.name: one.marked[: len(shown)] for one in best},
            witnesses={one.name: worst for one in best if (worst := _witness(contest, one))},
        ),
        **facts,
    )
    return discreet(answer, question)


def _witness(contest: Contest, best: Candidate) -> TrialResult | None:
    """Why it is not trusted, or why it needs other settings."""
    own = (one for one in contest.candidates if one.name == best.name and (one is best or one.is_as_given))
    return next((worst for one in own if not contest.is_trusted(one) and (worst := one.worst())), None)


def _place(contest: Contest, one: Candidate) -> tuple[bool, float]:
    """The winner, and then by merit."""
    is_winner = contest.found is not None and one is contest.found.winner
    return not is_winner, -one.evidence.merit.value if one.evidence.merit else 2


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
