"""The paragraph to cite. Each sentence is read from the answer's record, and is left out where that has nothing."""

from semcont.core.errors import count
from semcont.engine.catalogue import catalogue
from semcont.engine.settings import Evidence
from semcont.questions.choose import words
from semcont.questions.choose.augmentations import cannot_be_halved
from semcont.questions.choose.record import Answer, Finding
from semcont.report import citing
from semcont.report.answer.prose import variations
from semcont.verdict.merit import Mean

_COUNTS = {"rise.masks", "lime.samples", "kernelshap.samples"}


def methods(answer: Answer) -> str:
    tried = [one for one in answer.explainers.values() if one.marked or any(each.tried for each in one.attempts)]
    untried = [one.title for one in answer.explainers.values() if one not in tried]
    where = citing.where(answer.request, answer.versions, answer.fingerprints.get("model"), answer.weights)
    if not tried:
        return f"No explainer was tested on {where}."
    sentences = [
        f"We {'compared' if tried[1:] else 'tested'} {words.listed(one.title for one in tried)} on {where}, "
        f"using up to {count(len(answer.pictures), answer.noun)}.",
        f"{words.listed(untried)} had no trial." if untried else "",
        _merit(answer),
        variations(answer),
        _series(answer),
        *(_outcome(one, answer) for one in tried),
        _choice(answer),
    ]
    return " ".join(filter(None, sentences))


def _large_steps(answer: Answer) -> str:
    names = sorted({case.variation for case in answer.series})
    whole = cannot_be_halved(catalogue(answer.kind).modality, names)
    if whole == names or not Evidence.parse(answer.request.settings).bisection:
        return "large steps were not bisected"
    return "large steps were bisected" + (f", but not those of {words.listed(whole)}" if whole else "")


def _merit(answer: Answer) -> str:
    if answer.impostors is None:
        return ""
    terms = answer.terms
    specificity = citing.against_rivals(terms)
    if terms.are_log_odds and catalogue(answer.kind).modality.side_by_side:
        specificity = (
            f"whether the classes of two {answer.noun}s side by side each lay on their own side or, where the model "
            f"did not see both, {specificity}"
        )
    impostors = f"Maps that ignore the model reached {answer.impostors:.2f}."
    return f"{citing.merit(terms, specificity)} {impostors} {citing.intervals()}"


def _series(answer: Answer) -> str:
    if not answer.series:
        return ""
    tests = citing.continuity(_large_steps(answer), seeds=True)
    return f"On series of {(answer.request.steps or 0) + 1} frames, we tested {tests}."


def _outcome(one: Finding, answer: Answer) -> str:
    facts = []
    if one.merit is not None and one.merit_interval:
        inputs = count(min(one.marked, len(answer.pictures)), answer.noun)
        # It is given more samples only after its marks, which it keeps.
        was_raised = any(
            each.tried and each.merit == one.merit and each.settings != one.settings for each in one.attempts
        )
        fewer = " (measured with fewer samples)" if was_raised and set(one.settings) & _COUNTS else ""
        facts.append(f"had a merit of {Mean(one.merit, *one.merit_interval)} on {inputs}{fewer}")
    if told := one.tried - one.unknown:
        facts.append(f"passed on {one.passed} of {told} series")
    others = sum(bool(each.tried or each.marked) and each.settings != one.settings for each in one.attempts)
    also = f" It was also tried with {count(others, 'other choice')} of settings." if others else ""
    return (
        f"{one.title}{words.with_settings(one.settings)} {words.listed([*facts, citing.OUTCOMES[one.trusted]])}.{also}"
    )


def _choice(answer: Answer) -> str:
    early = "" if answer.firm else " The trials stopped before the choice was firm."
    if not answer.use:
        return f"None was chosen.{early}"
    winner = answer.explainers[answer.use]
    ties = [words.titled(answer.explainers[name].title, answer.tie_settings.get(name, {})) for name in answer.ties]
    why = f": a paired test could not tell it from {words.listed(ties)}" if ties else ""
    return f"{winner.title}{words.with_settings(winner.settings)} was chosen{why}.{early}"
