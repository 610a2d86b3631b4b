"""The model that a request asks for, not yet loaded, whatever its modality."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.settings import Settings
from semcont.core.tables import LabelSettings
from semcont.models import doubts
from semcont.models.hubs.revisions import pinned
from semcont.models.settings import ModelSettings, SoundModelSettings, TextModelSettings

Downloading = Callable[[float], object] | None
SETTINGS: dict[str, type[Settings]] = {"image": ModelSettings, "text": TextModelSettings, "audio": SoundModelSettings}
# Each has `fetch`, which brings a network into memory, and `load_classifier`, which takes that too.
_LOADERS = {
    "image": "semcont.models.loading",
    "text": "semcont.models.text.loading",
    "audio": "semcont.models.audio.loading",
}


@dataclass(frozen=True)
class ModelChoice:
    source: Any
    labels: str | Sequence[str] | None
    settings: Any  # of SETTINGS
    reading: LabelSettings
    kind: str = "image"
    is_fetched: bool = False  # the source is what `fetch` gave

    @classmethod
    def of(cls, request: Request) -> "ModelChoice":
        settings = request.settings
        own = SETTINGS[request.modality].parse(settings)
        if isinstance(own, ModelSettings):
            own = own.in_units_of(None if (white := settings.get("image.white")) is None else float(white))
        return cls(request.model, request.labels, own, LabelSettings.parse(settings), request.modality)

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
        return replace(self, source=source).adjusted({"model.revision": commit})

    def load(
        self, hint: Callable[[], Any], device: str = "cpu", downloading: Downloading = None, many_passes: bool = False
    ) -> Any:
        """`hint` is the source's. It gives the modality's own kind of Model, compiled only for `many_passes`.

        It may have doubts, which `engine.loading` ends.
        """
        choice = self if self.is_fetched else self.pinned()
        given = (choice.source, choice.settings, self.labels, device, hint, downloading, self.reading, many_passes)
        model: Model = import_module(_LOADERS[self.kind]).load_classifier(*given)
        names_two_classes = model.labels and model.labels[0] != f"not {model.labels[-1]}"
        if model.is_bare and not names_two_classes:
            model.doubts = [doubts.lone_output(model), *model.doubts]
        model.hint = hint
        model.decided = {"model.revision": commit} if (commit := choice.settings.revision) else {}
        return model

    def unrounded(self) -> "ModelChoice":
        """For explainers that draw no random samples, over which rounding would average out."""
        if getattr(self.settings, "precision", None) != "auto":
            return self
        return replace(self, settings=self.settings.model_copy(update={"precision": "float32"}))

    def in_memory(self, loaded: Model) -> "ModelChoice":
        """One that gives the `loaded` model on a machine without its files."""
        (settings,) = loaded.groups
        network = import_module(_LOADERS[self.kind]).fetch(replace(self, settings=settings).pinned().source, settings)
        in_the_network = {"weights": None} if isinstance(settings, ModelSettings) else {}
        settings = settings.model_copy(update=in_the_network)
        return replace(self, source=network, labels=loaded.labels, settings=settings, is_fetched=True)
