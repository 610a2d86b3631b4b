"""The settings that advice can name, for a run's explainers and its variation."""

from contextlib import suppress

from semcont.core.errors import InputError
from semcont.core.explainer import Perturbing
from semcont.core.request import Request
from semcont.core.settings import Settings
from semcont.engine.catalogue import catalogue, known_explainers
from semcont.verdict.advice import Lever, Profile


def profile(name: str, request: Request) -> Profile:
    """What advice needs to know of an explainer. `request` is a trace's, with every setting written out."""
    kind, reach = known_explainers().get(name), _range(request)
    with suppress(InputError):  # a plug-in may have changed its settings since the run was saved
        if kind:
            explainer = kind.parse(request.settings)
            samples = _lever(explainer, "masks") or _lever(explainer, "samples")
            cuts_anew = getattr(explainer, "segmentation", None) in ("slic", "quickshift")
            cuts_anew &= "segmentation" not in catalogue(request.modality).modality.ignored_settings
            steadier = f"{kind.prefix()}.segmentation=soft" if cuts_anew else None
            return Profile(kind.title, explainer.cost, samples, reach, steadier, isinstance(explainer, Perturbing))
    return Profile(name, range=reach)


def _range(request: Request) -> Lever | None:
    kind = catalogue(request.modality).variations.get(request.variation or "")
    lever = _lever(kind.parse(request.settings), "end") if kind else None
    window = request.settings["scoring.window"]
    if lever and window:  # frames beyond it are not scored
        return Lever(lever.key, lever.value, min(abs(lever.limit), window))
    return lever


def _lever(group: Settings, field: str) -> Lever | None:
    value = getattr(group, field, None)
    if field not in type(group).model_fields or not isinstance(value, int | float) or not value:
        return None
    bound = "le" if value > 0 else "ge"
    limits = [getattr(rule, bound) for rule in type(group).model_fields[field].metadata if hasattr(rule, bound)]
    return Lever(f"{group.prefix()}.{field}", value, limits[0] if limits else 100 * value)
