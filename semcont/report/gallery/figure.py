"""A gallery's figure and table, for a paper."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from statistics import fmean, median

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from PIL import Image

from semcont.questions.explain.record import Explanation, Gallery
from semcont.report.gallery import words
from semcont.report.gallery.cards import is_wide
from semcont.report.gallery.overlays import scale_of
from semcont.report.tabular import DASH, Cell, Table, headings

MOST = 12
_WIDTH = 7.2  # inches: two columns of a journal
_PIXELS = 640  # of one picture, at most


def by_label(gallery: Sequence[Explanation]) -> dict[str, list[Explanation]]:
    """The commonest first."""
    groups: dict[str, list[Explanation]] = {}
    for one in gallery:
        groups.setdefault(one.label, []).append(one)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _unpicked(gallery: Gallery) -> list[Explanation]:
    """The first of each label in turn, whatever their checks found."""
    in_turns = chain.from_iterable(zip_longest(*by_label(gallery).values()))
    return list(islice(filter(None, in_turns), MOST))


def _opened(one: Explanation) -> Image.Image:
    with Image.open(one.overlay, formats=["PNG", "JPEG"]) as image:
        image.thumbnail((_PIXELS, _PIXELS))
        return image.copy()


def figure(gallery: Gallery, shown: Sequence[Explanation] | None = None) -> Figure:
    shown = _unpicked(gallery) if shown is None else shown[:MOST]
    images = list(map(_opened, shown))
    columns = min(len(shown), 2 if is_wide(gallery) else 3 if len(shown) in (5, 6, 9) else 4)
    rows, width = -(-len(shown) // columns), _WIDTH * min(1, 0.3 + 0.25 * columns)
    aspect = min(1.5, median(image.height / image.width for image in images))
    drawn = Figure(figsize=(width, rows * (aspect * width / columns + 0.42) + 0.75), dpi=300, layout="constrained")
    panels = list(drawn.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.set_axis_off()
    letters = round(17 * width / columns)
    for axes, one, image in zip(panels, shown, images, strict=False):
        axes.imshow(image, interpolation="none")  # so that a PDF holds it as it is
        axes.set_anchor("N")
        label = textwrap.shorten(one.label, 2 * letters - 10, placeholder="\u2026")
        lines = [textwrap.fill(f"{label}: {gallery.terms.text(one.score)}", letters), _check(gallery, one)]
        axes.set_title("\n".join(filter(None, lines)), size=7, pad=3)
    for is_signed in sorted({one.is_signed for one in shown}):
        titles = {words.title(gallery, one.explainer) for one in shown if one.is_signed == is_signed}
        add_colour_bar(drawn, panels, is_signed, titles)
    return drawn


def add_colour_bar(drawn: Figure, panels: list[Axes], is_signed: bool, titles: Iterable[str]) -> None:
    scale = scale_of((0, 1), is_signed)
    bar = drawn.colorbar(
        ScalarMappable(cmap=scale.colormap), ax=panels, location="bottom", shrink=0.45, aspect=32, pad=0.02
    )
    bar.set_ticks([0, 1], labels=scale.legend(False), size=7)
    bar.set_label(f"{', '.join(sorted(titles))}, each map on its own scale", size=7, labelpad=-3)


def _check(gallery: Gallery, one: Explanation) -> str:
    by = f"{words.title(gallery, one.explainer)}, " if len(gallery.about.explainers) > 1 else ""
    return "" if one.fidelity is None else f"{by}fidelity {one.fidelity:z.2f}, {words.CHECKS[one.trusted]}"


def table(gallery: Gallery) -> Table:
    terms, has_truth = gallery.terms, any(one.truth for one in gallery)

    def row(label: str, group: Sequence[Explanation]) -> list[Cell]:
        fidelities = [one.fidelity for one in group if one.fidelity is not None]
        checks = [sum(one.trusted is how for one in group) for how in (True, False)]
        cells = [label, len(group), terms.text(fmean(one.score for one in group))]
        cells += [*checks, f"{median(fidelities):z.2f}" if fidelities else DASH] if gallery.about.is_checked else []
        cells += [sum(one.is_mistake for one in group)] if has_truth else []
        return [Cell(str(cell)) for cell in cells]

    titles = ["Inputs", f"Mean {terms.output}"]
    titles += ["Maps that hold", "Failed", "Median fidelity"] if gallery.about.is_checked else []
    titles += ["Mistakes"] if has_truth else []
    groups = by_label(gallery)
    rows = [row(*group) for group in groups.items()] + ([row("All", gallery)] if len(groups) > 1 else [])
    return Table(
        words.headline(gallery), [terms.subject.capitalize()], headings(*titles), rows, [f"{words.headline(gallery)}."]
    )
