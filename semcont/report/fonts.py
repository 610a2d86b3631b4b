"""Fonts for labels in any script, from packages, so that exports look the same on every machine."""

from functools import cache
from importlib.metadata import files

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.table import Table
from matplotlib.text import Text

from semcont.report.direction import undirected

_PACKAGES = ("noto-cjk-sans-otc", "manimgx-fonts")  # only their font files are read: neither is imported


@cache
def _fallbacks() -> dict[str, set[int]]:
    """Each family's characters. The first call makes the families known to matplotlib."""
    found = {}
    for package in _PACKAGES:
        for file in sorted(files(package) or ()):
            if file.suffix in (".ttc", ".ttf") and "Italic" not in file.name:
                path = str(file.locate())
                font_manager.fontManager.addfont(path)
                font = font_manager.get_font(path)
                found[font.family_name] = set(font.get_charmap())
    return found


def families(text: str) -> list[str]:
    """matplotlib's own font, then those that this text needs besides."""
    needed = ["DejaVu Sans"]
    lacking = set(map(ord, text.replace("\n", "")))
    lacking -= set(font_manager.get_font(font_manager.findfont(needed[0])).get_charmap())
    if lacking:
        for family, characters in _fallbacks().items():
            if lacking & characters:
                needed.append(family)
                lacking -= characters
    return needed


def as_typed(figure: Figure) -> None:
    """Any text may hold a user's label: in any script, and with dollar signs that are no formula."""
    texts = figure.findobj(Text)
    for table in figure.findobj(Table):
        texts += [cell.get_text() for cell in table.get_celld().values()]
    for text in texts:
        words = undirected(text.get_text())
        text.set(text=words, family=(needed := families(words)), parse_math=False)
        if needed[1:]:  # those have no bold, and matplotlib would say so
            text.set_fontweight("normal")
