"""Keeping a user's text from turning our own words round.

An override such as U+202E in a file name or a label acts until the paragraph ends. Such names lie deep inside our
sentences, where no markup can fence them in, so the controls are left out wherever text is drawn. Scripts that run
from right to left need none of them. Records and tables for other programs keep every character.
"""

import html
import re

_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")  # embeddings, overrides and isolates


def undirected(text: str) -> str:
    return _CONTROLS.sub("", text)


def escape(text: str) -> str:
    """For HTML that no template makes, and for Plotly, which reads its labels as HTML."""
    return html.escape(undirected(text))
