"""HTML from the files in templates/. Every value is escaped, unless it is Markup: what these functions return."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from semcont.report import glossary, style
from semcont.report.direction import undirected
from semcont.verdict.terms import percent


def _drawn(value: object) -> object:
    """Markup too, since a filter may have made it from a user's text."""
    if isinstance(value, Markup):
        return Markup(undirected(value))
    return undirected(value) if isinstance(value, str) else value


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    finalize=_drawn,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"title_of": style.title, "colour_of": style.colour, "percent": percent}
_TEMPLATES.globals |= {"glossary": glossary.TERMS, "words_for": glossary.words_for}


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))


def part(macro: str, *values: object) -> Markup:
    return getattr(_TEMPLATES.get_template("parts.html").module, macro)(*values)
