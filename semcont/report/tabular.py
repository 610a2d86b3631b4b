"""The one kind of table, as HTML, for a terminal, as CSV or as LaTeX."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from unicodedata import east_asian_width

from markupsafe import Markup

from semcont.report import style
from semcont.report.direction import undirected
from semcont.report.templating import render
from semcont.store import spreadsheets

DASH = "\u2013"
_MARKS = {"best": "*", "differs": "!"}
_LATEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {DASH: "--"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {
    "<": "$<$",
    ">": "$>$",
    "\u2265": r"$\geq$",
    "\u03b8": r"$\theta$",
    "\u201c": "``",
    "\u201d": "''",
    "\n": " ",
}


@dataclass(frozen=True)
class Cell:
    text: str = ""
    kind: str = ""  # a class of the style sheets. "best" and "differs" are marked in a terminal too
    span: int = 1  # in columns. Outside HTML, only the cells of `Table.groups` may span several
    # Only HTML shows the rest.
    small: Sequence[str] = ()  # lines under the text
    hint: str = ""
    colour: str = ""  # of the line under a heading
    rich: str = ""  # in place of `text`; usually a `templating.part`


@dataclass(frozen=True)
class Table:
    label: str
    stubs: Sequence[str]  # the headings of the first columns, whose cells name the row
    columns: Sequence[Cell]  # the headings of the others
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    groups: Sequence[Cell] = ()  # headings over `columns`
    block: int = 1  # so many rows share a first cell, which HTML shows once
    kind: str = ""

    def html(self) -> Markup:
        return render("table.html", table=self)

    __html__ = html  # so that a template can place a table as it is

    def grid(self) -> list[Sequence[Cell]]:
        """The headings, then the rows."""
        return [[*map(Cell, self.stubs), *self.columns], *self.rows]

    def text(self) -> str:
        """Stubs, and columns of the kind "words", are set to the left."""
        columns, widths = [], []
        for place, cells in enumerate(zip(*self.grid(), strict=True)):
            width = max(_width(cell.text) for cell in cells)
            left = place < len(self.stubs) or cells[0].kind == "words"
            columns.append([_padded(cell, width, left) for cell in cells])
            widths.append(_width(columns[-1][0]))
        lines = ["".join(row) for row in zip(*columns, strict=True)]
        if self.groups:
            lines.insert(0, self._group_line(widths))
        return "\n".join(line.rstrip() for line in [*lines, *self.notes])

    def _group_line(self, widths: list[int]) -> str:
        line, start = "", 0
        for group in [Cell(span=len(self.stubs)), *self.groups]:
            line += group.text.center(sum(widths[start : start + group.span]))
            start += group.span
        return line

    def csv(self) -> str:
        """Without the notes, and with a last, empty column for the seal. A cell that reads as a number is one."""
        head, *rows = self.grid()
        file = io.StringIO()
        writer = spreadsheets.writer(file)
        writer.writerow([*(spreadsheets.as_text(" ".join(cell.text.split())) for cell in head), ""])
        writer.writerows([*map(_value, row), ""] for row in rows)
        return file.getvalue()

    def latex(self) -> str:
        head, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in self.grid())
        alignment = "l" * len(self.stubs) + "r" * len(self.columns)
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", head, r"\hline", *rows, r"\hline", r"\end{tabular}"]
        remarks = "\n".join(_latex(Cell(note.strip())) for note in self.notes)
        return "\n".join([*lines, "", rf"{{\footnotesize {remarks}\par}}", ""])


def headings(*titles: str) -> list[Cell]:
    return [Cell(title, "plain") for title in titles]


def explainer_heading(name: str, kind: str = "", span: int = 1) -> Cell:
    return Cell(style.title(name), kind, span, colour=style.colour(name))


def _width(text: str) -> int:
    """In a terminal, where a Chinese character takes two columns."""
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text)


def _padded(cell: Cell, width: int, left: bool) -> str:
    text, padding = cell.text.replace(DASH, "-"), " " * (width - _width(cell.text))
    aligned = text + padding if left else padding + text
    return aligned + _MARKS.get(cell.kind, "").ljust(3)


def _value(cell: Cell) -> str | Decimal:
    if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", cell.text):
        return Decimal(cell.text)
    return "" if cell.text == DASH else spreadsheets.as_text(cell.text)


def _latex(cell: Cell) -> str:
    text = undirected(cell.text).translate(str.maketrans(_LATEX))
    return rf"\textbf{{{text}}}" if cell.kind == "best" else text
