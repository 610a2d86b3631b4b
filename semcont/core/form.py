"""A modality's part of the dashboard, as data: the ways to give its inputs, its examples, and its preview."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from natsort import natsorted

from semcont.core.doubts import Doubt
from semcont.core.drawing import Picture
from semcont.core.modality import Modality
from semcont.core.request import Request
from semcont.core.settings import Settings
from semcont.core.sources import ListSettings, Source


def samples(count: int) -> dict[str, Any]:
    """The settings of a budget."""
    return dict.fromkeys(("rise.masks", "lime.samples", "kernelshap.samples"), count)


QUICK = samples(200)


class Panel(NamedTuple):
    """Some settings of a group."""

    group: type[Settings]
    fields: Sequence[str] | None = None  # all, if None
    title: str | None = None  # folds them away under this
    is_tied: bool = True  # they start afresh with another input
    usual: Callable[[Request], Mapping[str, Any]] = lambda request: {}  # values to start from, in place of the defaults


class Pick(NamedTuple):
    """A choice that a file leaves open, such as its sheet."""

    key: str
    titles: Mapping[str, str]  # by value
    usual: str | None  # if None, the user must choose
    missing: str = ""


class PickSome(NamedTuple):
    """Some of a file's parts, in order. Its setting lists them with commas."""

    key: str
    titles: Mapping[str, str]  # by value
    help: str


class Switch(NamedTuple):
    """Gives a setting one special value."""

    label: str
    key: str
    value: Any


@dataclass(frozen=True)
class Way:
    """One way to give the input: an entry in a `Menu`."""

    title: str
    label: str = ""  # of its own field
    help: str | None = None
    missing: str = ""  # said for as long as it is empty
    is_series: bool = False  # it gives the request's series, and else its input
    many: bool = False  # it gives a list
    panels: Sequence[Panel] = ()

    def gave(self, given: Any) -> bool:
        """Whether a request's input or series came this way. Any other is taken for an upload."""
        return False


@dataclass(frozen=True)
class Bundled(Way):
    """What ships with the modality. With a `label`, the user picks some of a list, or how many to take of `count`."""

    value: Any = None  # a name, or a list of names
    count: int = 0
    variation: str | None = None  # one that each of these inputs has its own settings for

    def gave(self, given: Any) -> bool:
        are_lists = isinstance(given, list) and isinstance(self.value, list)
        return bool(set(given) & set(self.value)) if are_lists else given == self.value


@dataclass(frozen=True)
class Upload(Way):
    alone: tuple[str, ...] = ()  # the suffixes of files that hold a whole series, and so replace all others
    companions: tuple[str, ...] = ()  # the suffixes of files that one input keeps beside it
    in_order: Callable[[list[str], str], list[str]] = lambda paths, order: natsorted(paths)  # a series' frames
    order_key: str = ""  # the setting that names the order, whose value "auto" keeps the user's own
    files: Mapping[str, str] = field(default_factory=dict)  # the labels of further, optional files, by setting
    # What the file leaves open. Each answer is in the mapping before the next question is drawn.
    asks: Callable[[Path, Mapping[str, Any]], Iterator[Pick | PickSome | Switch | Panel]] | None = None


@dataclass(frozen=True)
class Typed(Way):
    """The input itself or, for `many`, one on each line."""

    longest: int | None = None  # characters

    def gave(self, given: Any) -> bool:
        return not (self.many and (isinstance(given, str) or any(map(os.path.isabs, given or ()))))


@dataclass(frozen=True)
class Recorded(Way):
    """A WAV file from the microphone."""


class Menu(NamedTuple):
    label: str
    ways: Sequence[Way]

    def way_of(self, request: Request) -> Way:
        given = request.input if request.series is None else request.series
        ways = [way for way in self.ways if way.is_series == (request.series is not None)]
        own = (way for way in ways if way.gave(given))
        return next(own, None) or next((way for way in ways if isinstance(way, Upload)), self.ways[0])


class Offer(NamedTuple):
    """A tile among the variations."""

    variation: str
    title: str
    settings: Mapping[str, Any] = {}  # that it fixes


class Comparison(NamedTuple):
    """A model setting whose values the preview lays side by side."""

    key: str
    doubt: Callable[[Any], Doubt]  # from the Model. It is pickled, so no lambda
    title: str
    advice: str


class Tool(NamedTuple):
    """A way to mark a picture. Its setting holds x, y, x, y and so on, in shares of it."""

    key: str
    kind: Literal["one", "pair", "box", "add", "take"]  # the last two hold any number of points
    placed: Sequence[float]
    label: str = ""


class Points(NamedTuple):
    """A picture for the user to mark."""

    picture: Picture
    tools: Sequence[Tool]
    alt: str
    title: str
    help: str
    missing: str  # why the marks will not do, if so
    is_marked: bool  # by her
    outcome: Sequence[tuple[Picture, str]] = ()  # captioned
    file: str | None = None  # a setting that marks it by an upload
    found: str = ""  # what the model finds in it, in its own labels


class Vetoes(NamedTuple):
    """Buttons that each add to a setting."""

    key: str
    title: str
    values: Sequence[tuple[str, str]]  # each button's label, and the setting once it is pressed


class InputForm:
    """By default it offers the modality's bundled inputs and an upload, with all its settings folded away."""

    title: str  # of the modality
    one: Menu  # for a run
    many: Menu  # for a choice
    study: Menu
    to_explain: Menu
    examples: Mapping[str, Mapping[str, Any]] = {}  # the fields of requests. Explore starts from the first
    first_choice: Mapping[str, Any] = {}  # fields that the form starts from, where the first example's will not do
    first_study: Mapping[str, Any] = {}
    published: tuple[str, str] | None = None  # a model on a hub, and words on others. If None, there are none
    with_model: Sequence[type[Settings]] = ()  # groups that belong to the model, and not to an input
    model_serves_all = False  # it is loaded in the same way whatever the input
    comparison: Comparison | None = None
    families: Sequence[str] = ()  # of its variations, in order. Any others follow
    usual_form: Any = None  # stands in for what a model takes, until one is loaded

    def __init__(self, modality: Modality) -> None:
        self.modality, noun, bundled = modality, modality.noun, modality.bundled()
        own = (group for group in modality.groups if group is not ListSettings and group not in self.with_model)
        panels = [Panel(group, title=f"More about the {noun}") for group in own]
        listed = [Panel(ListSettings)] if ListSettings in modality.groups else []
        file, files = f"{noun.capitalize()} file", f"{noun.capitalize()} files"
        one: list[Way] = [Bundled(name, value=name) for name in bundled]
        one.append(Upload("Upload a file", file, missing=f"Upload the {noun} in the sidebar.", panels=panels))
        one.append(Upload("Upload a series", files, None, "Upload the frames.", True, True, [*listed, *panels]))
        many: list[Way] = [Bundled(f"The bundled {noun}s", value=bundled)] if bundled else []
        many.append(Upload("Upload files", files, missing=f"Upload some {noun}s.", many=True, panels=panels))
        self.title = getattr(self, "title", f"{noun.capitalize()}s")
        self.one = getattr(self, "one", Menu(noun.capitalize(), one))
        self.many = getattr(self, "many", Menu(f"{noun.capitalize()}s", many))
        self.study = getattr(self, "study", self.many)
        any_number = [replace(way, missing=f"Give some {noun}s.") for way in self.many.ways]
        self.to_explain = getattr(self, "to_explain", Menu(self.many.label, any_number))

    def offers(self, variations: Iterable[str]) -> list[Offer]:
        return [Offer(name, name.replace("_", " ").capitalize()) for name in variations]

    def choices(self, key: str, model_form: Any) -> Sequence[str]:
        """For a variation's setting, if they depend on what the model takes."""
        return ()

    def answered(self, key: str, value: Any) -> Mapping[str, Any]:
        """The fields to fill in when a question on the model gets this answer."""
        return {key: value}

    # The preview of a run.

    def points(self, request: Request, model_form: Any) -> Points | None:
        return None

    def vetoes(self, request: Request, source: Source, model_form: Any) -> Vetoes | None:
        return None

    def as_seen(self, request: Request, model_form: Any, frame: np.ndarray) -> list[tuple[Picture, str]]:
        """The first input as it was given and as the model gets it, captioned, where those differ."""
        return []

    def frame_names(self, source: Source) -> list[str]:
        return []
