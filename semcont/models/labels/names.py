"""Class names from a file or a model's metadata: JSON, YAML or printed Python here, and text in `lines`."""

import ast
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from semcont.core.errors import InputError, brief
from semcont.core.files import MB
from semcont.core.table_files import is_workbook, read_rows, read_text
from semcont.core.tables import LabelSettings, first_few, quoted, words_of
from semcont.models.labels.columns import WORDNET_ID, is_name_title, is_title, names_in_table, whole
from semcont.models.labels.lines import names_in_text, wrong_count

MAX_LABEL_BYTES = 8 * MB
MAX_NAME = 500
_BY_INDEX = ("id2label", "idx_to_class")
_KEYS = (*_BY_INDEX, "label2id", "class_to_idx", "labels", "classes", "names", "class_names", "categories")
_YAML_KEY = re.compile(rf"^({'|'.join(_KEYS)}) *:", re.MULTILINE | re.IGNORECASE)
_AUTOMATIC = LabelSettings()


def read_labels(path: Path, classes: int, settings: LabelSettings = _AUTOMATIC) -> list[str]:
    return parse_labels(_text_of(path), classes, f"'{path.name}'", settings)


def words_in(labels: str | Sequence[str]) -> list[str]:
    """The names in a file or a list, where the model does not tell how many there must be."""
    if not isinstance(labels, str):
        return check_count(labels, len(labels), "The list of labels")
    return counted(_text_of(Path(labels)), f"'{Path(labels).name}'")


def counted(text: str, where: str) -> list[str]:
    """As many names as the text has: a list, one on each line below any header, or all on one line."""
    if (value := _structure(text, 0, where)) is not None:
        return check_count(names := names_in(value, where), len(names), where)
    lines = [line for line in text.splitlines() if line.strip(" \t,;")]
    count = len(re.findall(r"[^,;\t]+", lines[0])) if len(lines) == 1 else len(lines)
    has_header = bool(lines[1:]) and any(is_name_title(cell.strip()) for cell in re.split("[,;\t]", lines[0]))
    return parse_labels(text, max(1, count - has_header), where)


def _text_of(path: Path) -> str:
    """An Excel sheet becomes the text that it would be saved as, so that every layout works in it too."""
    if is_workbook(path):
        rows = read_rows(path, "label file", MAX_LABEL_BYTES)
        return "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows)
    return read_text(path, "label file", MAX_LABEL_BYTES, of_names=True)


def parse_labels(text: str, classes: int, where: str, settings: LabelSettings = _AUTOMATIC) -> list[str]:
    """One name per class. Knowing how many there must be settles most doubts about a layout."""
    value = _structure(text, classes, where)
    if value is None:
        return check_count(names_in_text(text, classes, where, settings), classes, where)
    return check_count(names_in(value, where, settings), classes, where)


def problem_type(path: Path) -> str | None:
    """What a Hugging Face config.json says that its model's outputs are."""
    with suppress(ValueError, RecursionError):  # what is wrong with the file is for `read_labels` to say
        config = json.loads(_text_of(path))
        return config.get("problem_type") if isinstance(config, dict) else None
    return None


def check_count(names: Sequence[str], classes: int, where: str) -> list[str]:
    """The names, tidied, if there is one for each class."""
    if len(names) != classes and (len(names), classes) != (1, 2):
        raise wrong_count(len(names), str(names[0]) if names else "", classes, where)
    tidy = []
    for name in map(str, names):
        name = _short(name, where).encode(errors="replace").decode()  # JSON can spell half a character
        tidy.append(" ".join(unicodedata.normalize("NFC", name).split()))
    if len(tidy) < classes:  # what a single sigmoid detects
        return [f"not {tidy[0]}", tidy[0]]
    return tidy


def _short(name: str, where: str) -> str:
    if len(name) > MAX_NAME:
        words = f"{where} has a label of {len(name):,} characters, {quoted(name)}. Keep each within {MAX_NAME}."
        raise InputError(words, "label_too_long")
    return name


def _structure(text: str, classes: int, where: str) -> Any:
    """The list or mapping that the text spells, or None if it is lines or a table."""
    bare = re.sub(r"(?m)^(#|//|```).*", "", text).strip()
    bare = re.sub(r"^\w+ *= *(?=[\[{(])", "", bare)  # classes = [...]
    bracketed = bare.startswith(("[", "{", "("))
    if not (bracketed or _YAML_KEY.search(bare)):
        return None
    if bracketed and "," not in bare:  # as NumPy prints a list; Python would join the names
        bare = re.sub(r"""(['"])\s+(['"])""", r"\1, \2", bare)
    # Python's and YAML's parsers take far more time and memory than JSON's.
    is_small = len(bare) <= 100_000 + 100 * classes
    parsers: list[Callable[[str], Any]] = [json.loads, ast.literal_eval, _yaml] if is_small else [json.loads]
    problems = []
    for parse in parsers:
        try:
            if isinstance(value := parse(bare), list | tuple | dict):
                return value
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, yaml.YAMLError) as error:
            problems.append(error)
    if not problems or (bracketed and not re.match(r"""\{|\[\s*["'\[{]""", bare)):
        return None  # a name may begin with a bracket
    if not is_small:
        words = f"{where} is no JSON, and too long for YAML or Python with {classes} classes. Keep just the names."
        raise InputError(words, "labels_too_long")
    kind, problem = ("JSON", problems[0]) if bracketed else ("YAML", problems[-1])
    words = f"{where} is not valid {kind} ({brief(problem)}). Correct it, or give a name per line."
    raise InputError(words, "labels_syntax")


def _yaml(text: str) -> Any:
    """The base loader builds no objects, merges no aliases, and leaves `no` and `007` as the names they are."""
    return yaml.load(text, yaml.BaseLoader)


def names_in(value: Any, where: str, settings: LabelSettings = _AUTOMATIC) -> list[str]:
    """The names in a list, a list of records or a mapping. Nothing nested is made text: YAML aliases can be huge."""
    key = ""
    for _ in range(5):  # not without end, since a YAML mapping can hold itself
        if not isinstance(value, Mapping):
            break
        inner = {str(name).lower(): part for name, part in value.items() if isinstance(part, list | tuple | Mapping)}
        known = [name for name in _KEYS if name in inner]
        if not known:
            break
        key, value = known[0], inner[known[0]]
    header: list[str] = []
    rows: list[list[str]] = []
    if isinstance(value, Mapping):
        header, rows = _mapping_table(value, key in _BY_INDEX, where)
    elif all(isinstance(record, Mapping) for record in value) and value:
        header = [title for title in value[0] if is_title(str(title)) or title in (settings.column, settings.order)]
        header = header[:20]
        rows = [[_text(record.get(title, ""), where) for title in header] for record in value]
    elif value:
        return [_text(name, where) for name in value]
    if not any(rows):
        raise _no_names(where)
    return names_in_table(rows, header, where, settings)


def _mapping_table(mapping: Mapping[Any, Any], by_index: bool, where: str) -> tuple[list[str], list[list[str]]]:
    rows = []
    for key, value in mapping.items():
        if isinstance(value, list | tuple) and value:  # Keras lists an identifier before each name
            value = value[-1]
        rows.append([_text(key, where).strip(), _text(value, where).strip()])
    numbered_keys = all(whole(key) is not None for key, _ in rows)
    numbered_values = all(whole(value) is not None for _, value in rows)
    if numbered_keys and (by_index or not numbered_values):
        return ["index", "name"], rows
    if numbered_values and not numbered_keys:
        return ["name", "index"], rows
    if numbered_keys or all(WORDNET_ID.fullmatch(key) for key, _ in rows):
        return [], rows
    raise _no_names(where)


def _text(value: Any, where: str) -> str:
    if value is None or isinstance(value, list | tuple | set | Mapping):
        raise _no_names(where)
    if isinstance(value, int) and abs(value) > 2**64:  # Python refuses to print the longest
        raise _no_names(where)
    return _short(str(value), where)


def _no_names(where: str) -> InputError:
    advice = 'Give a list such as ["cat", "dog"], or an index for each name.'
    return InputError(f"{where} holds no class names. {advice}", "no_labels")


class ClassNames:
    """Finds classes by name: as written, else in any case or spacing, else by a part such as one synonym."""

    def __init__(self, labels: Sequence[str] | None, count: int) -> None:
        self.labels, self.count = list(labels or ()), count
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[str, list[int]] = defaultdict(list)
        self._parts: dict[str, list[int]] = defaultdict(list)
        for index, label in enumerate(self.labels):
            self._exact[label].append(index)
            self._loose[words_of(label)].append(index)
            without_code = re.sub(r"^[^\s\d]*\d\S*\s+", "", label)
            for part in {words_of(part) for part in [*label.split(", "), *without_code.split(", ")]}:
                self._parts[part].append(index)

    def named(self, text: str) -> list[int]:
        return self._exact.get(text) or self._loose.get(words_of(text)) or self._parts.get(words_of(text), [])

    def indexed(self, text: str) -> int | None:
        index = whole(words_of(text))
        return index if index is not None and index < self.count else None

    def of_folder(self, folder: str) -> int | None:
        """The one class that a folder is named after. Its name is an index only if the classes have no names."""
        found = self.named(folder) if self.labels else [self.indexed(folder)]
        return found[0] if folder and len(found) == 1 else None

    def choices(self, likely: Sequence[str] = ()) -> str:
        indices = f"an index from 0 to {self.count - 1}"
        return f"{indices}, or a label such as {first_few(likely or self.labels[:1])}" if self.labels else indices
