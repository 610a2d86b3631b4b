"""Sentences that the methods of a run, a study and an answer share."""

from collections.abc import Mapping, Sequence
from typing import Any

from semcont.core.errors import count
from semcont.core.modality import Modality
from semcont.engine.catalogue import file_keys, known_explainers
from semcont.models.hubs.names import is_hub
from semcont.questions.choose.words import listed
from semcont.report import style
from semcont.report.summary import short_name, with_weights
from semcont.verdict.merit import CONFIDENCE, PROBES
from semcont.verdict.terms import Terms

OUTCOMES = {True: "was trusted", False: "was not trusted", None: "was left undecided"}
_COUNTS = ("masks", "samples")


def where(request: Any, versions: Mapping[str, str], digest: str | None, weights: Mapping[str, str] = {}) -> str:
    """The model, semcont's version and the seed. `request` is a Request, or a record's arguments."""
    model, settings = request.model, request.settings
    facts = [f"commit {settings['model.revision']}"] if settings.get("model.revision") else []
    facts += [f"SHA-256 of {name}: {found}" for name, found in weights.items()]
    if digest and not weights:
        facts.append(f"semcont's digest of the network: {digest}")
    name = model if isinstance(model, str) and is_hub(model) else short_name(model)
    name += with_weights(settings) + (f" ({'; '.join(facts)})" if facts else "")
    return f"the model {name}, in {' '.join(filter(None, ['semcont', versions.get('semcont')]))} (seed {request.seed})"


def samples(counts: Sequence[int]) -> str:
    """Such as "384 to 768"."""
    return " to ".join(f"{one:,}" for one in sorted({min(counts), max(counts)})) if counts else ""


def explainer(name: str, settings: Mapping[str, Any], modality: Modality, counts: Sequence[int]) -> str:
    """Its title, with its samples for a map and each setting that is not the default."""
    facts = [f"{samples(counts)} samples a map"] if counts else []
    kind = known_explainers().get(name)
    for field, info in kind.model_fields.items() if kind else ():
        assert kind
        value = settings.get(key := f"{kind.prefix()}.{field}")
        is_left_out = field in modality.ignored_settings or key in file_keys() or (counts and field in _COUNTS)
        if value is not None and str(value) != str(info.default) and not is_left_out:
            facts.append(f"{key}={value}")
    return style.title(name) + (f" ({', '.join(facts)})" if facts else "")


def merit(terms: Terms, specificity: str = "") -> str:
    specificity = specificity or against_rivals(terms)
    return (
        f"A map's merit was the mean of its fidelity (the correlation of what it foretold with the effect on the "
        f"{terms.score} of {PROBES} pairs of opposite masks) and its specificity ({specificity})."
    )


def against_rivals(terms: Terms) -> str:
    return f"whether it changed for {terms.rival} as the model did"


def intervals(of: str = "Intervals") -> str:
    return f"{of} are at {CONFIDENCE:.0%}, and are not corrected for choosing the best."


def continuity(detail: str, seeds: bool) -> str:
    """A clause. `seeds` says whether their effect was measured."""
    source = "; ".join(filter(None, ["after Huang et al., 2024", detail]))
    return f"whether maps changed continuously ({source}){' and depended little on the seed' if seeds else ''}"


def without_maps(names: Sequence[str]) -> str:
    return f"{listed(map(style.title, names))} gave no maps." if names else ""


def frames(counts: Sequence[int]) -> str:
    return count(counts[0], "frame") if len(set(counts)) == 1 else f"{samples(counts)} frames"
