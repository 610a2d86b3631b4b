"""All that is particular to one kind of input. The rest of semcont reaches it only through `Modality`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from semcont.core.drawing import Drawing
from semcont.core.enlarging import enlarged
from semcont.core.errors import Declined, Note
from semcont.core.features import Cut, Features
from semcont.core.model import Model
from semcont.core.probes import smooth_masks
from semcont.core.reader import Reader
from semcont.core.request import Request
from semcont.core.settings import Settings
from semcont.core.sources import Listed, ListSettings, Source, Variations, Varied
from semcont.core.variation import Augmentation, BaseVariation, Reference

# From a frame and its number to a map that never asks the model.
Control = Callable[[np.ndarray, int], np.ndarray]
_CONTROLS: dict[str, Control] = {
    "control_magnitude": lambda frame, index: np.abs(frame),
    "control_random": lambda frame, index: np.random.default_rng(index).random(frame.shape),
}


class Space(NamedTuple):
    """The numbers that a model's gradients are taken in: pixels, or a sentence's embeddings."""

    point: np.ndarray
    baseline: np.ndarray  # it broadcasts to the point
    to_map: Callable[[np.ndarray], np.ndarray]  # from a value for each number
    span: float | np.ndarray = 1  # the usual range of the numbers


class Modality(Reader):
    """A subclass needs what a `Reader` does, and `loader`, `variations`, `features` and `drawing`.

    By default, a map has the shape of its frame.
    """

    loader: Any  # a models.loading.Loader
    input_form: Any = None  # a subclass of core.form.InputForm, where the default will not do
    variations: Mapping[str, type[BaseVariation]] = {}
    variation_base: type[BaseVariation] | None = None  # that plug-ins subclass, to add a variation
    groups: Sequence[type[Settings]] = (ListSettings,)
    presets: Sequence[str] = ()
    steps = 20  # the default
    explainers: Sequence[str] = ("rise", "lime", "kernelshap", "occlusion")  # the default
    own_explainers: Sequence[Any] = ()  # the classes of those that serve it alone
    offers: Sequence[str] = ()  # of the things that an explainer `needs`
    ignored_settings: Sequence[str] = ()  # the fields of explainers that have no effect on it
    controls: Mapping[str, Control] = _CONTROLS  # the first follows the input
    audible = False  # it has `playback` and `as_heard`
    on_playback = ""  # what is left of a sound, when only what a map marks is played
    accepts_maps = False  # a series may come with finished maps
    has_few_places = False  # as a sentence has words, so that each place of a map is a part by itself
    # From two frames and a number that picks the layout to one frame that holds both, and where the first is on a map.
    side_by_side: Callable[[np.ndarray, np.ndarray, int], tuple[np.ndarray, np.ndarray]] | None = None

    # Varying.

    def source(self, request: Request, variations: Variations) -> Source:
        return Varied(self, request, variations) if request.series is None else Listed(self, request)

    @property
    def augmentations(self) -> Sequence[Sequence[Augmentation]]:
        """What `choose` varies by, the most telling group first. The inputs take turns within each group."""
        return [[Augmentation(name) for name, kind in self.variations.items() if not kind.changes_class]]

    def of_the_subject(self, reference: Reference) -> Sequence[Augmentation]:
        """Those that change one thing in this input. `choose` takes them in turns with the others."""
        return ()

    def subject_name(self, settings: Mapping[str, Any]) -> str | None:
        """The user's word for the one thing that a variation changes."""
        return None

    def is_visible(self, first: np.ndarray, last: np.ndarray) -> bool:
        """Whether a variation has changed enough to tell anything."""
        return not np.array_equal(first, last)

    def check_feeding(
        self, model: Model, frames: Sequence[np.ndarray], settings: Mapping[str, Any], may_stop: bool
    ) -> list[Note]:
        """Notes if the model's preprocessing looks wrong on these frames, or an InputError if it `may_stop`."""
        return []

    # Explaining.

    def map_shape(self, frame: np.ndarray) -> tuple[int, ...]:
        """Raises ValueError if this is no frame of its kind."""
        return frame.shape

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        """The parts of a frame that can be hidden."""
        raise NotImplementedError

    def space(self, model: Model, frame: np.ndarray, fill: str) -> Space:
        return Space(frame, np.zeros(()) if fill == "black" else frame.mean(), np.asarray)

    def from_cells(self, model: Model, cells: np.ndarray, frame: np.ndarray) -> np.ndarray:
        """The map that has these values on a layer's (h, w) cells."""
        return enlarged(cells, self.map_shape(frame))

    # Judging.

    def probe_masks(self, model: Model, frame: np.ndarray, rng: np.random.Generator, count: int) -> np.ndarray:
        """(count, *map_shape) in float32: 1 where the frame shows, 0 where it is hidden, and 0.5 where nothing is."""
        return smooth_masks(self.map_shape(frame), rng, count)

    def impostors(self, frame: np.ndarray) -> list[np.ndarray]:
        """Maps that can be had without the model. An explainer must do better."""
        return [make(frame, 0) for make in self.controls.values()]

    # A user's own explainer.

    def to_user(self, frame: np.ndarray) -> Any:
        """A frame as her explainer gets it."""
        return frame.copy()

    def from_user(self, inputs: Any, frame: np.ndarray) -> np.ndarray:
        """A batch for the model, from her perturbed copies of `frame`."""
        return np.asarray(inputs)

    def as_map(self, result: np.ndarray, frame: np.ndarray) -> np.ndarray:
        """What her explainer returned, as a float64 map. Raises Declined if it is none."""
        if result.shape != frame.shape:
            raise misfit(result, f"a map of shape {frame.shape}")
        return result.astype(np.float64)

    # Showing and saving.

    def drawing(
        self, frame: np.ndarray, values: np.ndarray | None, first: np.ndarray, settings: Mapping[str, Any]
    ) -> Drawing:
        """`values` are the frame's map, if any, and `first` is the series' reference."""
        raise NotImplementedError

    def as_given(
        self, given: Any, reference: Any, values: np.ndarray, unseen: float, settings: Mapping[str, Any], outline: Any
    ) -> tuple[np.ndarray, Drawing]:
        """A map of the reference and its drawing, laid on the input as it was `given`.

        `unseen` is the map's value on any part that the model does not get, and `outline` the target's place, if any.
        """
        return values, self.drawing(reference.frame, values, reference.frame, settings).around(outline)

    def playback(self, frame: np.ndarray, values: np.ndarray | None) -> bytes:
        """An MP3 file of the frame, or of what a map marks in it."""
        raise NotImplementedError

    def as_heard(self, given: Any, settings: Mapping[str, Any]) -> bytes:
        """An MP3 file of an input, for where no model is at hand."""
        return self.playback(self.reference(given, None, settings).frame, None)

    def axis_arrays(self, frames: np.ndarray) -> dict[str, np.ndarray]:
        """Further arrays of a trace and of trace.npz, which say what the maps' axes are."""
        return {}

    def to_arrays(self, frames: np.ndarray, maps: np.ndarray) -> dict[str, np.ndarray]:
        """One explainer's maps in trace.npz, by the prefix of each array's name."""
        return {"map_": maps}

    def from_arrays(self, frames: np.ndarray, read: Callable[[str], np.ndarray]) -> np.ndarray:
        return read("map_")


def misfit(result: np.ndarray, wanted: str) -> Declined:
    return Declined(f"it returned {result.dtype} of shape {result.shape}, not {wanted}")
