"""Explaining many inputs, a trial for each."""

import os
import uuid
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from semcont.core.errors import InputError, Note
from semcont.core.folders import FINISHED
from semcont.core.model import Model
from semcont.core.paths import without_folders
from semcont.core.request import written
from semcont.engine import privacy
from semcont.engine.input_files import Snapshot, is_file
from semcont.engine.inputs import notes_on_reading
from semcont.engine.planning import Plan
from semcont.engine.preparing import library_versions, resolved
from semcont.engine.progress import Progress
from semcont.engine.requests import given_in, named_files
from semcont.engine.scheduler import open_scheduler
from semcont.engine.signature import Signature
from semcont.engine.target import settled_target
from semcont.engine.trial import Trial, first_readable
from semcont.models.labels.names import ClassNames
from semcont.questions.choose.record import plain
from semcont.questions.explain import saved
from semcont.questions.explain.averages import averages
from semcont.questions.explain.mapping import Draw, MapTrial, check_contrast
from semcont.questions.explain.question import Question
from semcont.questions.explain.record import About, Explanation, Gallery, Guess, Home, Method, Options
from semcont.questions.sweep import Sweep
from semcont.store.inputs import with_file_settings
from semcont.store.output import check_writable
from semcont.store.trial_files import OVERLAYS, RAW, FileStore

_LOOKED_AT = 8  # inputs, to see whether the model is fed wrongly


def first_plan(asked: Question) -> Plan:
    """Of the input to load the model with."""
    return first_readable(asked.inputs, lambda name: asked.plan(asked.inputs[name]), asked.modality.noun)


def check_apart(asked: Question, folder: Path) -> None:
    """Results among the inputs would be taken for some, or hide their folder from the next search."""
    home = Path(os.path.realpath(folder))
    is_searched = is_file(asked.many) and home.is_relative_to(os.path.realpath(asked.many))
    filled = [home] if is_searched else [home / RAW, home / OVERLAYS]
    sources = filter(is_file, asked.inputs.values()) if asked.modality.inputs_are_files else ()
    for parent in {os.path.dirname(source) for source in sources}:
        if any(Path(os.path.realpath(parent)).is_relative_to(one) for one in filled):
            raise InputError("The results would lie among the inputs. Choose another --out.", "out_is_input")


class Explaining:
    """Iterate `steps` for as long as you like, and then take the `gallery` of what is finished."""

    def __init__(
        self,
        asked: Question,
        home: Home,
        draw: Draw,
        device: str = "auto",
        cache: bool = True,
        scheduler: str | None = None,
    ) -> None:
        self.asked, self._home, self._draw = asked, home, draw
        self._device, self._cache, self._address = device, cache, scheduler
        self.has_begun = False
        self._occasion = uuid.uuid4().hex

    @property
    def resumed(self) -> int:
        return self._sweep.resumed

    def steps(self) -> Generator[Progress[None], None, None]:
        asked, folder = self.asked, self._home.path
        self._check_folder()
        first = first_plan(asked)
        with open_scheduler(first, self._address, self._device, self._cache, folder) as scheduler:
            self._prepare(first, scheduler.model)
            self.has_begun = True
            yield from self._sweep.steps(scheduler, asked.inputs, f"{asked.modality.noun}s")
        if len(self._sweep.errors) == len(asked.inputs):
            name, why = next(iter(self._left_out().items()))
            raise InputError(f"No {asked.modality.noun} could be explained. {name}: {why}", "no_maps")
        yield Progress(1, "Done", None)

    def _check_folder(self) -> None:
        folder = self._home.path
        check_apart(self.asked, folder)
        saved.output(folder).check(self.asked.files())
        for name in (FINISHED, RAW, OVERLAYS):
            check_writable(folder / name)

    def _prepare(self, first: Plan, model: Model) -> None:
        """Mistakes that would fail every input are refused before the first."""
        asked, request = self.asked, self.asked.request
        if request.judged and (change := Signature.model_validate(request.judged).difference(model)):
            raise InputError(
                f"This is no longer the model that the answer judged: {change}. Choose an explainer for it again, "
                "or name the model and an explainer without the answer.",
                "other_model",
            )
        self._notes = [*model.notes, *asked.notes, *self._pick_explainers(first, model)]
        self._notes += [] if request.judged else self._on_feeding(first, model)
        target, self._against = (settled_target(one, model) for one in (request.target, request.against))
        if not model.task.has_own_targets:
            check_contrast(target, self._against, model)
        self._options = replace(asked.options.adjusted(model.settled), target=target)
        self._signature, self._has_classes = Signature.of(model), model.task.has_classes
        self._outputs = None if model.task.has_own_targets else model.classes
        self._labels = None if model.task.has_own_targets else model.labels
        self._truths = self._true_classes(model) if self._has_classes else {}
        # Each explainer's own settings are in its part of a key, and compiling changes no map.
        groups = ("model", "labels", "evidence", request.modality)
        settings = {key: value for key, value in self._options.settings.items() if key.startswith(groups)}
        store = FileStore(self._home.path, replace(self._options, settings=settings | {"model.compile": None}), model)
        self._sweep = Sweep(store, self._trial, self._key)

    def _pick_explainers(self, first: Plan, model: Model) -> list[Note]:
        explainers, declined = resolved(first, model)
        self._explainers = [one for name, one in explainers.items() if name not in declined]
        if not self._explainers or (self.asked.request.judged and next(iter(explainers)) in declined):
            raise InputError(" ".join([*declined.values(), "Name another explainer."]), "no_explainer")
        notes = list(declined.values())
        if not self.asked.request.explainers:
            quickest = self._explainers[0]
            words = f"{quickest.title} is used, as the quickest. To learn which suits the model, choose first."
            self._explainers, notes = [quickest], [Note(words, "explainer_assumed")]
        return [*notes, *(Note(one.caution, "explainer_caution") for one in self._explainers if one.caution)]

    def _on_feeding(self, first: Plan, model: Model) -> list[Note]:
        frames = []
        for one in islice(first.inputs, _LOOKED_AT):
            with suppress(InputError, OSError):
                frames.append(one.frame(model.form))
        with suppress(InputError):
            found = (
                self.asked.modality.check_feeding(model, frames, self.asked.options.settings, False) if frames else []
            )
            return [note for note in found if note.code != "one_class"]  # a folder may well hold one
        return []

    def _true_classes(self, model: Model) -> dict[str, Guess]:
        """From the nearest folder that is named after a class."""
        names, found = ClassNames(model.labels, model.classes), {}
        for name, source in self.asked.inputs.items() if self.asked.modality.inputs_are_files else ():
            folders = [*reversed(PurePosixPath(name).parts[:-1])]
            folders = folders or ([os.path.basename(os.path.dirname(source))] if is_file(source) else [])
            truth = next((one for one in map(names.of_folder, folders) if one is not None), None)
            if truth is not None:
                found[name] = Guess(output=truth, label=model.label(truth), score=1)
        is_chance = not model.labels and len({one.output for one in found.values()}) < 2  # a lone folder called 1
        return {} if is_chance else found

    def _called(self, name: str) -> str:
        return self.asked.codes.get(name, name)

    def _trial(self, name: str) -> Trial:
        evaluate = MapTrial(self._called(name), self._explainers, self._against, self.asked.is_checked, self._draw)
        return Trial(replace(self._options, input=self.asked.inputs[name]), evaluate)

    def _key(self, name: str, snapshot: Snapshot) -> str:
        """A map that held is kept when further explainers are named, so that those run only where one failed."""
        store, explainers = self._sweep.store, self._explainers
        # Nothing tells when the code of a function has changed.
        more = self._called(name), self._against, None if all(one.cached for one in explainers) else self._occasion
        for number in range(1, len(explainers)):
            earlier = store.get(key := store.key(snapshot, explainers[:number], *more))
            if earlier and earlier["explanation"]["trusted"] is not False:
                return key
        return store.key(snapshot, explainers, *more)

    def _left_out(self) -> dict[str, str]:
        asked, found = self.asked, {}
        for name, why in self._sweep.errors.items():
            source = asked.inputs[name]
            why = privacy.nameless_error(why, source) if name in asked.codes else why
            found[self._called(name)] = without_folders(why, [source, *named_files(asked.options)])
        return found

    def _finished(self, changes: list[tuple[str, Note]]) -> Iterator[Explanation]:
        for name in self.asked.inputs:
            if "explanation" in (outcome := self._sweep.outcome(name)):
                changes += [(self._called(name), Note(*note)) for note in outcome["notes"]]
                files = {"map_file": outcome["files"][RAW][0], "overlay_file": outcome["files"][OVERLAYS][0]}
                known = {"name": self._called(name), "truth": self._truths.get(name), "trial": self._sweep.keys[name]}
                yield Explanation.model_validate(outcome["explanation"] | files | known)

    def gallery(self) -> Gallery:
        asked, changes = self.asked, list[tuple[str, Note]]()
        explanations, left_out = list(self._finished(changes)), self._left_out()
        about = About(
            options=self._recorded(),
            explainers={one.name: Method(title=one.title, settings=plain(one.flat())) for one in self._explainers},
            is_checked=asked.is_checked,
            is_judged=bool(asked.request.judged),
            has_classes=self._has_classes,
            outputs=self._outputs,
            labels=self._labels,
            pending=len(asked.inputs) - len(explanations) - len(left_out),
            left_out=left_out,
            notes=[
                without_folders(note, named_files(asked.options)) for note in (*self._notes, *notes_on_reading(changes))
            ],
            averages=[],
            signature=self._signature,
            versions=library_versions(),
        )
        found = Gallery(explanations, about, self._home)
        about.averages = averages(found)
        return found

    def _recorded(self) -> Options:
        settings = with_file_settings(plain(self._options.settings), lambda value, _: privacy.withheld(value))
        options: dict[str, Any] = written(
            given_in(
                replace(self._options, settings=settings, like=privacy.withheld(self._options.like), explainers=())
            )
        )
        return Options.model_validate(options | {"explainers": [one.name for one in self._explainers]})
