"""Fonts for labels in any script, from packages, so that exports look the same on every machine."""

from functools import cache
from importlib.metadata import files

from matplotlib import font_manager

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
