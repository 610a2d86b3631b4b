"""The model that a request asks for, and the steps that load it, whatever its modality."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.errors import InputError
from semcont.core.memory import release
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.runtime import Wanted
from semcont.core.tables import LabelSettings
from semcont.models import doubts
from semcont.models.hubs.revisions import pinned
from semcont.models.labels.names import counted, problem_type, words_in
from semcont.models.labels.naming import name_outputs
from semcont.models.loading import Downloading, Loading, Parts
from semcont.models.stated import Stated, stated_by
from semcont.runtimes.compiling import compiled_for_speed
from semcont.runtimes.devices import choose_device
from semcont.runtimes.examination import examine_passes
from semcont.tasks.known import selection, task_of


@dataclass(frozen=True)
class ModelChoice:
    source: Any  # a name, a path, or a network in memory
    modality: Modality = field(repr=False)
    settings: Any  # of the loader's class
    labels: str | Sequence[str] | None = None
    reading: LabelSettings = field(default_factory=LabelSettings)
    is_fetched: bool = False  # the source is what the loader fetched
    likes: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)  # with it, those of the loaded model

    @classmethod
    def of(cls, request: Request, modality: Modality) -> "ModelChoice":
        settings = request.settings
        if request.like is not None and (returns := settings.get("model.returns", "auto")) != "embedding":
            if returns != "auto":
                words = (
                    f"An input is compared with others by its embedding. Leave out like, or model.returns={returns}."
                )
                raise InputError(words, "setting_misfit", "model.returns")
            settings = {**settings, "model.returns": "embedding"}
        return cls(
            request.model, modality, modality.loader.parsed(settings), request.labels, LabelSettings.parse(settings)
        )

    def adjusted(self, settings: Mapping[str, Any]) -> "ModelChoice":
        fields = {key.removeprefix("model."): value for key, value in settings.items()}
        return replace(self, settings=self.settings.model_copy(update=fields))

    def pinned(self) -> "ModelChoice":
        """With a hub model fixed to a commit: the newest, unless the name or the settings give a revision."""
        revision, has_own_weights = self.settings.revision, getattr(self.settings, "weights", None)
        source, commit = (self.source, None) if has_own_weights else pinned(self.source, revision)
        if revision and not commit:
            words = "model.revision is for weights that come from the hub. Leave it unset."
            raise InputError(words, "setting_misfit", "model.revision")
        return replace(self, source=source).adjusted({"revision": commit})

    def unrounded(self) -> "ModelChoice":
        """For explainers that draw no random samples, over which rounding would average out."""
        return self.adjusted({"precision": "float32"}) if self.settings.precision == "auto" else self

    def in_memory(self, loaded: Model) -> "ModelChoice":
        """One that gives the `loaded` model on a machine without its files."""
        network = replace(self, settings=loaded.settings).pinned()._fetch(None)
        own = replace(self, source=network, settings=loaded.settings, is_fetched=True, likes=loaded.likes)
        own = replace(own, labels=None if loaded.task.labels else loaded.labels)
        return own.adjusted({"weights": None}) if hasattr(own.settings, "weights") else own  # they are in the network

    def load(
        self, hint: Callable[[], Any], device: str = "cpu", downloading: Downloading = None, many_passes: bool = False
    ) -> Model:
        """It is compiled only for `many_passes`. It may have doubts, which `engine.loading` ends."""
        choice, device = self if self.is_fetched else self.pinned(), choose_device(device)
        parts, stated = choice._open(hint, device, downloading)
        release()  # the runtime has its own copy of the network, and compiling makes more
        preprocessor, runtime = parts.preprocessor, parts.runtime
        findings = examine_passes(runtime, preprocessor.sample, preprocessor.advice)
        settings = parts.settings.model_copy(update={"output": runtime.output})
        returns = settings.returns
        if runtime.selection:
            settings = settings.model_copy(update={"returns": runtime.selection.returns})
        exact = settings.model_copy(update={"precision": "float32"})
        told = {"named": _count(stated.labels), "labels": self._words} if runtime.selection else {}
        model = Model(preprocessor, runtime, parts.task or task_of(settings.flat()), exact, returns=returns, **told)
        model.notes = [note for note in model.task.notes if not (stated.published and note.code == "softmax_assumed")]
        name_outputs(model, parts.labels or self.labels, stated.labels, self.reading)
        model.doubts = [*doubts.of_the_output(model), *parts.doubts(model)]

        # Nothing is compiled before a question, which should come at once.
        quick, settings = compiled_for_speed(
            runtime, settings, device, preprocessor.sample, many_passes and not model.doubts
        )
        commit = {"model.revision": settings.revision} if settings.revision else {}
        notes = [*quick.notes, *model.notes, *findings, *parts.notes]
        return model.replaced(runtime=quick, settings=settings, notes=notes, hint=hint, decided=commit).like(self.likes)

    def _words(self) -> list[str] | None:
        return None if self.labels is None else words_in(self.labels)

    def _fetch(self, downloading: Downloading) -> Any:
        if not isinstance(self.source, str):
            return self.source
        return self.modality.loader.fetch(self.source, self.settings, self.modality.name, downloading)

    def _open(self, hint: Callable[[], Any], device: str, downloading: Downloading) -> tuple[Parts, Stated]:
        if self.modality.loader.needs_input:
            hint()
        stated = stated_by(network := self._fetch(downloading))
        if isinstance(self.labels, str):
            stated = replace(stated, problem=problem_type(Path(self.labels)) or stated.problem)
        settings = self.settings
        if settings.returns == "auto":
            settings = settings.model_copy(update={"returns": stated.returns})
        if settings.pooling == "auto" and stated.pooling:
            settings = settings.model_copy(update={"pooling": stated.pooling})
        task, loader = task_of(settings.flat()), self.modality.loader

        def again(changes: Mapping[str, Any]) -> Model:
            return self.adjusted(changes).load(hint, device)

        select = partial(selection, settings.returns, settings.output, loader.locates)
        wanted = Wanted(settings.output, task.reads_logits, task.takes_any_shape, loader.along_time, select)
        return loader.open(network, Loading(settings, stated, wanted, device, hint, again, self._words)), stated


def _count(labels: list[str] | str | None) -> int | None:
    with suppress(InputError):  # it is noted when the classes are named
        return (labels and len(counted(labels, "") if isinstance(labels, str) else labels)) or None
    return None
