"""What all series of a study share. A finished one is filed under it, so that nothing stale is reused."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import metadata

from semcont.core.digests import key
from semcont.core.explainer import Explainer
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.engine.catalogue import version_of
from semcont.engine.requests import given_in
from semcont.engine.target import asked_class
from semcont.questions.study import sources
from semcont.verdict.correlations import CORRELATIONS
from semcont.verdict.distances import DISTANCES

_OUTCOME_VERSION = 4  # raise it when the same inputs give other scores


def written_out(options: Request, classifier: Model) -> Request:
    """With the choices made as the model loaded, so that a series repeated by itself is run as it was here."""
    # How the truth table is read changes no series, so it must not make any run again.
    settings = {name: value for name, value in options.settings.items() if not name.startswith("truth.")}
    settings |= classifier.settled
    target = None if options.target is None else asked_class(options.target, classifier)
    return replace(options, settings=settings, target=target)


def shared_key(options: Request, classifier: Model, explainers: Iterable[Explainer]) -> str:
    settings = options.settings
    return key(
        {name: value for name, value in given_in(options).items() if name not in ("model", "labels", "settings")},
        {name: str(value) for name, value in settings.items() if not sources.is_file(value)},
        {name: sources.fingerprint(path) for name, path in sources.setting_files(settings).items()},
        [classifier.identity, classifier.labels],
        [metadata.version("semcont"), _OUTCOME_VERSION, list(DISTANCES), list(CORRELATIONS)],
        [version_of(explainer) for explainer in explainers],
    )
