"""Lining up sentences that were edited one from another, so that their maps can be compared word by word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product, zip_longest

MAX_COLUMNS = 4000
_MOST_PAIRS = 400  # that are weighed in a stretch that was rewritten. In a longer one, words are paired in order
_STILL_THERE = 0.3  # a word more likely replaces one of the last sentence than one that went before


@dataclass(eq=False)
class _Column:
    word: str  # the latest
    is_present: bool = True


def columns_of(sentences: Sequence[Sequence[str]]) -> tuple[list[list[int]], int]:
    """Each word's column, and how many there are. A replaced word keeps its column, and an inserted one gets its own.

    Raises ValueError if there would be too many.
    """
    columns: list[_Column] = []
    taken = []
    for words in sentences:
        pairs = list(_paired(columns, words))
        columns = [column or _Column("") for column, _ in pairs]
        if len(columns) > MAX_COLUMNS:
            raise ValueError(f"they have over {MAX_COLUMNS:,} different places for words")
        for column, (_, word) in zip(columns, pairs, strict=True):
            column.word, column.is_present = column.word if word is None else word, word is not None
        taken.append([column for column in columns if column.is_present])
    numbers = {column: number for number, column in enumerate(columns)}
    return [[numbers[column] for column in one] for one in taken], len(columns)


Pairs = Iterator[tuple[_Column | None, str | None]]


def _paired(columns: list[_Column], words: Sequence[str]) -> Pairs:
    """The last sentence's words are matched first, so that none gives way to a like one that had gone."""
    present = [place for place, column in enumerate(columns) if column.is_present]
    matcher = SequenceMatcher(None, [columns[place].word for place in present], words, autojunk=False)
    done, said = 0, 0
    for first, other, size in matcher.get_matching_blocks():
        for place, number in zip(present[first : first + size], range(other, other + size), strict=True):
            yield from _rewritten(columns[done:place], words[said:number])
            yield columns[place], words[number]
            done, said = place + 1, number + 1
    yield from _rewritten(columns[done:], words[said:])


def _rewritten(columns: list[_Column], words: Sequence[str]) -> Pairs:
    if not (columns and words):
        yield from [*((column, None) for column in columns), *((None, word) for word in words)]
        return
    if len(columns) * len(words) > _MOST_PAIRS:
        yield from zip_longest(columns, words)
        return

    def likeness(pair: tuple[int, int]) -> float:
        column, word = columns[pair[0]], words[pair[1]]
        return SequenceMatcher(None, column.word, word).ratio() + _STILL_THERE * column.is_present

    is_one_for_one = len(columns) == len(words) and all(column.is_present for column in columns)
    place, number = (0, 0) if is_one_for_one else max(product(range(len(columns)), range(len(words))), key=likeness)
    yield from _rewritten(columns[:place], words[:number])
    yield columns[place], words[number]
    yield from _rewritten(columns[place + 1 :], words[number + 1 :])
