"""The words by which the cells of a table are known: titles of columns, and usual labels."""

import re

from semcont.core import tables

_TEXTS = (
    r"(text|texte|texto|testo|tekst|review|sentence|comment|tweet|message|post|content|body|feedback|utterance|phrase"
    r"|answer|response|question|remark|note|opinion|document|description|abstract|summary|headline|title|subject"
    r"|premise|hypothesis|prompt|input|narrative|complaint|report|sms|commentaire|comentario|rese\u00f1a|frase|zin)s?"
    r"|satz|s\u00e4tze|kommentare?|bewertung(en)?|rezension(en)?|avis|commento|recension[ei]|frasi"
    r"|\u0442\u0435\u043a\u0441\u0442|\u043e\u0442\u0437\u044b\u0432|\u6587\u672c|\u8bc4\u8bba|\u30c6\u30ad\u30b9\u30c8"
)
_QUALIFIERS = r"customer|user|patient|product|movie|full|raw|clean|cleaned|original|free|open|short|long|\d+"
_OTHERS = (
    r"id|idx|index|no|nr|number|label|class|category|sentiment|target|rating|score|stars|date|time|timestamp|name"
    r"|author|user|username|product|source|url|language|step|theta"
)
_LABELS = r"-?\d(\.\d+)?|pos|neg|positive|negative|neutral|spam|ham|true|false"
_ENDS = (".", "!", "?", "\u3002")
_PROMPT = r"(please|tell us|describe|share|how|what|why|any)\b.*\b(you|your|us)\b"


def _words(cell: str) -> list[str]:
    """Also of reviewText and of sentence1."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:100]).casefold())


def _is_short(cell: str) -> bool:
    return len(_words(cell)) <= 3 and not re.search(r"[.!?]$", cell)


def is_of_texts(cell: str) -> bool:
    words = [word for word in _words(cell) if not re.fullmatch(_QUALIFIERS, word)]
    return bool(words) and _is_short(cell) and all(re.fullmatch(_TEXTS, word) for word in words)


def is_of_others(cell: str) -> bool:
    words = _words(cell)
    return bool(words) and len(words) <= 2 and bool(re.fullmatch(_OTHERS, words[-1])) and cell[-1] not in "!?"


def is_label(cell: str) -> bool:
    return bool(re.fullmatch(_LABELS, cell.casefold()))


def is_code(cell: str) -> bool:
    """A number, a date or an identifier."""
    return bool(re.fullmatch(r"[-+\d.,:/% ]+( ?[AP]M)?|[!-~]+", cell)) and bool(re.search(r"\d", cell))


def may_be_a_prompt(cell: str, below: list[str]) -> bool:
    """As a survey has above its answers. It asks, or addresses the reader, or does not end as they do."""
    asks = cell.endswith("?") and not any(one.endswith("?") for one in below)
    ended = [one for one in below if one.endswith(_ENDS)]
    is_unended = not cell.endswith(_ENDS) and len(ended) >= max(2, 0.75 * len(below))
    return asks or is_unended or bool(re.match(_PROMPT, cell, re.IGNORECASE))


def is_named(cell: str, column: str | None) -> bool:
    return bool(column) and not str(column).isdigit() and tables.plain(cell) == tables.plain(str(column))


def is_header(row: list[str], column: str | None) -> bool:
    """Whether it has the title that the user asked for, or usual ones."""
    if any(is_named(cell, column) for cell in row):
        return True
    cells = list(filter(None, row))
    known = {cell.casefold() for cell in cells if is_of_texts(cell) or is_of_others(cell)}
    if any(map(is_label, cells)) or any(map(str.isdigit, cells)):
        return False
    return len(known) > 1 or (any(map(is_of_texts, cells)) and all(map(_is_short, cells)))
