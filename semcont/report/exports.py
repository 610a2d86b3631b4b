"""What a paper needs of any result: a figure, a table and a paragraph of methods. matplotlib loads only to draw."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from semcont.report.direction import undirected
from semcont.report.tabular import Table
from semcont.store.seals import SEALS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Exports = dict[str, Callable[[], bytes]]  # by file name. Nothing is made until it is asked for
LABELS = {
    "figure.png": "Figure (PNG)",
    "figure.pdf": "Figure (PDF)",
    "table.csv": "Table (CSV)",
    "table.tex": "Table (LaTeX)",
    "methods.txt": "Methods (text)",
}
_SAVING = threading.Lock()  # matplotlib's settings are shared by all threads


def exports(figure: Callable[[], Figure], table: Callable[[], Table], methods: Callable[[], str]) -> Exports:
    """The PNG has the figure's own dpi."""

    def sealed(name: str, make: Callable[[], str | bytes]) -> Callable[[], bytes]:
        return lambda: SEALS[name].on(made if isinstance(made := make(), bytes) else made.encode(errors="replace"))

    makers: dict[str, Callable[[], str | bytes]] = {
        "figure.png": lambda: as_file(figure(), "png"),
        "figure.pdf": lambda: as_file(figure(), "pdf"),
        "table.csv": lambda: table().csv(),
        "table.tex": lambda: table().latex(),
        "methods.txt": lambda: undirected(methods()) + "\n",
    }
    return {name: sealed(name, make) for name, make in makers.items()}


def as_file(figure: Figure, kind: str) -> bytes:
    import matplotlib
    from matplotlib.text import Text

    from semcont.report.fonts import as_typed

    as_typed(figure)
    buffer = io.BytesIO()
    # Journals ask for TrueType. Without a date, the same result gives the same file.
    # Noto's CJK fonts are not TrueType, and would be embedded under a false name.
    has_cjk = any("CJK" in family for text in figure.findobj(Text) for family in text.get_fontfamily())
    with _SAVING, matplotlib.rc_context({"pdf.fonttype": 3 if has_cjk else 42, "image.composite_image": False}):
        figure.savefig(buffer, format=kind, dpi="figure", metadata={"CreationDate": None} if kind == "pdf" else None)
    return buffer.getvalue()
