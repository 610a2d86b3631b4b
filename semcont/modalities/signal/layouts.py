"""Whether a sheet holds a signal in each row, or a channel in each column. The model's shape settles it."""

import re
from dataclasses import replace

import numpy as np

from semcont.core.errors import InputError, Note
from semcont.core.tables import quoted
from semcont.modalities.cells import dates, is_number, number, numbers
from semcont.modalities.sheets import Sheet
from semcont.modalities.signal.recordings import Recordings
from semcont.modalities.signal.settings import SignalSettings
from semcont.modalities.signal.signal import DATES, Shape

_TIME = re.compile(
    r"\W*(t|time\w*|date\w*|day|s|ms|sec\w*|elapsed\w*|samples?|index|wave(length|number)s?|freq\w*)([\W_].*)?",
    re.IGNORECASE,
)
_CLASS = re.compile(r"\W*(class|label|target|y|category)\w*\W*", re.IGNORECASE)
_FEW = 32  # channels, or classes
_COUNTED = "drawn along its samples, since its dates may have the day or the month first"


def recordings_in(sheet: Sheet, shape: Shape, settings: SignalSettings) -> Recordings:
    cells = sheet.cells
    worded = [title for title, kind in cells.dtypes.items() if kind.kind not in "biuf"]
    spelt = {title: numbers(cells[title], sheet.decimal) for title in worded}
    texts = [title for title in worded if 2 * np.isfinite(spelt[title]).sum() <= cells[title].notna().sum()]
    table = cells.assign(**spelt).drop(columns=texts) if spelt else cells
    if len(cells) > 1 and "column 1" in table and sheet.has_header and (np.diff(table["column 1"]) == 1).all():
        table = table.drop(columns="column 1")  # the index that pandas and R write
    if not table.shape[1]:
        raise InputError(f"There are no numbers in {sheet.name}. Give a file of signals.", "not_a_signal")
    titles, values = list(table), table.to_numpy(np.float64)
    empty = Recordings((), 1, sheet.digest, sheet.source)
    axis = _axis(sheet, titles, values, texts, shape)
    if _layout(sheet, values, axis, shape, settings) == "columns":
        return _of_columns(empty, sheet, titles, values, axis)
    if (shape.channels or 1) > 1:  # then a row can only be one of the channels
        names = cells[texts[0]].astype(str).tolist() if texts else ()
        return replace(empty, waves=[values.T], channels=names)
    place = _label(sheet, titles, values, shape, settings, has_text=bool(texts))
    classes = values[:, place] if place is not None else cells[texts[0]].factorize()[0] if texts else None
    if place is not None:
        values, titles = np.delete(values, place, axis=1), np.delete(titles, place).tolist()
    times = np.array([number(one, sheet.decimal) for one in titles]) if all(map(is_number, titles)) else None
    is_axis = (
        times is not None and _is_monotonic(times) and not np.array_equal(times, np.arange(len(times)) + times[0] % 2)
    )
    more = {"times": times if is_axis else None, "classes": classes, "is_flat": True}
    return replace(empty, waves=values[..., None], count=len(values), **more)  # type: ignore[arg-type]


def _is_monotonic(values: np.ndarray) -> bool:
    return len(values) > 2 and abs(np.sign(np.diff(values)).sum()) == len(values) - 1


def _axis(sheet: Sheet, titles: list[str], values: np.ndarray, texts: list[str], shape: Shape) -> str | None:
    """The title of its column of times, if it has one."""
    for title in texts:
        if sheet.cells[title].notna().all() and dates(sheet.cells[title].iloc[:20].astype(str)):
            return title
    if not titles[1:]:
        return None
    named = (title for title, column in zip(titles, values.T, strict=True) if _TIME.fullmatch(title))
    if found := next((one for one in named if len(one) > 1 or _is_monotonic(values[:, titles.index(one)])), None):
        return found
    # Without a title, it must rise evenly, in a column that the model has no use for.
    steps, is_spare = np.diff(values[:, 0]), len(titles) != shape.channels
    is_even = _is_monotonic(values[:, 0]) and np.ptp(steps) <= 0.25 * abs(steps.mean())
    return titles[0] if is_even and is_spare and (shape.channels or not sheet.has_header) else None


def _layout(sheet: Sheet, values: np.ndarray, axis: str | None, shape: Shape, settings: SignalSettings) -> str:
    (rows, columns), (length, channels) = values.shape, shape
    if settings.layout != "auto":
        return settings.layout
    if columns == 1 or rows == 1:
        return "columns" if columns == 1 else "rows"
    own = columns - (axis is not None and sheet.cells[axis].dtype.kind in "iuf")
    as_rows = length in (columns, columns - 1) and channels in (None, 1, rows)
    as_columns = length == rows and (channels in (None, own) or bool(settings.channels))
    if not (as_rows or as_columns):  # the length is wrong, or free
        as_columns = bool(axis or settings.channels) or channels == own or length == rows
        as_columns = as_columns or (channels is None and sheet.has_header and columns <= _FEW < rows)
        as_rows = not as_columns and (settings.label != "auto" or channels in (1, rows) or columns > max(_FEW, rows))
    if as_rows != as_columns:
        return "rows" if as_rows else "columns"
    words = (
        f"{sheet.name} has {rows:,} rows of {columns:,} numbers, which may be a signal in each row, or a channel in "
        "each column. Set signal.layout to rows or columns."
    )
    raise InputError(words, "layout_ambiguous", "signal.layout")


def _label(
    sheet: Sheet, titles: list[str], values: np.ndarray, shape: Shape, settings: SignalSettings, has_text: bool
) -> int | None:
    """The place of the class among a row's numbers."""
    if settings.label != "auto":
        is_text = has_text and sheet.cells.columns[0 if settings.label == "first" else -1] not in titles
        return None if is_text else {"first": 0, "last": -1, "none": None}[settings.label]
    if titled := [place for place in (0, -1) if _CLASS.fullmatch(titles[place])]:
        return titled[0]
    is_whole = (np.nan_to_num(values, posinf=0.5, neginf=0.5) % 1 == 0).all(axis=0)
    ends = [at for at in (0, -1) if is_whole[at] and len(np.unique(values[:, at])) <= max(_FEW, len(values) // 2)]
    varying = [at for at in ends if np.ptp(values[:, at]) > 0]
    has_one_more = shape.length == len(titles) - 1
    if has_one_more and len(likely := ends if len(ends) == 1 else varying) == 1:
        return likely[0]
    if has_one_more and ends and is_whole.all():  # a signal of whole numbers has far more values than there are classes
        few = [at for at in ends if 2 * len(np.unique(values[:, at])) < len(np.unique(values[:, -1 - at]))]
        if few:
            return few[0]
    stands_out = bool(varying) and is_whole.mean() < 0.5 and len(values) > 3 and not has_text
    if not (stands_out or (has_one_more and settings.fit == "refuse")):
        return None
    words = (
        f"The rows of {sheet.name} have {len(titles):,} numbers, of which one may be the class"
        + (f", and the model takes {shape.length:,}" if shape.length else "")
        + ". Set signal.label to first, last or none."
    )
    raise InputError(words, "label_ambiguous", "signal.label")


def _of_columns(empty: Recordings, sheet: Sheet, titles: list[str], values: np.ndarray, axis: str | None) -> Recordings:
    channels = [at for at, title in enumerate(titles) if title != axis]
    found = replace(
        empty, channels=[titles[at] for at in channels] if sheet.has_header else (), is_flat=not channels[1:]
    )
    wave = values[:, channels]
    if axis is None:
        return replace(found, waves=[wave])
    if axis in titles:
        ways, unit = [values[:, titles.index(axis)]], axis if sheet.has_header else ""
    else:
        ways, unit = dates(sheet.cells[axis].astype(str)), DATES
    if not (ordered := [times for times in ways if _is_monotonic(times)]):
        words = f"The times in {quoted(axis)} of {sheet.name} repeat, are out of order, or cannot all be read."
        raise InputError(f"{words} Sort the rows, with one for each moment.", "times_unordered")
    times, notes = ordered[0], list[Note]()
    if times[0] > times[-1] and (unit == DATES or unit.lower().startswith(("t", "da"))):  # a spectrum may well fall
        wave, times = wave[::-1], times[::-1]
        notes.append(Note("turned round, since its newest row came first", "signal_reversed"))
    if ordered[1:]:
        return replace(found, waves=[wave], notes=(*notes, Note(_COUNTED, "ambiguous_dates")))
    if np.ptp(steps := np.abs(np.diff(times))) > 0.5 * np.median(steps):
        notes.append(
            Note("given to the model sample by sample, though its times are not evenly spaced", "uneven_times")
        )
    return replace(found, waves=[wave], times=times, unit=unit, notes=tuple(notes))
