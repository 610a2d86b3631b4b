"""What every HTML report is made of. Each is one file that opens offline."""

from collections.abc import Iterable
from html import escape

import plotly.io
from plotly.graph_objects import Figure

from semcont.core.paths import ASSETS

_BODY = "body{font:16px/1.5 system-ui,sans-serif;color:#1d2330;max-width:70rem;margin:2rem auto;padding:0 1rem}"


def document(title: str, parts: Iterable[str]) -> str:
    sheets = "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("panels.css", "study.css"))
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{escape(title)}</title><style>{_BODY}{sheets}</style>"
        f"<body><h1>{escape(title)}</h1>{''.join(parts)}</body></html>"
    )


def embedded(figure: Figure | str, with_library: bool = False) -> str:
    """A figure, or its JSON. The first one in a document must bring the library."""
    drawn = plotly.io.from_json(figure) if isinstance(figure, str) else figure
    drawn.update_layout(template="plotly_white")
    return drawn.to_html(full_html=False, include_plotlyjs=with_library, config={"displaylogo": False})


def paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)
