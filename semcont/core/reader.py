"""Finding and reading the inputs of one modality. `Modality` extends this."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from semcont.core import folders
from semcont.core.errors import InputError, either
from semcont.core.files import MB, check_file, refusing
from semcont.core.settings import Settings
from semcont.core.variation import PlainReference, Reference

_MAX_BYTES = 256 * MB


class Prescription(NamedTuple):
    """What a bundled set of inputs fixes for one series of a study."""

    settings: Mapping[str, Any] = {}
    ends_positive: bool | None = None  # whether the last frame truly has the positive class


class Reader:
    """By default an input is a file or an array, and a subclass needs only its names, `suffixes` and `read`."""

    name: str  # also the argument and the flag that give one input
    plural: str  # those that give many
    noun: str  # one input, in a sentence
    suffixes: tuple[str, ...] = ()  # of its files, in lower case and with the dot
    series_suffixes: tuple[str, ...] = ()  # of files that hold a whole series
    inputs_are_files = True  # a string is a path or a bundled name, and else the input itself
    files_hold_many = False  # a file may have many inputs, so a list of files does not tell how many there are
    groups: Sequence[type[Settings]] = ()  # its settings. The group that has its name says how an input is read

    # Finding inputs. None of these decodes a file.

    def bundled(self) -> list[str]:
        """The names of the inputs that come with it."""
        return []

    def is_input(self, path: Path) -> bool:
        return path.name.lower().endswith(self.suffixes)

    def is_one(self, array: np.ndarray) -> bool:
        """Whether an array is one input, and no stack of them."""
        return array.ndim == 1

    def resolve(self, given: Any) -> Any:
        """One input as a request holds it: a bundled name, an absolute path or an array."""
        found = folders.resolve(given, self.bundled())
        return found if isinstance(found, str) else numbers(found, self.noun)

    def resolve_series(self, given: Any) -> Any:
        return tuple(map(folders.absolute, folders.paths_in(given))) or numbers(given, "series")

    def resolve_many(self, given: Any) -> Any:
        """Many inputs as a request holds them: a folder's absolute path, a list or a dict."""
        if isinstance(given, Mapping):
            return {str(name): self.resolve(one) for name, one in given.items()}
        if isinstance(given, str | os.PathLike):
            if os.path.isdir(folder := folders.absolute(given)):
                return folder
            one = self.resolve(given)
            # What is neither is reported later, as a folder that does not exist.
            return [one] if one != folder or os.path.isfile(one) or self.is_input(Path(one)) else folder
        is_one = self.is_one(given) if isinstance(given, np.ndarray) else not hasattr(given, "__iter__")
        return list(map(self.resolve, [given] if is_one else given))

    def resolve_like(self, given: Any) -> Any:
        """The inputs that an embedding is compared with, of which there is often just one."""
        return self.resolve_many(given)

    def inputs_by_name(
        self, many: Any, settings: Mapping[str, Any], notes: list[Any], model: Any = None
    ) -> dict[str, Any]:
        """`many` comes from `resolve_many`. The `model`, not yet loaded, may state how a file is laid out."""
        if isinstance(many, str):
            return folders.in_folder(many, self.plural, self.formats, self.is_input, notes)
        return many if isinstance(many, dict) else folders.by_name(many, self.noun)

    def portable(self, given: Any, settings: Mapping[str, Any]) -> Any:
        """An input in memory, with no more than a worker needs of it."""
        return given

    def carried_over(self, settings: Mapping[str, Any], before: Any, now: Any) -> dict[str, Any]:
        """Of the settings that many inputs were read with `before`, those that hold for the ones `now`."""
        return dict(settings)

    def series_by_name(self, folder: str, notes: list[Any]) -> dict[str, str]:
        """The ready-made series of a study."""

        def is_series(path: Path) -> bool:
            return path.name.lower().endswith(self.series_suffixes) or self.is_input(path)

        wanted = "a subfolder, zip, .npz, video or the like per series"
        return folders.in_folder(folder, "series", wanted, is_series, notes, deep=False)

    def claims(self, series: Any) -> bool:
        """Whether a ready-made series is of this modality, going by its names. The last modality is asked first."""
        paths = folders.paths_in(series)
        if len(paths) == 1 and os.path.isdir(paths[0]):
            paths = [path for path in Path(paths[0]).glob("*") if not folders.is_litter(Path(path.name))]
        return 2 * sum(self.is_input(Path(path)) for path in paths) > len(paths)

    def prescribed(self, many: Any, name: str, variation: str, settings: Mapping[str, Any]) -> Prescription:
        """For the series of a study that varies the input `name`, out of `many`."""
        return Prescription()

    def is_private(self, start: bytes, name: str) -> bool:
        """Whether results must not name a file with these first bytes and this name. See engine/privacy.py."""
        return False

    # Reading them.

    def read(self, path: Path) -> Any:
        """A file's numbers. It may raise anything on a bad file."""
        raise NotImplementedError

    def reference(self, given: Any, form: Any, settings: Mapping[str, Any]) -> Reference:
        """A resolved input, read and brought to a model's form. That is None until the model is loaded."""
        what = f"The {self.noun}" + (f" '{Path(given).name}'" if isinstance(given, str) else "")
        with refusing(f"{what} cannot be read", "Save or copy it again.", "damaged_input"):
            if isinstance(given, str):
                check_file(Path(given), self.noun, _MAX_BYTES)
            frame = np.asarray(self.read(Path(given)) if isinstance(given, str) else given, np.float32)
        if not (frame.size and np.isfinite(frame).all()):
            raise InputError(f"{what} is empty, or holds NaN or infinite values. Give another.", "damaged_input")
        if form and frame.shape != form.frame_shape:
            words = f"{what} has the shape {frame.shape}, and the model takes {form.frame_shape}. Give another."
            raise InputError(words, "shape_misfit")
        return PlainReference(frame)

    def hint(self, given: Any, settings: Mapping[str, Any]) -> Any:
        """What the loader must know of an input, for a model that says little of itself. By default, its frame."""
        return self.reference(given, None, settings).frame

    def stack(self, references: Sequence[Any]) -> np.ndarray:
        """The frames of a ready-made series, as one array."""
        return np.array([one.frame for one in references])

    # Words for them.

    @property
    def formats(self) -> str:
        return f"{either(self.suffixes)} files"

    @property
    def input_help(self) -> str:
        return f"a {self.noun}: a file" + (" or a bundled name" if self.bundled() else "")

    @property
    def inputs_help(self) -> str:
        return f"a folder of {self.noun}s, or one"

    @property
    def example(self) -> str:
        """Many inputs, for the sample code in a report."""
        return "new"

    def called(self, name: str) -> str:
        """An input in a headline. `name` is a file's, a bundled one, or the input itself."""
        return f"the {name}" if name in self.bundled() else name


def numbers(value: Any, what: str) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError:
        words = f"The parts of the {what} differ in size. Bring them to one size."
        raise InputError(words, "frame_sizes_differ") from None
    if array.dtype.kind not in "buif":
        raise InputError(f"The {what} is neither a path nor an array of numbers. Give one of those.", "not_an_array")
    return array
