"""Comparing two results of one kind. No model runs here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from semcont.core.errors import InputError, count, either
from semcont.engine.catalogue import catalogue
from semcont.engine.preparing import library_versions
from semcont.questions.compare.kinds import READERS, Reader
from semcont.questions.compare.pairing import Changes, paired
from semcont.questions.compare.record import Change, Comparison
from semcont.questions.compare.result import Result, differing
from semcont.questions.compare.standing import by_the_maps, by_the_verdicts, standings

_KINDS = "two galleries of explain, two answers, two studies or two runs"


def comparison(first: Any, second: Any, notes: Sequence[str] = ()) -> Comparison:
    reader = _reader(first, second)
    before, after = _read(reader, first, second)
    noun = reader.noun or catalogue(before.options.modality).modality.noun
    pairs = paired(before.items, after.items)
    found = standings(before, after, pairs.both)
    # An answer is about its explainers, and draws its inputs as it goes.
    if not (found if reader.kind == "answer" else pairs.both):
        lacking = "explainer in common." if reader.kind == "answer" else f"{noun} in common. {reader.rule}"
        raise InputError(f"The two results have no {lacking} Give two that share some.", "nothing_in_common")
    changes = Changes(before, after, pairs.both)
    ranked = changes.ranked()
    if reader.kind == "gallery":
        holds, sentence = by_the_maps(before, after, found, noun)
    else:
        holds, sentence = by_the_verdicts(before, after, found, reader.kind)
    is_one_network = before.network is not None and before.network == after.network
    is_obvious = is_one_network and before.outputs == after.outputs
    notes = [*notes, "" if is_obvious else changes.matching.note, *_on_settings(before, after, found), reader.caveat]
    return Comparison(
        kind=reader.kind,
        noun=noun,
        summary=_summary(ranked, noun),
        winner=before.winner,
        holds=holds,
        sentence=sentence,
        before=before.side(),
        after=after.side(),
        explainers=found,
        rules=[reader.rule, *changes.rules()],
        only_before=pairs.only_before,
        only_after=pairs.only_after,
        notes=list(filter(None, notes)),
        earlier_notes=_own_notes(before, after),
        versions=library_versions(),
        changes=ranked,
    )


def _reader(first: Any, second: Any) -> Reader:
    ours, theirs = (next((READERS[kind] for kind in READERS if isinstance(one, kind)), None) for one in (first, second))
    if ours and ours is theirs:
        return ours
    kinds = [reader.kind if reader else type(one).__name__.lower() for reader, one in ((ours, first), (theirs, second))]
    named = [f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}" for kind in kinds]
    raise InputError(f"The first is {named[0]}, and the second {named[1]}. Give {_KINDS}.", "mixed_kinds")


def _read(reader: Reader, first: Any, second: Any) -> tuple[Result, Result]:
    """With the maps of the first one's winner, or else of any explainer that both have."""
    before, after = reader.read(first, second, None), reader.read(second, first, None)
    if before.options.modality != after.options.modality:
        ours, theirs = (catalogue(one.options.modality).modality.noun for one in (before, after))
        words = f"The first result is about {ours}s, and the second about {theirs}s. Give two about the same inputs."
        raise InputError(words, "other_modality")
    check_tasks(before.task.terms.subject, after.task.terms.subject)
    shown = next((one for one in (before.winner, *before.settings) if one in after.settings), None)
    if before.shown or not shown:
        return before, after
    return reader.read(first, second, shown), reader.read(second, first, shown)


def check_tasks(ours: str, theirs: str) -> None:
    if ours != theirs:
        raise InputError(
            f"The first model gives a {ours}, and the second a {theirs}, which cannot be compared. If one is read "
            "wrongly, set its model.returns.",
            "other_task",
            "model.returns",
        )


def _on_settings(before: Result, after: Result, shared: Iterable[str]) -> list[str]:
    return [
        f"{before.title(name)} differs in {either(keys, 'and')} between the two, so a change may be due to that."
        for name in shared
        if (keys := differing(before, after, name))
    ]


def _own_notes(before: Result, after: Result) -> list[str]:
    """What both say is said once."""
    ours, theirs = set(before.notes), set(after.notes)
    notes = [note if note in theirs else f"Before: {note}" for note in before.notes]
    return notes + [f"After: {note}" for note in after.notes if note not in ours]


def several(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if noun.endswith("s") or number == 1 else f"{number:,} {noun}s"


def _summary(changes: Sequence[Change], noun: str) -> str:
    kinds, inputs = Counter(one.changed for one in changes), several(len(changes), noun)
    if not changes:
        return f"The two have no {noun} in common."
    if kinds["nothing"] == len(changes):
        return f"Nothing changed: the predictions and the maps are alike on {inputs}."
    told = sum(one.prediction_changed is not None for one in changes)
    same = [one for one in changes if not one.prediction_changed]
    compared = sum(one.map_changed is not None for one in same)
    if told:
        sentence = f"The prediction changed on {kinds['prediction']:,} of {several(told, noun)}"
        sentence += f", and only the map on {kinds['map']:,}." if compared else "."
    else:
        sentence = "The predictions cannot be compared."
        sentence += f" The map changed on {kinds['map']:,} of {several(compared, noun)}." if compared else ""
    reasons = Counter(one.reason for one in same if one.map_changed is None and one.before.explained)
    for reason, number in reasons.most_common(2):
        sentence += f" On {number:,}, the maps are not compared: {reason[0].lower()}{reason[1:]}"
    rights = Counter((one.before.is_right, one.after.is_right) for one in changes)
    if rights[False, True] or rights[True, False]:
        made = count(rights[True, False], "new mistake")
        sentence += f" By the folders' names, it makes {made} and mends {rights[False, True]:,}."
    return sentence
