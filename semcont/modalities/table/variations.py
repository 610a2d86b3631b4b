"""Changing a row. Each frame is one that her data could hold: a category stays one, and a whole number whole."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.series import Series, check_count
from semcont.core.settings import OfTheInput, ShownFirst
from semcont.core.tables import plain, quoted
from semcont.core.variation import BaseVariation
from semcont.modalities.cells import number
from semcont.modalities.sheets import Text
from semcont.modalities.table.columns import listed
from semcont.modalities.table.row import Cell, Column, RowReference, cells_of, shown

_FAR = 0.8  # the share of her rows that are nearer than the one that `blend` leads to


class RowVariation(BaseVariation):
    # A forest's answer is a staircase, so halving a step would only find its edge. Each is set against the model.
    is_smooth, input_noun = False, "row"

    def along(
        self, reference: RowReference, at: Callable[[float], Sequence[Cell]], steps: int, length: float, axis: str
    ) -> Series:
        """`at` gives the cells at a share of the way."""
        check_count(steps + 1)
        shares = np.arange(steps + 1) / steps
        frames = reference.form.framed([cells_of(reference.frame), *map(at, shares[1:])])
        return Series(frames, length * shares + 0.0, axis, by_edits=True)

    def ends(self, reference: RowReference) -> np.ndarray:
        return self.series(reference, 1).frames


def _between(column: Column, start: Cell, end: Cell, share: float, turn: float) -> Cell:
    """What cannot change by degrees changes at its `turn`."""
    if isinstance(start, str) or isinstance(end, str) or np.isnan(start) or np.isnan(end):
        return end if share >= turn else start
    return end if share == 1 or start == end else column.nearest(start + share * (end - start))


class Sweep(RowVariation):
    """Move one column through the range that it has in your data, and keep the others."""

    doing, amount = "Sweeping a column of {}", ""
    name: Annotated[Text, ShownFirst, OfTheInput] = Field(  # type: ignore[misc,assignment]
        None, title="Column", description="Its title. If unset, the first that has many values."
    )
    end: Annotated[Text, OfTheInput] = Field(  # type: ignore[assignment]
        None, title="Up to", description="Its last value. If unset, the further end of its range."
    )

    @classmethod
    def prefix(cls) -> str:
        return "column"

    def series(self, reference: RowReference, steps: int) -> Series:
        place, cells = self._place(reference.form.columns), list(cells_of(reference.frame))
        column, start = reference.form.columns[place], cells[place]
        end = self._end(column, start)
        if end == start:
            words = f"{quoted(column.name)} is {shown(start)} already, so nothing would change. Set another column.end."
            raise InputError(words, "bad_setting", "column.end")

        def at(share: float) -> list[Cell]:
            if column.is_text and self.end is None:  # through all its categories
                tour = [start, *(one for one in column.levels if one != start)][: steps + 1]
                cell = tour[round(share * (len(tour) - 1))]
            else:
                cell = _between(column, column.low if start != start else start, end, share, 0.5)
            return [*cells[:place], cell, *cells[place + 1 :]]

        if isinstance(end, str) or start != start:
            return self.along(reference, at, steps, length=1, axis=f"Share of the way through {column.name}")
        return self.along(reference, at, steps, length=end - start, axis=f"Change in {column.name}")

    def _place(self, columns: Sequence[Column]) -> int:
        names = [one.name for one in columns]
        if self.name is None:
            return min(range(len(columns)), key=lambda at: (columns[at].is_text, bool(columns[at].levels)))
        fitting = [at for at, name in enumerate(names) if plain(name) == plain(self.name)]
        if not fitting:
            words = f"The model takes no column {quoted(self.name)}. Set column.name to one of: {listed(names)}."
            raise InputError(words, "no_such_column", "column.name")
        return names.index(self.name) if self.name in names else fitting[0]

    def _end(self, column: Column, start: Any) -> Cell:
        if column.is_text:
            fits = (one for one in column.levels if (plain(one) == plain(self.end) if self.end else one != start))
            end, allowed = next(fits, None if self.end else start), f"one of {listed(column.levels)}"
        elif self.end is None:
            return column.low if start - column.low > column.high - start else column.high
        else:
            typed, allowed = number(self.end, "."), f"from {shown(column.low)} to {shown(column.high)}"
            end = column.nearest(typed) if column.low <= typed <= column.high else None
        if end is None:
            words = f"column.end cannot be {quoted(str(self.end))}: in your data, {quoted(column.name)} is {allowed}."
            raise InputError(words, "bad_setting", "column.end")
        return end


class Blend(RowVariation):
    """Lead to another row. Numbers move by degrees, and the categories change one after another."""

    name, doing, axis, amount = "blend", "Blending {} into another", "Share of the other row", "{:.0%}"
    row: Annotated[int | None, ShownFirst, OfTheInput] = Field(
        None, ge=0, title="Other row", description="Its number. If unset, one that is far from this one."
    )

    def series(self, reference: RowReference, steps: int) -> Series:
        columns, start = reference.form.columns, cells_of(reference.frame)
        end = cells_of(self._far_from(reference) if reference.partner is None else reference.partner)
        leaping = np.array([one.is_text for one in columns]) & (start != end)
        turns = np.where(leaping, leaping.cumsum() / (leaping.sum() + 1), 0.5)

        def at(share: float) -> list[Cell]:
            each = zip(columns, start, end, turns, strict=True)
            return [_between(column, first, last, self.end * share, turn) for column, first, last, turn in each]

        return self.along(reference, at, steps, length=self.end, axis=self.axis)

    def _far_from(self, reference: RowReference) -> np.ndarray:
        own, others = reference.frame, reference.form.framed(reference.form.background)
        gaps = np.nan_to_num(np.abs(others["value"] - own["value"]) / own["spread"]) + (others["text"] != own["text"])
        return others[np.argsort(gaps.sum(axis=1), kind="stable")[int(_FAR * len(others))]]


VARIATIONS: dict[str, type[BaseVariation]] = {"column": Sweep, "blend": Blend}
