"""What runs on a Dask worker. It shares no files with the client, so everything arrives as bytes."""

import tempfile
import threading
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from distributed import WorkerPlugin, get_worker

from semcont.core.cache import Cache
from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.engine.input_files import PackedFiles, setting_files
from semcont.engine.planning import Plan
from semcont.engine.trial import Outcome, Trial, failed
from semcont.models.choice import ModelChoice

# One trial at a time in a process: a model uses every core by itself, and Grad-CAM's hooks cannot be shared.
_TURN = threading.Lock()


class ModelPlugin(WorkerPlugin):
    """The model, and the files that the settings name. Dask sends it to each worker once, latecomers too."""

    def __init__(self, model: Model, first: Plan, device: str, cache: bool) -> None:
        self.files = {key: PackedFiles(path) for key, path in setting_files(first.request.settings).items()}
        self.cache, self.is_closed = cache, False
        self._choice: ModelChoice | None = first.model.in_memory(model)
        self._notes, self._hint, self._device, self._many_passes = model.notes, model.hint(), device, first.many_passes
        self._version = metadata.version("semcont")

    def model(self) -> Model:
        """Loaded by the first trial, since `setup` would hold up the worker's heartbeat."""
        if (own := metadata.version("semcont")) != self._version:
            words = f"It has semcont {own}, not {self._version}. Install the same version everywhere."
            raise InputError(words, "version_mismatch")
        if self._choice:
            model = self._choice.load(lambda: self._hint, self._device, many_passes=self._many_passes)
            # What was assumed was settled by the client. Only what concerns this machine's device is new.
            model.notes = [*self._notes, *(note for note in model.runtime.notes if note not in self._notes)]
            self._model, self._choice = model, None
        return self._model

    def teardown(self, worker: object) -> None:
        self.is_closed = True


def run_trial(plugin_name: str, trial: Trial, source: PackedFiles | None) -> Outcome:
    """Raises only if this worker can run no trial at all."""
    plugin = get_worker().plugins[plugin_name]
    assert isinstance(plugin, ModelPlugin)
    with _TURN, tempfile.TemporaryDirectory() as folder:
        request = trial.request.adjusted({key: one.unpack(Path(folder, key)) for key, one in plugin.files.items()})
        if source:
            path = source.unpack(Path(folder, "source"))
            request = replace(request, input=path) if request.series is None else replace(request, series=[path])
        steps = trial._replace(request=request).run(plugin.model(), Cache() if plugin.cache else None)
        try:
            while not plugin.is_closed:  # Dask cannot stop a task whose client has left
                next(steps)
        except StopIteration as end:
            return end.value
        return failed("It was stopped.")
