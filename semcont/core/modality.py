"""All that is particular to one kind of input. The engine, the explainers and the faces reach it only through these."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from semcont.core.drawing import Drawing
from semcont.core.errors import Declined
from semcont.core.features import Cut, Features
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.core.settings import Settings
from semcont.core.variation import Augmentation, BaseVariation, Reference

# From a frame and its number to a map that never asks the model.
Control = Callable[[np.ndarray, int], np.ndarray]
Variations = Mapping[str, type[BaseVariation]]


class Source:
    """Where a run's frames come from."""

    groups: Sequence[Settings] = ()  # the settings that it reads
    variation: BaseVariation | None = None
    steps = 0

    def hint(self) -> Any:
        """What a model that says little of itself must know of the input: a picture's size, a sentence, a clip."""
        raise NotImplementedError

    def extent(self) -> tuple[int, int]:
        """How many frames it has at least, and how many sets of finished maps. It decodes no frame."""
        return self.steps + 1, 0

    def most_frames(self) -> int:
        return self.extent()[0]

    def series(self, form: Any) -> Series:
        """The frames, in a model's form."""
        raise NotImplementedError


class Space(NamedTuple):
    """The numbers that a model's gradients are taken in: pixels, or a sentence's embeddings."""

    point: np.ndarray
    blank: np.ndarray  # what is left when all is hidden. It broadcasts to the point
    to_map: Callable[[np.ndarray], np.ndarray]  # from a value for each number
    span: float = 1  # of the numbers


class Modality:
    """It needs only `features` to be explained by hiding. By default, a map is shaped as its frame."""

    name: str  # also the argument and the flag that give one input
    plural: str  # those that give many
    noun: str  # one input, in a sentence
    loader: Any  # a models.loading.Loader
    steps = 20  # unless the request says
    explainers: Sequence[str] = ()  # likewise
    variations: Mapping[str, type[BaseVariation]] = {}
    variation_base: type[BaseVariation] | None = None  # that plug-ins subclass, to add a variation
    own_explainers: Sequence[Any] = ()  # the classes of those that serve it alone
    offers: Sequence[str] = ()  # of the things that an explainer `needs`
    presets: Sequence[str] = ()
    groups: Sequence[type[Settings]] = ()  # of its other settings
    controls: Mapping[str, Control] = {}  # the first follows the input
    lists_files = True  # a list of its inputs holds paths, and not the inputs themselves
    brings_maps = False  # a series may come with finished maps
    is_probed = False  # its maps have so few places that verdict/probes.py can test each
    idle: Sequence[str] = ()  # the fields of explainers that have no effect on it
    augmentations: Sequence[
        Sequence[Augmentation]
    ] = ()  # the most telling first. The inputs take turns within each group

    # Reading.

    def located(self, given: Any) -> Any:
        """One input as a request holds it, with its path made absolute. It opens no file."""
        raise NotImplementedError

    def located_series(self, given: Any) -> Any:
        raise NotImplementedError

    def claims(self, series: Any) -> bool:
        """Whether a ready-made series is of this kind, going by its names. The modality listed last is asked first."""
        return False

    def bundled(self) -> list[str]:
        return []

    def located_many(self, given: Any) -> Any:
        """A folder, a file, or a list or dict of inputs."""
        raise NotImplementedError

    def many(self, located: Any, settings: Mapping[str, Any], notes: list[Any]) -> dict[str, Any]:
        """Those inputs by name."""
        raise NotImplementedError

    def reference(self, given: Any, form: Any, settings: Mapping[str, Any]) -> Reference:
        raise NotImplementedError

    def source(self, request: Request, variations: Variations) -> Source:
        raise NotImplementedError

    def is_visible(self, first: np.ndarray, last: np.ndarray) -> bool:
        """Whether a variation has changed enough to tell anything."""
        return not np.array_equal(first, last)

    def between(self, first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray | None:
        """A mix of two inputs, shaped as the first. None if they cannot be mixed."""
        return None

    def meaningless(self, frame: np.ndarray) -> list[np.ndarray]:
        """Inputs of its shape that a model may well put in another class."""
        return []

    # Explaining.

    def map_shape(self, frame: np.ndarray) -> tuple[int, ...]:
        """Raises ValueError if this is no frame of its kind."""
        return frame.shape

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        raise NotImplementedError

    def space(self, model: Model, frame: np.ndarray, fill: str) -> Space:
        return Space(frame, np.zeros(()) if fill == "black" else frame.mean(), np.asarray)

    # Someone's own explainer.

    def to_user(self, frame: np.ndarray) -> Any:
        """A frame as she knows such inputs."""
        return frame.copy()

    def from_user(self, inputs: Any, frame: np.ndarray) -> np.ndarray:
        """A batch for the model, from her altered copies of `frame`."""
        return np.asarray(inputs)

    def fitted(self, result: np.ndarray, frame: np.ndarray) -> np.ndarray:
        """What she returned, as a float64 map. Raises Declined, with what is wanted, if it is no such thing."""
        if result.shape != frame.shape:
            raise misfit(result, f"a map of shape {frame.shape}")
        return result.astype(np.float64)

    # Showing and saving.

    def drawing(
        self, frame: np.ndarray, values: np.ndarray | None, first: np.ndarray, settings: Mapping[str, Any]
    ) -> Drawing:
        """`first` is the series' reference."""
        raise NotImplementedError

    def sound(self, frame: np.ndarray, values: np.ndarray | None) -> bytes | None:
        """An MP3 file of the frame, or of what a map marks in it, if it can be heard."""
        return None

    def described(self, frames: np.ndarray) -> dict[str, np.ndarray]:
        """Further arrays of trace.npz, which tell a reader what the maps' axes are."""
        return {}

    def stored(self, frames: np.ndarray, maps: np.ndarray) -> dict[str, np.ndarray]:
        """One explainer's maps in trace.npz, by the prefix of each array's name."""
        return {"map_": maps}

    def restored(self, frames: np.ndarray, read: Callable[[str], np.ndarray]) -> np.ndarray:
        return read("map_")


def misfit(result: np.ndarray, wanted: str) -> Declined:
    return Declined(f"it returned {result.dtype} of shape {result.shape}, not {wanted}")
