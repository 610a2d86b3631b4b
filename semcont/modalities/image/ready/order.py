"""In which order a series' files come, and what the user should know about that."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import PurePath
from typing import Literal

from natsort import index_natsorted, ns

from semcont.core.errors import InputError, Note
from semcont.modalities.image.ready import dates
from semcont.modalities.image.ready.names import Name, take_apart, with_points

Order = Literal["auto", "name", "day_first", "month_first", "year_first", "natural"]
_KEY = "series.order"
_ALPHABET = "the alphabet"
_REMEDY = "If that is wrong, start each file's name with its number, or list the files in their order."


@dataclass(frozen=True)
class _Reading:
    """What the names say."""

    places: list[int]  # of the files, first to last
    how: str  # completes "by ..."
    doubt: Note | None = None


def arrange(paths: Sequence[PurePath], order: Order, listed: bool, named: bool = True) -> tuple[list[int], list[Note]]:
    """The places of the files from first to last. `listed` tells that the user gave them one by one."""
    by_name = _read(paths, order)
    if order == "natural":
        places, how = _natural(paths), "by natural sorting"
    elif order == "auto" and listed:
        places, how = list(range(len(paths))), "as they were listed"
    else:
        places, how = by_name.places, f"by {by_name.how}"
    ordered = f"in the order {_some(paths, places)}," if named else "ordered"
    notes = [Note(f"The frames are {ordered} {how}.", "frame_order")]
    if places is by_name.places:
        if by_name.doubt:
            notes.append(by_name.doubt)
    elif places != by_name.places and by_name.how != _ALPHABET:
        ours, theirs = _where_they_part(paths, places, by_name.places)
        words = f"The files' names give another order: {theirs}, where this run has {ours}. For that, set {_KEY}=name."
        notes.append(Note(words, "order_against_names", _KEY))
    return places, notes


def _natural(paths: Sequence[PurePath]) -> list[int]:
    """Plain natural order, without signs or dates. Saved runs rely on it, so it must never change."""
    dividing = any(path.stem.count(".") > 1 or re.search(r"\D\.\d", path.stem) for path in paths)
    numbers = ns.INT if dividing else ns.FLOAT | ns.NOEXP
    return list(index_natsorted([path.stem for path in paths], alg=ns.IGNORECASE | numbers))


def _read(paths: Sequence[PurePath], order: Order) -> _Reading:
    names = [_plain(path) for path in paths]
    ways = dates.readings(names)
    readings = {way: _by_dates(found, way) for way, found in ways.items()}
    if order.endswith("_first"):
        if order not in ways:
            words = f"Not every file's name holds a date with the {_spoken(order)}. Rename them, or set {_KEY}=name."
            raise InputError(words, "no_such_dates", _KEY)
        return readings[order]
    if all(found.is_doubtful for found in ways.values()):
        chosen = _by_numbers(names)
    else:  # of two readings, the one that packs the dates closer together is the likelier
        chosen = readings[min(ways, key=lambda way: ways[way].span)]
    if any(found.in_digits and not found.has("day") for found in ways.values()):  # 3_2000 may be no month at all
        readings["natural"] = _Reading(_natural(paths), "natural sorting")
    rivals = []
    for way, reading in readings.items():
        if reading.places != chosen.places:
            theirs = _where_they_part(paths, chosen.places, reading.places)[1]
            rivals.append(f"Going by {reading.how} gives {theirs}; for that, set {_KEY}={way}.")
    if not rivals:
        return chosen
    words = f"The files' names can be read in more than one way. This run goes by {chosen.how}. {' '.join(rivals)}"
    return replace(chosen, doubt=Note(words, "ambiguous_dates", _KEY))


def _by_dates(found: dates.Dates, way: str) -> _Reading:
    if found.span == 0:
        return _by_numbers(found.names())
    names = take_apart(dates.in_seconds(found.names()))
    places = sorted(range(len(names)), key=lambda place: (names[place].numbers, names[place].words))
    # Words such as morning and noon matter only among the files of one day.
    wordings = {(day, name.wording) for day, name in zip(found.days, names, strict=True)}
    doubt = None
    if not _differ([name.numbers for name in names]) or len(wordings) > len(set(found.days)):
        doubt = Note(f"Some files have the same date, and only words to order them by. {_REMEDY}", "same_date")
    elif not found.has("year") and found.span > 182:
        doubt = Note(f"The files' dates have no year, so all were taken to lie in one. {_REMEDY}", "dates_without_year")
    return _Reading(places, f"dates with the {_spoken(way)}" if found.in_digits else "dates", doubt)


def _by_numbers(texts: list[str]) -> _Reading:
    names = take_apart(dates.in_seconds(texts))
    numbers, wordings = [name.numbers for name in names], [name.wording for name in names]
    tell_apart = _differ(numbers)
    if tell_apart and all(numbers) and _differ(wordings):  # bud_1, young_2, mature_3
        places = sorted(range(len(names)), key=lambda place: numbers[place])
    else:
        places = _sorted(names)
    if all(one == numbers[0] for one in numbers):
        words = f"The files' names carry no order, so the alphabet's was used. {_REMEDY}"
        return _Reading(places, _ALPHABET, Note(words, "names_carry_no_order"))
    if not tell_apart or (len(set(wordings)) > 1 and not _count_up([names[place] for place in places])):
        words = f"The numbers in the files' names may not settle their order, and words are not understood. {_REMEDY}"
        return _Reading(places, "their numbers and the alphabet", Note(words, "names_carry_no_order"))
    doubt = None
    if _sorted(take_apart(with_points(texts, "_"))) != _sorted(take_apart(texts)):
        words = "Names such as 0_25 were read as two numbers. If they are decimals, write them with a point: 0.25."
        doubt = Note(words, "ambiguous_numbers")
    return _Reading(places, "the numbers in their names", doubt)


def _sorted(names: list[Name]) -> list[int]:
    return sorted(range(len(names)), key=lambda place: names[place].parts())


def _count_up(names: list[Name]) -> bool:
    """Whether the first number that differs goes 1, 2, 3 from 0 or 1. Then no word beside it is a unit."""
    columns = zip_longest(*(name.numbers for name in names), fillvalue=0)
    first: Sequence = next((column for column in columns if len(set(column)) > 1), ())
    return list(first) in (list(range(len(names))), list(range(1, len(names) + 1)))


def _differ(values: Sequence[Sequence]) -> bool:
    return len({tuple(value) for value in values}) == len(values)


def _plain(path: PurePath) -> str:
    name = unicodedata.normalize("NFKC", path.with_suffix("").as_posix()).casefold()
    return re.sub("[\u2010-\u2014\u2212]", "-", name)


def _spoken(way: str) -> str:
    return way.replace("_", " ")


def _some(paths: Sequence[PurePath], places: list[int]) -> str:
    names = [paths[place].as_posix() for place in places]
    return ", ".join(names if len(names) < 7 else [*names[:4], "...", names[-1]])


def _where_they_part(paths: Sequence[PurePath], first: list[int], second: list[int]) -> tuple[str, str]:
    """A few names of each order, from the last that they share."""
    same = next(step for step, place in enumerate(first) if place != second[step])
    shown = slice(max(0, same - 1), same + 3)
    return _some(paths, first[shown]), _some(paths, second[shown])
