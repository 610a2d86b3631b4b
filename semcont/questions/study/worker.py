"""What runs on a Dask worker. It shares no files with the client, so everything arrives as bytes."""

import tempfile
import threading
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from distributed import WorkerPlugin, get_worker

from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.engine.catalogue import catalogue
from semcont.models.choice import ModelChoice
from semcont.questions.study import sources
from semcont.questions.study.outcome import Outcome, compute
from semcont.questions.study.plan import Member, request_for

# One series at a time in a process: a model uses every core by itself, and Grad-CAM's hooks cannot be shared.
_TURN = threading.Lock()


class Kit(WorkerPlugin):
    """The model and what else all series share. The scheduler hands it to each worker once, latecomers too."""

    def __init__(self, classifier: Model, options: Request, device: str, cache: bool, many_passes: bool) -> None:
        self.choice: ModelChoice | None = ModelChoice.of(options, catalogue(options.modality).modality).in_memory(
            classifier
        )
        self.notes, self.hint = classifier.notes, classifier.hint()
        self.files = {key: sources.pack(path) for key, path in sources.setting_files(options.settings).items()}
        self.options, self.device, self.cache = options, device, cache
        self.many = many_passes
        self.version = metadata.version("semcont")
        self._classifier: Model | None = None

    def classifier(self) -> Model:
        """Loaded by the first task, since `setup` would hold up the worker's heartbeat."""
        if (own := metadata.version("semcont")) != self.version:
            raise InputError(
                f"It has semcont {own}, not {self.version}. Install the same version everywhere.", "version_mismatch"
            )
        if self._classifier is None:
            self._classifier, self.choice = self._load(), None
        return self._classifier

    def _load(self) -> Model:
        assert self.choice
        classifier = self.choice.load(lambda: self.hint, self.device, many_passes=self.many)
        # What was assumed was settled by the client. Only what concerns this machine's device is new.
        own = [note for note in classifier.runtime.notes if note not in self.notes]
        classifier.notes = [*self.notes, *own]
        return classifier


def run_series(kit_name: str, member: Member, parcel: sources.Parcel | None) -> Outcome:
    """Raises only if this worker can run no series at all."""
    kit = get_worker().plugins[kit_name]
    assert isinstance(kit, Kit)
    with _TURN, tempfile.TemporaryDirectory() as folder:
        files = {key: sources.unpack(content, Path(folder, key)) for key, content in kit.files.items()}
        source = sources.unpack(parcel, Path(folder, "source")) if parcel else member.source
        here = replace(member, source=source, settings={**member.settings, **files})
        request = request_for(kit.options, here)
        steps = compute(kit.classifier(), request, kit.cache)
        try:
            while True:
                next(steps)
        except StopIteration as end:
            return end.value
