"""A map on its input, as a picture to take away. What its check found is drawn into it, so that no copy loses that."""

from PIL import Image, ImageDraw, ImageFont

from semcont.core.drawing import Drawing
from semcont.questions.explain.mapping import Look
from semcont.report import drawings
from semcont.report.pictures import ColourScale, encoded

_MARKS = {False: ("Failed its check", "#d7191c"), None: ("Cannot be checked", "#6b6f76")}
_LETTERS = 9  # the least height of letters that can be read, in pixels
_PLOT = 640  # the width of a drawing that has axes, and so no size of its own
_LOSSLESS = 4e6  # pixels. A larger PNG would take seconds, and be too heavy for a slide


def scale_of(span: tuple[float, float], is_signed: bool) -> ColourScale:
    furthest = max(-span[0], span[1])
    return ColourScale(-furthest, furthest, True) if is_signed else ColourScale(*span, False)


def draw(drawing: Drawing, look: Look) -> tuple[str, bytes]:
    image = drawings.image(drawing, scale_of(look.span, look.is_signed))
    image = marked(
        _with_axes(image, drawing) if drawing.across else image, look, beneath=drawing.is_wide or bool(drawing.across)
    )
    if image.width * image.height > _LOSSLESS:
        return ".jpg", encoded(image, "jpeg", quality=92)
    return ".png", encoded(image, "png", compress_level=1)


def marked(image: Image.Image, look: Look, beneath: bool = False) -> Image.Image:
    """A frame and a banner, which covers the picture's foot unless it goes `beneath`. A tiny picture gets a cross."""
    if look.trusted or not look.is_checked:
        return image
    words, colour = _MARKS[look.trusted]
    size = image.width / 24 if beneath else min(image.width / 11, image.height / 6, max(13, min(image.size) / 15))
    banner = round(1.5 * size)
    if beneath:
        image = image.crop((0, 0, image.width, image.height + banner))
    pen, (width, height) = ImageDraw.Draw(image), image.size
    line = max(1, round(min(image.size) / 60))
    pen.rectangle((0, 0, width - 1, height - 1), outline=colour, width=line)
    if size >= _LETTERS:
        pen.rectangle((0, height - banner, width, height), colour)
        pen.text((width / 2, height - banner / 2), words, "white", ImageFont.load_default(size), "mm")
    elif look.trusted is False:
        pen.line((0, 0, width, height), colour, line)
        pen.line((0, height, width, 0), colour, line)
    return image


def _with_axes(image: Image.Image, drawing: Drawing) -> Image.Image:
    left, foot, rim = 112, 40, 18
    height = round(image.height * _PLOT / image.width)
    sheet = Image.new("RGB", (left + _PLOT + rim, rim + height + foot), "white")
    sheet.paste(image.resize((_PLOT, height), Image.Resampling.BILINEAR), (left, rim))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(28)
    for place, mark in enumerate(drawing.across):
        share = place / max(1, len(drawing.across) - 1)
        pen.text((left + share * _PLOT, rim + height + 4), mark, "black", font, "ra" if share == 1 else "ma")
    for place, mark in enumerate(drawing.up):
        pen.text((left - 5, rim + height * (1 - place / max(1, len(drawing.up) - 1))), mark, "black", font, "rm")
    return sheet
