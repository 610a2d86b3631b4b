"""Dates and times in file names, rewritten as plain numbers that sort as they do."""

import re
from dataclasses import dataclass
from datetime import date

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {word: month for month, name in enumerate(_MONTH_NAMES, 1) for word in (name[:3], name)} | {"sept": 9}
_PARTS = {
    "d": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "D": r"(?P<day>\d\d)",
    "m": r"(?P<month>\d\d?)",
    "M": r"(?P<month>\d\d)",
    "b": rf"(?<![^\W\d_])(?P<month>{'|'.join(_MONTHS)})(?![^\W\d_])",
    "Y": r"(?P<year>(?:19|20)\d\d)",
    "y": r"(?P<year>\d\d)",
    "-": r"[-_., ]+",
    "~": r"[-_., ]*",
}
# The layouts of each way to write a date, the least mistakable first. The first tier that fits all names is used.
_TIERS = (
    {"year_first": "Y-m-d YMD Y~b~d", "day_first": "d-m-Y DMY d~b~Y", "month_first": "m-d-Y MDY b~d-Y"},
    {"year_first": "Y-m Y~b", "month_first": "m-Y b~Y"},
    {"day_first": "d-m-y DMy d~b~y", "month_first": "m-d-y MDy b~d-y", "year_first": "y-m-d yMD y~b~d"},
    {"day_first": "d~b", "month_first": "b~d"},
    {"month_first": "b"},
    {"day_first": "D-M", "month_first": "M-D"},
)
_NOON = r"[-_ ]?([ap])\.?m(?![a-z])"
_CLOCK = re.compile(rf"(?<!\d)(1[0-2]|0?\d)(?:[-_.:h]?([0-5]\d))?(?:[-_.:]?([0-5]\d))?{_NOON}")
_UNITS = {  # in seconds
    "ms": 0.001,
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86400),
    **dict.fromkeys(("w", "wk", "week"), 7 * 86400),
    "month": 30.4 * 86400,
    **dict.fromkeys(("y", "yr", "year"), 365.25 * 86400),
}
_DURATION = re.compile(rf"(\d+(?:[.,]\d+)?)[-_ ]?({'|'.join(_UNITS)})s?(?![^\W\d_])")


@dataclass(frozen=True)
class Dates:
    """One way to read a date in every name."""

    found: list[re.Match[str]]
    days: list[int]

    @property
    def span(self) -> int:
        return max(self.days) - min(self.days)

    def has(self, part: str) -> bool:
        return part in self.found[0].groupdict()

    @property
    def in_digits(self) -> bool:
        return self.found[0]["month"].isdecimal()

    @property
    def is_doubtful(self) -> bool:
        """Two numbers, such as 03_01, are more often something else."""
        return self.in_digits and not self.has("year")

    def names(self) -> list[str]:
        pairs = zip(self.found, self.days, strict=True)
        return [f"{match.string[: match.start()]}#{day}#{match.string[match.end() :]}" for match, day in pairs]


def readings(names: list[str]) -> dict[str, Dates]:
    """Each way, such as day_first, in which all these lower-case names hold a valid date."""
    for tier in _TIERS:
        ways = {way: dates for way, layouts in tier.items() if (dates := _read(names, layouts))}
        if ways:
            # In 05-01-2024-10-30, what follows the date is the time.
            start = min(dates.found[0].start() for dates in ways.values())
            return {way: dates for way, dates in ways.items() if dates.found[0].start() == start}
    return {}


def _read(names: list[str], layouts: str) -> Dates | None:
    patterns = []
    for layout in layouts.split():
        parts = "".join(_PARTS[letter] for letter in layout)
        # A date is no part of a longer number, though a time may follow it at once, as in 20240131093000.
        end = r"(?=(?:\d{4}|\d{6})?(?!\d))" if layout in ("YMD", "DMY", "MDY") else rf"(?!\d|{_NOON})"
        patterns.append(re.compile(rf"(?:(?<!\d)|(?!\d)){parts}{end}"))
    found, days = [], []
    for name in names:
        matches = [match for pattern in patterns for match in pattern.finditer(name)]
        valid = [(match, day) for match in matches if (day := _day(match))]
        if not valid:
            return None
        first, its_day = valid[0]
        found.append(first)
        days.append(its_day)
    return Dates(found, days)


def _day(match: re.Match[str]) -> int | None:
    parts = match.groupdict()
    year = int(parts.get("year", 2000))  # 2000 has a leap day
    if year < 100:  # the one within 50 years of now
        earliest = date.today().year - 50
        year = earliest + (year - earliest) % 100
    month = _MONTHS.get(parts["month"]) or int(parts["month"])
    try:
        return date(year, month, int(parts.get("day", 1))).toordinal()
    except ValueError:
        return None


def in_seconds(names: list[str]) -> list[str]:
    """With times such as 1.15 pm, and durations in several units such as 30min and 2h, written in seconds."""
    if all(_CLOCK.search(name) for name in names):
        return [_CLOCK.sub(_since_midnight, name) for name in names]
    units = {match[2] for name in names if (match := _DURATION.search(name))}
    if len(units) > 1 and all(_DURATION.search(name) for name in names):
        return [_DURATION.sub(_duration, name) for name in names]
    return names


def _since_midnight(match: re.Match[str]) -> str:
    hour, minute, second, half = match.groups("0")
    hours = int(hour) % 12 + (12 if half == "p" else 0)
    return f"#{hours * 3600 + int(minute) * 60 + int(second)}#"


def _duration(match: re.Match[str]) -> str:
    return f"{float(match[1].replace(',', '.')) * _UNITS[match[2]]:f}#"
