"""A model joins a modality's preprocessor, a runtime and a task. It is all that the engine and the explainers see."""

import copy
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, Self

import numpy as np

from semcont.core.digests import digest, key
from semcont.core.doubts import Doubt
from semcont.core.errors import Declined, InputError, Note
from semcont.core.locating import Locating
from semcont.core.preprocessing import Alternatives, Forward, Preprocessor
from semcont.core.runtime import AtLayer, Attention, AttentionGradients, Batch, ModelFailed, Native, Runtime, main_input
from semcont.core.shared_passes import SharedPasses
from semcont.core.task import Outputs, Target, Task

# Builds some rows of a long list of inputs, so that the whole list is never in memory.
Batches = Callable[[slice], Native]
# From a frame and a target to a layer's feature maps, and the gradient of the target's logit there.
LayerGradients = Callable[[np.ndarray, Target], tuple[np.ndarray, np.ndarray]]
# float32 arithmetic moves a logit by about this share of its size. A smaller change is no change.
ROUNDING = 1e-5
WITH_GRADIENT = 3  # what a forward and a backward pass cost together, in forward passes
_MOST_SCORES = 2**19  # in a batch, so that memory does not grow with the classes


class Model:
    labels: list[str] | None = None
    notes: Sequence[Note] = ()
    doubts: Sequence[Doubt] = ()  # it must not be explained while it has any
    decided: Mapping[str, Any] = {}  # the settings that the user's inputs gave, and the commit of a hub model
    hint: Callable[[], Any]  # that of the input which it was loaded with
    classes = 1  # how many scores it gives an input
    likes: Mapping[str, np.ndarray] = {}  # the frames that an embedding is compared with, by name
    tied: Mapping[str, Locating] = {}  # the task on each frame of its series, by digest, where targets have places
    _watch: Callable[[], None] | None = None
    _shared: SharedPasses | None = None

    def __init__(self, preprocessor: Preprocessor, runtime: Runtime, task: Task, settings: Any, **told: Any) -> None:
        """`settings` are its model settings, with every automatic choice made. `told` are fields of `Outputs`."""
        shapes = runtime.selection.shapes if runtime.selection else {}
        task = task.shaped(shapes, runtime.plane, settings)
        self.preprocessor, self.runtime, self.settings = preprocessor, runtime, settings
        self.task = (
            Task() if isinstance(task, Locating) else task
        )  # which needs the outputs whole to learn their layout
        self.structure, raw = runtime.structure, self.probed(preprocessor.probes)
        seen = Outputs(raw, runtime.ending, **told, are_bounded=lambda: self._are_bounded(raw), shapes=shapes)
        self.task = task.fitted(seen)
        scores = self.task.scores(self.task.reduced(raw) if isinstance(task, Locating) else raw)
        self.classes, self.labels = scores.shape[1], self.task.labels

    def probed(self, probes: np.ndarray) -> np.ndarray:
        """The network's outputs for inputs that are laid out as the preprocessor's own."""
        return self._outputs(lambda rows: self.put(probes[rows]), range(len(probes)), self.runtime.forward)

    def _are_bounded(self, raw: np.ndarray) -> bool:
        def in_unit_range(values: np.ndarray) -> bool:
            return not ((values < 0) | (values > 1.001)).any()

        if self.runtime.ending == "linear" or not in_unit_range(raw):
            return False
        with suppress(Exception):  # a model may refuse them
            return (extremes := self.preprocessor.extremes()) is None or in_unit_range(self.runtime.outputs(extremes))
        return True

    # What it is.

    @property
    def form(self) -> Any:
        return self.preprocessor.form

    @property
    def digest(self) -> str:
        return self.runtime.digest

    @property
    def precision(self) -> str:
        return self.settings.precision

    @property
    def batch_size(self) -> int:
        size = self.preprocessor.batch_size or self.runtime.batch_size
        if self.runtime.device != "cpu":  # whose own size shrinks until it fits
            size = min(size, self.runtime.batch_size)
        return max(1, min(size, _MOST_SCORES // self.classes))

    @property
    def identity(self) -> str:
        """A digest of all that decides the scores, but for the device's rounding."""
        network = (self.digest, self.runtime.output, *filter(None, [self.preprocessor.context]))
        return key(network, self.preprocessor.identity, self.task.name, self.task.identity, self.precision)

    @property
    def fingerprint(self) -> str:
        """The identity, and how it is run, since each runtime rounds in its own way."""
        runtime = self.runtime
        return f"{self.identity} {runtime.device} {type(runtime).__name__} {self.settings.compile}{runtime.edition}"

    @property
    def settled(self) -> dict[str, Any]:
        """The choices made as it loaded that a series, repeated by itself, must be given."""
        names = [*self.settings.settled, *(["returns"] if self.settings.returns != "auto" else [])]
        return {f"model.{name}": getattr(self.settings, name) for name in names} | dict(self.decided)

    @property
    def may_vote(self) -> bool:
        """A forest's probabilities are shares of votes. They reach 0 and 1, where a log-odds means nothing."""
        return self.preprocessor.may_feed_a_forest and not self.task.of_logits

    def as_judged(self, scores: np.ndarray) -> np.ndarray:
        return self.task.terms.shown(scores) if self.may_vote else scores

    def label(self, target: Target | int) -> str:
        return self.task.label(self.labels, target, self.classes)

    def leading(self, scores: np.ndarray) -> list[tuple[str, float]]:
        """The likeliest classes or the first values, as they are shown."""
        return [(self.label(index), float(self.task.terms.shown(scores[index]))) for index in self.task.leading(scores)]

    def answer(self, scores: np.ndarray) -> str:
        return "; ".join(self.task.stating(*one) for one in self.leading(scores))

    # Copies that differ in one thing.

    def replaced(self, **parts: Any) -> Self:
        other = copy.copy(self)
        vars(other).update(parts)
        return other

    def adjusted(self, **fields: Any) -> Self:
        """With other values for settings that leave the network as it is."""
        settings = self.settings.model_copy(update=fields)
        other = self.replaced(settings=settings, preprocessor=self.preprocessor.under(settings))
        return other if other.preprocessor.identity == self.preprocessor.identity else other.like(self.likes)

    def like(self, frames: Mapping[str, np.ndarray]) -> Self:
        """Whose scores are an input's likeness to these."""
        if not frames:
            return self
        vectors = np.concatenate([self.probed(self.preprocessor.inputs(one[None])) for one in frames.values()])
        task = self.task.like(list(frames), vectors, key([digest(one) for one in frames.values()]))
        return self.replaced(task=task, labels=task.labels, classes=len(frames), likes=frames)

    def about(self, reference: np.ndarray, at: Sequence[float] | None = None) -> Self:
        """For this frame. A recogniser's targets are the words that it hears there, and a detector's what it finds."""
        task, tied = self.task.about(reference), {}
        if isinstance(task, Locating):
            task = tied[digest(reference)] = task.found(self.unreduced(reference), reference.shape[:2], self.labels, at)
        return self.with_task(task).replaced(tied=tied)

    def with_task(self, task: Task) -> Self:
        return self.replaced(task=task, **{"labels": task.labels, "classes": len(task.labels)} if task.labels else {})

    def at(self, frame: np.ndarray) -> Self:
        """For one frame of its series, and altered copies of that. Itself, unless its targets have places."""
        task = self.tied.get(digest(frame), self.task) if self.tied else self.task
        return self if task is self.task else self.replaced(task=task)

    def watched(self, watch: Callable[[], None]) -> Self:
        """It calls `watch` before each batch, which may raise to stop a long stream."""
        return self.replaced(_watch=watch)

    def uncached(self) -> Self:
        return self.replaced(preprocessor=self.preprocessor.uncached())

    def with_shared_passes(self, layer: str | None = None) -> Self:
        """On it, all that looks at a frame's stages, gradient or attention shares one forward pass, and one backward
        pass for each target. It remembers the last few frames, so ask for one frame's maps one after another.
        With a `layer`, only what looks at that one does.
        """
        return self if self._shared else self.replaced(_shared=SharedPasses(self.runtime, layer))

    def in_float32(self) -> Self | None:
        """With its random samples unrounded, if it has rounded them and no other input."""
        return None if self.precision == "float32" or not self.settings.compile else self.adjusted(precision="float32")

    # Scores.

    def put(self, array: np.ndarray) -> Native:
        """Where inputs are perturbed."""
        return self.runtime.put(array) if self.preprocessor.on_device else array

    def put_frames(self, frames: np.ndarray) -> Native:
        return self.put(self.preprocessor.inputs(frames))

    def take(self, table: Native, columns: Native) -> Native:
        """`table[:, columns]`."""
        return self.runtime.take(table, columns) if self.preprocessor.on_device else table[:, columns]

    def scores(self, frames: np.ndarray, altered: bool = False) -> np.ndarray:
        """(N, K), for N frames. Those that an explainer has altered may take a quicker way."""
        known = [self.tied.get(digest(frame)) for frame in frames] if self.tied and not altered else [None]
        if all(known):
            return self.task.scores(np.array([task.here for task in known if task]))
        run = self.runtime.forward_quickly if altered else self.runtime.forward
        return self.task.scores(self._outputs(lambda rows: self.put_frames(frames[rows]), range(len(frames)), run))

    def unreduced(self, frame: np.ndarray) -> np.ndarray:
        """(M,): the network's outputs as they are."""
        return self.replaced(task=Task()).probed(self.preprocessor.inputs(frame[None]))[0]

    def scores_of(self, frame: np.ndarray) -> np.ndarray:
        """(K,), from the frame's shared pass if there is one."""
        with self.runtime.exclusive():
            outputs = self._shared.outputs(self._batch_of(frame)) if self._shared else None
        return (self.scores(frame[None]) if outputs is None else self.task.scores(self.task.reduced(outputs)))[0]

    def stream(self, make: Batches, count: int, targets: Sequence[Target], sampled: bool = False) -> np.ndarray:
        """(count, len(targets)): the scores of inputs that are built a batch at a time, as `put_frames` lays them.

        Those that are `sampled` at random run at `precision`, since their rounding averages out.
        """
        run = self.runtime.forward_samples if sampled and self.precision != "float32" else self.runtime.forward_quickly
        block = max(self.batch_size, 2 * _MOST_SCORES // self.classes)
        blocks = (range(start, min(count, start + block)) for start in range(0, count, block))
        return np.concatenate([self.task.columns(self._outputs(make, rows, run), targets) for rows in blocks])

    def _outputs(self, make: Batches, rows: range, run: Forward) -> np.ndarray:
        runtime, is_exact = self.runtime, run == self.runtime.forward or self.precision == "float32"
        is_rounded = not is_exact and (run == runtime.forward_samples or not self.settings.compile)

        def forward(batch: Batch) -> Native:
            count = len(main_input(batch))
            feeds = {name: np.repeat(row[None], count, axis=0) for name, row in self.task.feeds.items()}
            return self.task.reduced(run(runtime.put(batch | feeds if feeds else batch)))

        def of(some: slice) -> Native:
            if self._watch:
                self._watch()
            with runtime.exclusive():
                if not isinstance(made := make(some), Alternatives):
                    return self.preprocessor.run(made, forward, is_rounded)
                raw = runtime.get(self.preprocessor.run(made.inputs, forward, is_rounded))
                return self.task.mean(raw.reshape(-1, made.each, raw.shape[1]))

        while True:
            size = self.batch_size
            batches = [slice(first, min(rows.stop, first + size)) for first in rows[::size]]
            workers = min(runtime.workers, len(batches))
            try:
                # All are started before any is fetched, so that a GPU never waits between batches.
                with ThreadPoolExecutor(workers) as pool:  # its own, so that no job queues behind another's batches
                    results = list((pool.map if workers > 1 else map)(of, batches))
                return np.concatenate([runtime.get(result) for result in results])
            except InputError:
                raise
            except Exception as error:
                if not runtime.back_off(error):
                    raise ModelFailed(error, self.preprocessor.advice) from error

    # The inside of the network. Each raises Declined if it cannot be reached.

    def layers(self) -> list[str]:
        """The feature maps that a CAM can use, first to last."""
        return self.runtime.layers()

    def default_layer(self) -> str:
        return self.runtime.default_layer()

    def stages(self) -> list[str]:
        """The few layers that are worth a contest, first to last. The last is the default."""
        return self.runtime.stages()

    def _batch_of(self, frame: np.ndarray) -> Batch:
        return self.runtime.put(self.preprocessor.batch(self.put_frames(frame[None])))

    def layer_gradients(self, layer: str, each_place: bool = False) -> LayerGradients:
        """The gradient is its mean over each feature map, unless `each_place`."""
        self.task.logit(Target(0))
        shared = self._shared if self._shared and self._shared.reaches(layer) else None

        @cache
        def alone() -> AtLayer:
            return self.runtime.layer_gradients(layer) if each_place else self.runtime.mean_layer_gradients(layer)

        if not shared:
            alone()  # so that it declines at once

        def gradients(frame: np.ndarray, target: Target) -> tuple[np.ndarray, np.ndarray]:
            with self.runtime.exclusive():
                batch, logit = self._batch_of(frame), self.task.logit(target)
                if not (shared and (found := shared.at_layer(layer, batch, logit))):
                    return alone()(batch, logit)
            features, slopes = found
            return features, slopes if each_place else slopes.mean(axis=(1, 2), dtype=np.float64)

        return gradients

    def input_gradients(
        self, frame: np.ndarray | None = None, of_a_frame: bool = False
    ) -> Callable[[np.ndarray, Target], np.ndarray]:
        """A function from points of the modality's `Space` near a frame, and a target, to its logit's gradient.

        With `of_a_frame` it takes one point, that of an unaltered frame, whose pass may be shared.
        """
        self.preprocessor.need_gradients()
        self.runtime.need_gradients(of_input=True)
        self.task.logit(Target(0))
        compute = self.runtime.input_gradients()
        preprocessor = self.preprocessor if frame is None else self.preprocessor.about(frame)

        def gradients(points: np.ndarray, target: Target) -> np.ndarray:
            def at(batch: Batch) -> np.ndarray:
                batch, logit = self.runtime.put(batch), self.task.logit(target)
                found = self._shared.gradients(batch, logit) if self._shared and of_a_frame else None
                return (found.input if found and found.input is not None else compute(batch, logit)).astype(np.float64)

            if self._watch:
                self._watch()
            with self.runtime.exclusive():
                return preprocessor.gradients(points, at)

        return gradients

    def attention(self) -> Callable[[np.ndarray], Attention]:
        """A function from a frame."""
        if self.runtime.locates:
            raise Declined("its scores come from many tokens, and not from one that sums up the input")
        if self.runtime.sample.ndim != 4:
            raise Declined("it follows the attention between a picture's patches")
        alone = cache(self.runtime.attention)

        def attend(frame: np.ndarray) -> Attention:
            with self.runtime.exclusive():
                batch = self._batch_of(frame)
                return (self._shared.attention(batch) if self._shared else None) or alone()(batch)

        return attend

    def attention_gradients(self) -> Callable[[np.ndarray, Target], AttentionGradients]:
        """A function from a frame and a target."""
        self.task.logit(Target(0))
        record = self.runtime.recorder([])

        def gradients(frame: np.ndarray, target: Target) -> AttentionGradients:
            with self.runtime.exclusive():
                batch, logit = self._batch_of(frame), self.task.logit(target)
                shared = self._shared.gradients(batch, logit) if self._shared else None
                attention = (shared or record(batch).backward(logit)).attention
            if attention is None:
                raise Declined("no gradient leads from the class score to any attention")
            return attention

        return gradients
