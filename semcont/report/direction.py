"""Removing Unicode's direction controls from a user's text before it is drawn.

An override such as U+202E in a file name or a label would reverse the rest of our sentence, and such names lie too
deep inside messages to isolate with markup. Right-to-left scripts need none of these controls.
Records and tables for other programs keep every character.
"""

import html
import re

_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")  # embeddings, overrides and isolates


def undirected(text: str) -> str:
    return _CONTROLS.sub("", text)


def escape(text: str) -> str:
    """For HTML that no template makes."""
    return html.escape(undirected(text))
