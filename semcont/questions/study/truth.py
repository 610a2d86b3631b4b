"""The true class of each series' last frame, from a table, and the confusion case that follows from it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from semcont.core import tables
from semcont.core.errors import InputError, Note
from semcont.core.files import MB
from semcont.core.folders import some
from semcont.core.table_files import read_rows, split_rows
from semcont.core.tables import Column, Rows, TruthSettings, cell_of, quoted
from semcont.engine.catalogue import modalities
from semcont.models.labels.names import ClassNames
from semcont.questions.study.plan import Member
from semcont.questions.study.truth_classes import kind_of, true_values

MAX_TRUTH_BYTES = 32 * MB
CASES = ("true positive", "false positive", "false negative", "true negative")
_DEEPEST = 20  # folders in a series' name
_AUTOMATIC = TruthSettings()


def confusion_case(truth: int, predicted: int, positive: int) -> str:
    called = "positive" if predicted == positive else "negative"
    actual = "positive" if truth == positive else "negative"
    return f"true {called}" if called == actual else f"false {called}"


def read_truth(
    path: Path,
    members: Sequence[Member],
    labels: Sequence[str] | None,
    classes: int,
    settings: TruthSettings = _AUTOMATIC,
) -> tuple[dict[str, int], list[Note]]:
    """Classes by series name, and notes. Knowing the series and the classes settles which column is which."""
    where, names = f"'{path.name}'", _Names(members)
    rows = read_rows(path, "truth file", MAX_TRUTH_BYTES)
    table = _table(rows, names, where) or _table(_split_at_spaces(rows, where), names, where)
    if table is None:
        raise InputError(
            f"{where} names none of the series. Give a row for each, with its name and class, "
            f"such as: {members[0].name},{labels[0] if labels else 0}",
            "truth_no_series",
        )
    rows, naming = table
    known = {cell for cell in set(naming.cells) if names.find(cell)}
    places = [place for place, cell in enumerate(naming.cells) if cell in known]
    class_names = ClassNames(labels, classes)
    header = _header(rows[: places[0]], rows[places[0]], naming, class_names)
    columns = tables.columns_of([rows[place] for place in places], header, where)
    others = [column for column in columns if column.number != naming.number]
    cells = [naming.cells[place] for place in places]

    truth: dict[str, int] = {}
    for cell, value in zip(cells, true_values(others, cells, class_names, settings, where), strict=True):
        found = names.find(cell)
        if len(references := sorted({member.reference for member in found})) > 1:
            words = f"{quoted(cell)} in {where} fits {some(references)}. Give each its whole name."
            raise InputError(words, "truth_name")
        for member in found:
            if value is not None and truth.setdefault(member.name, value) != value:
                raise InputError(f"{where} gives '{member.name}' two different classes. Keep one.", "truth_conflict")
    if missing := [member.name for member in members if member.name not in truth]:
        words = f"{where} gives no class for {some(missing)}, so the split by case leaves them out."
        return truth, [Note(words, "truth_missing")]
    return truth, []


def _split_at_spaces(rows: Rows, where: str) -> Rows:
    """For lines such as "one.png 1", which have no other separator."""
    return split_rows([", ".join(filter(None, row)) for row in rows], " ", where)


def _table(rows: Rows, names: "_Names", where: str) -> tuple[Rows, Column] | None:
    """The rows with the column that names the series, if one does."""
    best = max(tables.columns_of(rows, [], where)[:50], key=names.fit, default=None)
    return (rows, best) if best and any(map(names.find, best.cells)) else None


def _header(above: Rows, first: list[str], naming: Column, classes: ClassNames) -> list[str]:
    """The last row of titles. Rows for images that are not in the study may lie between it and the first that is."""
    for row in reversed(above[: tables.MAX_HEADER_ROWS]):
        others = {place: cell for place, cell in enumerate(row) if cell and place != naming.number - 1}
        kinds = {place: kind_of(cell, classes) for place, cell in others.items()}
        # A title may be a class, as "glasses" over yes and no, but it is not of the kind that stands below it.
        is_like_first = any(kind and kind == kind_of(cell_of(first, place), classes) for place, kind in kinds.items())
        cell = cell_of(row, naming.number - 1).lower()
        names_a_file = any(cell.endswith(modality.suffixes) for modality in modalities().values())
        if others and not (is_like_first or names_a_file or set(kinds.values()) == {"unknown"}):
            return row
    return []


def _path(text: str) -> str:
    return tables.plain(text).replace("\\", "/").rstrip("/")


class _Names:
    """Finds series by their own name or their image's, with or without folder and extension."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._exact: dict[str, list[Member]] = defaultdict(list)
        self._whole: dict[str, list[Member]] = defaultdict(list)
        self._short: dict[str, list[Member]] = defaultdict(list)
        for member in members:
            for name in {member.name, member.reference}:
                self._exact[name].append(member)
                self._whole[_path(name)].append(member)
            forms = [member.reference, member.reference.rpartition("/")[2]]
            forms += [re.sub(r"\.\w+$", "", form) for form in forms]
            for name in set(map(_path, forms)):
                self._short[name].append(member)

    def find(self, cell: str) -> list[Member]:
        if cell in self._exact:
            return self._exact[cell]
        path = _path(cell)
        # A longer path may end in the name. Its file name alone will not do: that may be another folder's.
        parts = path.rsplit("/", _DEEPEST)
        for start in range(len(parts)):
            if found := self._whole.get("/".join(parts[start:])):
                return found
        return self._short.get(path, [])

    def fit(self, column: Column) -> tuple[int, int, bool]:
        """How well a column serves as the names. Among numbered files, a row counter would fit as well."""
        cells = set(column.cells)
        found = {member.name for cell in cells for member in self.find(cell)}
        return len(found), len(cells & self._exact.keys()), bool(column.cells[0])
