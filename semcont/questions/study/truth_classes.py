"""Which column of a truth table holds the true classes, and what its cells mean."""

import re

from semcont.core.errors import InputError
from semcont.core.tables import Column, TruthSettings, find_column, first_few, quoted, words_of
from semcont.models.labels.names import ClassNames

_TRUTH_TITLE = re.compile(r"truth|\b(true|actual|gt|gold)\b")
_CLASS_TITLE = re.compile(r"(class|label|category|target|diagnosis|dx|y)(e?s)?( ?(name|id|idx|index))?")
_PREDICTION_TITLE = re.compile(r"\bpred|predict|guess|\b(output|model|prob|probability|score|confidence|hat)\b")
_OTHER_TITLE = re.compile(r"fold|split|index|id|unnamed: 0")
_UNKNOWN = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "unknown", "missing", "?", "-", "--", "."}
_YES, _NO = {"yes", "y", "true", "1", "positive", "present"}, {"no", "n", "false", "0", "-1", "negative", "absent"}
Meanings = dict[str, int]  # the class of each distinct cell


def true_values(
    columns: list[Column], names: list[str], classes: ClassNames, settings: TruthSettings, where: str
) -> list[int | None]:
    """Each row's class, or None where it is unknown. `names` are the rows' names, for messages."""
    if not any(any(column.cells) for column in columns):
        raise InputError(f"{where} has names but no classes. Add a column with {classes.choices()}.", "truth_empty")
    if settings.column:
        column = find_column(columns, settings.column, "truth.column", where)
    else:
        column = _from_ticks(columns, classes) or _choose(columns, classes, where)
    meanings = _meanings(column, classes, settings, where)
    unread = _filled(column, classes) - meanings.keys()
    for name, cell in zip(names, column.cells, strict=True):
        if cell in unread:
            raise InputError(
                f"{where} gives {quoted(name)} the class {quoted(cell)}, which is not one class of the model. "
                f"Give {classes.choices()}. If {column} is the wrong one, set truth.column.",
                "truth_class",
                "truth.column",
            )
    return [meanings.get(cell) for cell in column.cells]


def kind_of(cell: str, classes: ClassNames) -> str | None:
    word = words_of(cell)
    if word.removeprefix("-").isdecimal():
        return "number"
    if classes.named(cell):
        return "class"
    if word in _UNKNOWN:
        return "unknown"
    return "flag" if _are_flags({cell}) else None


def _title(column: Column) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.title[:200])
    return words_of(spaced)


def _filled(column: Column, classes: ClassNames) -> set[str]:
    """The distinct cells that claim a class. A class may be called "none" or "unknown"."""
    return {cell for cell in set(column.cells) if cell and (words_of(cell) not in _UNKNOWN or classes.named(cell))}


def _are_flags(cells: set[str]) -> bool:
    return all(words_of(cell) in _YES or words_of(cell) in _NO for cell in cells)


def _from_ticks(columns: list[Column], classes: ClassNames) -> Column | None:
    """A column of yes and no for each class, as one column of names."""
    ticked = [c for c in columns if len(classes.named(c.title)) == 1 and _are_flags(_filled(c, classes))]
    if len(ticked) != classes.count or any(_TRUTH_TITLE.search(_title(c)) for c in columns if c not in ticked):
        return None
    cells = []
    for row in range(len(ticked[0].cells)):
        cells.append(" and ".join(column.title for column in ticked if words_of(column.cells[row]) in _YES))
    return Column(ticked[0].number, "", cells)


def _choose(columns: list[Column], classes: ClassNames, where: str) -> Column:
    usable = [column for column in columns if not _PREDICTION_TITLE.search(_title(column))]
    if not usable:
        raise InputError(
            f"In {where}, {columns[0]} seems to hold predictions. Add a column of true classes, "
            f"or set truth.column={columns[0].key} if this is it.",
            "truth_ambiguous",
            "truth.column",
        )
    # An untitled column among titled ones is pandas' count of rows.
    usable = [column for column in usable if column.title and not _OTHER_TITLE.fullmatch(_title(column))] or usable
    rivals = [column for column in usable if _TRUTH_TITLE.search(_title(column))]
    if not rivals:
        titled = [column for column in usable if _CLASS_TITLE.fullmatch(_title(column))]
        # Beside a column titled "label", other numbers are no classes, but other class names may be.
        rivals = [c for c in usable if c in titled or _holds_names(c, classes)] if titled else usable
    fitting = [c for c in rivals if _holds_names(c, classes) or _holds_only_classes(c, classes)] or rivals[:1]
    for other in fitting[1:]:
        if _at_first_sight(other, classes) != _at_first_sight(fitting[0], classes):
            raise InputError(
                f"{where} has several columns that could hold the class: {fitting[0]} and {other}. "
                f"Set truth.column={fitting[0].key} or truth.column={other.key}.",
                "truth_ambiguous",
                "truth.column",
            )
    return fitting[0]


def _holds_names(column: Column, classes: ClassNames) -> bool:
    return any(kind_of(cell, classes) == "class" for cell in set(column.cells))


def _holds_only_classes(column: Column, classes: ClassNames) -> bool:
    cells = _filled(column, classes)
    known = _by_name(cells, classes) | _by_index(cells, classes)
    return bool(cells) and (len(known) == len(cells) or (classes.count == 2 and _are_flags(cells)))


def _at_first_sight(column: Column, classes: ClassNames) -> list[int | str]:
    """For telling whether two columns say the same, as an index and a name may."""
    cells = set(column.cells)
    known = _by_index(cells, classes) | _by_name(cells, classes)
    return [known.get(cell, cell) for cell in column.cells]


def _by_name(cells: set[str], classes: ClassNames) -> Meanings:
    return {cell: found[0] for cell in cells if len(found := classes.named(cell)) == 1}


def _by_index(cells: set[str], classes: ClassNames) -> Meanings:
    return {cell: index for cell in cells if (index := classes.indexed(cell)) is not None}


def _by_flag(cells: set[str], yes: int) -> Meanings:
    return {cell: yes if words_of(cell) in _YES else 1 - yes for cell in cells if _are_flags({cell})}


def _meanings(column: Column, classes: ClassNames, settings: TruthSettings, where: str) -> Meanings:
    cells = _filled(column, classes)
    by_name, by_index = _by_name(cells, classes), _by_index(cells, classes)
    if settings.yes:
        return _by_flag(cells, _chosen_yes(settings.yes, classes))
    if settings.values != "auto":
        return by_name if settings.values == "names" else by_index
    asked = _class_in_title(column, classes)
    if asked is not None and _are_flags(cells) and len(by_name) < len(cells):
        return _answers(column, cells, asked, classes, where)

    # Where the names are numbers, a cell such as 2 has two meanings. Another cell may rule one of them out.
    torn = sorted(cell for cell in by_name if by_index.get(cell, by_name[cell]) != by_name[cell])
    all_are_names, all_are_indices = len(by_name) == len(cells), len(by_index) == len(cells)
    if torn and all_are_names == all_are_indices:
        raise InputError(
            f"In {where}, {quoted(torn[0])} may be the class of that name, or the index of the class "
            f"{quoted(classes.labels[by_index[torn[0]]])}. Set truth.values=names or truth.values=indices.",
            "truth_ambiguous",
            "truth.values",
        )
    meanings = by_index if all_are_indices else by_index | by_name
    flags = {cell for cell in cells - meanings.keys() if _are_flags({cell})}
    if flags and classes.count == 2:
        yes = _evident_yes(column, classes, where) if asked is None else asked
        return meanings | _by_flag(cells - by_name.keys(), yes)
    return meanings


def _class_in_title(column: Column, classes: ClassNames) -> int | None:
    """The class that a title such as "glasses" or "has_glasses?" asks about."""
    bare = re.sub(r"^((is|has|wears|wearing|with|true|actual) )+| (present|truth|label)$|\?", "", _title(column))
    found = classes.named(column.title) or classes.named(bare) or classes.named(f"with {bare}")
    if not found and classes.count == 2:
        found = [1 - index for index, label in enumerate(classes.labels) if _denies(label, bare)]
    return found[0] if len(found) == 1 else None


def _denies(label: str, thing: str) -> bool:
    return bool(re.fullmatch(rf"(no|not|non|without)[ -]?{re.escape(thing)}", words_of(label)))


def _answers(column: Column, cells: set[str], asked: int, classes: ClassNames, where: str) -> Meanings:
    """Yes and no under a title that names a class."""
    name = quoted(classes.labels[asked])
    if classes.count > 2:
        raise InputError(
            f"In {where}, {column} may say only whether the class is {name}, which leaves the others open, "
            "or hold indices. Give each row its class, or set truth.values=indices.",
            "truth_ambiguous",
            "truth.values",
        )
    meanings, by_index = _by_flag(cells, asked), _by_index(cells, classes)
    if len(by_index) == len(cells) and by_index != meanings:
        raise InputError(
            f"In {where}, a 1 in {column} may mean yes, so {name}, or the index of {quoted(classes.labels[1])}. "
            f"Set truth.yes={name} for the first, or truth.values=indices for the second.",
            "truth_ambiguous",
            "truth.yes",
            "truth.values",
        )
    return meanings


def _evident_yes(column: Column, classes: ClassNames, where: str) -> int:
    """The class of yes, where the title names none."""
    if not classes.labels:
        return 1
    title = _title(column)
    asks_nothing = not title or _CLASS_TITLE.fullmatch(title) or _TRUTH_TITLE.search(title)
    for yes in (0, 1):
        name, other = words_of(classes.labels[yes]), words_of(classes.labels[1 - yes])
        if (name in _YES and other in _NO) or (asks_nothing and _denies(other, name.removeprefix("with "))):
            return yes
    first, second = map(quoted, classes.labels)
    raise InputError(
        f"In {where}, yes in {column} may mean {first} or {second}. Set truth.yes={first} or truth.yes={second}.",
        "truth_ambiguous",
        "truth.yes",
    )


def _chosen_yes(wanted: str, classes: ClassNames) -> int:
    if classes.count != 2:
        words = f"truth.yes needs a model with two classes, and this has {classes.count}. Leave it out."
        raise InputError(words, "truth_yes", "truth.yes")
    found = classes.named(wanted.strip("'\""))
    index = found[0] if len(found) == 1 else classes.indexed(wanted)
    if index is None:
        choices = first_few(classes.labels) or "0, 1"
        raise InputError(f"truth.yes cannot be {quoted(wanted)}. Choose from: {choices}.", "truth_yes", "truth.yes")
    return index
