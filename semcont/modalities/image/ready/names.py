"""File names taken apart into words and numbers. What a dash or a point means is judged from all the names."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest

# Digits with one point or comma are one number. With more, as in 9.59.10, each group is a number by itself.
_NUMBER = re.compile(r"((?<!\d[.,])(?:\d+|(?<=[-_ =]))[.,]\d+(?![.,]?\d)(?:e[-+]\d\d?)?|\d+(?:e[-+]\d\d?(?!\d))?)")
_BEFORE_A_SIGN = ("_", " ", "=", "(", "[", "/")


@dataclass(frozen=True)
class Name:
    texts: list[str]  # before, between and after the numbers, without their signs
    numbers: list[Decimal]

    @property
    def words(self) -> list[str]:
        return [re.sub(r"[-_.,#()\s]", "", text) for text in self.texts]

    @property
    def wording(self) -> str:
        """Dashes count, since one that only some of the names have may be meant as a sign. A plural's s does not."""
        return re.sub(r"s\b|[_.,#()\s]", "", "#".join(self.texts))

    def parts(self) -> list[tuple[str, Decimal]]:
        """A name that stops early, as leaf does beside leaf (2), sorts first."""
        return list(zip(self.words, [*self.numbers, Decimal("-Infinity")], strict=True))


def take_apart(names: list[str]) -> list[Name]:
    pieces = [_NUMBER.split(name) for name in _with_plain_numbers(with_points(names, "p"))]
    leads = {(place, text) for parts in pieces for place, text in enumerate(parts[:-1:2])}
    result = []
    for parts in pieces:
        texts = parts[::2]
        numbers = [Decimal(number.replace(",", ".")) for number in parts[1::2]]
        for place in range(len(numbers)):
            if _ends_in_minus(texts[place], place, leads):
                texts[place], numbers[place] = texts[place][:-1], -numbers[place]
            texts[place] = texts[place].removesuffix("+")
        result.append(Name(texts, numbers))
    return result


def with_points(names: list[str], mark: str) -> list[str]:
    """Some write 0p25 or 0_25, to keep a point out of a file's name. A leading zero gives that away."""
    if not any(re.search(rf"(?<!\d)0{mark}\d", name) for name in names):
        return names
    return [re.sub(rf"(?<=\d){mark}(?=\d)", ".", name) for name in names]


def _ends_in_minus(text: str, place: int, leads: set[tuple[int, str]]) -> bool:
    """In step-1 the dash divides. It is a sign after another divider, or where other names do without it."""
    if not text.endswith("-"):
        return False
    rest = text[:-1]
    opens_the_name = place == 0 and not rest
    return opens_the_name or rest.endswith(_BEFORE_A_SIGN) or (place, rest) in leads or (place, rest + "+") in leads


def _with_plain_numbers(names: list[str]) -> list[str]:
    """Without the points and commas that mark no decimals."""
    pieces = [_NUMBER.split(name) for name in names]
    columns = zip_longest(*(parts[1::2] for parts in pieces), fillvalue="")
    for place, column in enumerate(list(columns)):
        fractions = {number.replace(",", ".").partition(".")[2] for number in column if number}
        if "10" in fractions and fractions & {"1", "9"}:  # 1.9 and 1.10 count on
            mark = "#"
        elif {"", "000"} <= fractions and all(len(digits) in (0, 3) for digits in fractions):  # 500 and 1,000
            mark = ""
        else:
            continue
        for parts, number in zip(pieces, column, strict=True):
            if number:
                parts[2 * place + 1] = re.sub("[.,]", mark, number)
    return ["".join(parts) for parts in pieces]
