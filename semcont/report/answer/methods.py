"""The paragraph to cite. Each sentence is read from the answer's record, and is left out where that has nothing."""

from semcont.core.errors import count
from semcont.engine.catalogue import catalogue
from semcont.engine.settings import Evidence
from semcont.questions.choose import words
from semcont.questions.choose.augmentations import cannot_be_halved
from semcont.questions.choose.record import Answer, Finding
from semcont.report.answer.prose import model_name, varied
from semcont.report.summary import with_weights

_OUTCOMES = {True: "was trusted", False: "was not trusted", None: "was left undecided"}


def methods(answer: Answer) -> str:
    tried = [one for one in answer.explainers.values() if any(attempt.tried for attempt in one.attempts)]
    untried = [one.title for one in answer.explainers.values() if one not in tried]
    where = f"the model {_model(answer)}, in semcont {answer.versions.get('semcont', '')} (seed {answer.request.seed})"
    if not tried:
        return f"No explainer was tested on {where}."
    sentences = [
        f"We {'compared' if tried[1:] else 'tested'} {words.listed(one.title for one in tried)} on {where}, "
        f"using up to {count(len(answer.pictures), answer.noun)}.",
        f"{words.listed(untried)} had no trial." if untried else "",
        varied(answer),
        _trial(answer),
        "It was trusted overall if it was likely to pass on two thirds of all conclusive series, and did on at least "
        "half of any that were held back.",
        *(_outcome(one, answer.noun) for one in tried),
        f"Intervals are over {answer.noun}s, and hold at 95% however often they are looked at (Robbins, 1970)."
        if any(one.tried > one.unknown for one in tried)
        else "",
        _choice(answer),
    ]
    return " ".join(filter(None, sentences))


def _model(answer: Answer) -> str:
    settings = answer.request.settings
    facts = [f"commit {settings['model.revision']}"] if settings.get("model.revision") else []
    facts += [f"SHA-256 of {name}: {found}" for name, found in answer.weights.items()]
    if not answer.weights and (found := answer.fingerprints.get("model")):
        facts.append(f"semcont's digest of the network: {found}")
    return model_name(answer) + with_weights(settings) + (f" ({'; '.join(facts)})" if facts else "")


def _large_steps(answer: Answer) -> str:
    names = sorted({case.variation for case in answer.series})
    whole = cannot_be_halved(catalogue(answer.kind).modality, names)
    if whole == names or not Evidence.parse(answer.request.settings).bisection:
        return "large steps were not bisected"
    return "large steps were bisected" + (f", but not those of {words.listed(whole)}" if whole else "")


def _trial(answer: Answer) -> str:
    terms, frames = answer.terms, (answer.request.steps or 0) + 1
    continuous = f"its maps changed continuously (after Huang et al., 2024; {_large_steps(answer)})"
    if not Evidence.parse(answer.request.settings).deletion:
        return (
            f"On each series of {frames} frames, an explainer was asked whether {continuous}. The tests of "
            f"faithfulness and of {terms.rival} were turned off, so none could pass."
        )
    faithful = f"hiding what they marked lowered the {terms.score}"
    if places := catalogue(answer.kind).modality.probed_places:
        faithful = f"they foretold the effect of hiding {places}"
    return (
        f"On each series of {frames} frames, an explainer passed if {continuous}, if {faithful}, if they differed for "
        f"{terms.rival}, and if they depended little on the seed."
    )


def _outcome(one: Finding, noun: str) -> str:
    low, high = one.interval
    interval = f", with an interval of {low:.0%} to {high:.0%}" if one.tried > one.unknown else ""
    others = sum(attempt.tried > 0 and attempt.settings != one.settings for attempt in one.attempts)
    also = f" It was also tried with {count(others, 'other choice')} of settings." if others else ""
    named = f"{one.title}{words.with_settings(one.settings)}"
    return f"{named} passed on {words.score(one, noun)}{interval}, and {_OUTCOMES[one.trusted]}.{also}"


def _choice(answer: Answer) -> str:
    early = "" if answer.firm else " The trials stopped before the choice was firm."
    if not answer.use:
        return f"None was chosen.{early}"
    winner, ties = answer.explainers[answer.use], [answer.explainers[name].title for name in answer.ties]
    why = f": a paired test could not tell it from {words.listed(ties)}, and none was clearly cheaper" if ties else ""
    return f"{winner.title}{words.with_settings(winner.settings)} was chosen{why}.{early}"
