"""What the dashboard shows of a picture before a run: the part that the model sees, its subject, and its eyes."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from semcont.core.drawing import Picture
from semcont.core.errors import InputError
from semcont.core.form import Points, Tool
from semcont.core.request import Request
from semcont.modalities.image import bands
from semcont.modalities.image.adding_glasses import PHOTO_EYES, Glasses
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.drawn import glasses
from semcont.modalities.image.images import pictures
from semcont.modalities.image.reference import first_page, is_drawn
from semcont.modalities.image.settings import ImageSettings
from semcont.modalities.image.sources import PictureSeries
from semcont.modalities.image.subject.finding import subject_of

_SIDE = 512
_SHADED = 0.7  # the background's brightness, or a line along the picture's rim would not tell which side is which
_HOW = (
    "Drag a box around it, or click on parts to add or take away. A second click undoes one. "
    "Or upload a mask, under *More about the subject* in the sidebar."
)


def _first(request: Request) -> tuple[Image.Image, tuple[int, ...]]:
    """A thumbnail of the first picture, and the picture's own shape."""
    settings = ImageSettings.parse(request.settings)
    first = first_page(request.input, settings) if request.series is None else PictureSeries(request).first_page()
    is_one_of_its_bands = first.bands is None and first.pixels.shape[2] == 1
    reading = settings.model_copy(update={"bands": None}) if is_one_of_its_bands else settings
    whole = next(pictures(lambda: [first], reading, [], channels=None))
    small = Image.fromarray(np.broadcast_to((whole.clip(0, 1) * 255).round(), (*whole.shape[:2], 3)).astype(np.uint8))
    small.thumbnail((_SIDE, _SIDE))
    return small, whole.shape


def _drawing(image: Image.Image) -> Picture:
    return Picture(np.asarray(image, np.float32) / 255)


def _to_mark(image: Image.Image) -> Image.Image:
    """A small picture is enlarged, or its parts could not be hit."""
    scale = _SIDE / max(image.size)
    return image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))))


def _dimmed(image: Image.Image, shape: tuple[int, ...], request: Request, canvas: Canvas) -> Image.Image:
    """Where the model's crop cuts off a picture of this shape."""
    if is_drawn(request.input or ""):  # a drawing is made anew to fit
        return image
    box = np.array(canvas.suited(shape).box(shape, ImageSettings.parse(request.settings).fit)) * image.width / shape[1]
    shade = Image.new("L", image.size, 170)
    ImageDraw.Draw(shade).rectangle(box.tolist(), fill=0)
    return Image.composite(Image.new("RGB", image.size, "grey"), image, shade)


def as_seen(request: Request, model_form: Canvas, frame: np.ndarray) -> list[tuple[Picture, str]]:
    image = _dimmed(*_first(request), request, model_form)
    seen = f"As the model sees it: {frame.shape[1]}x{frame.shape[0]}, {model_form.kind}"
    return [(_drawing(image), "The picture (dimmed: cut off)"), (Picture(bands.shown(frame, request.settings)), seen)]


def subject(request: Request, reference: Any) -> Points:
    """Her picture with its subject outlined, or else with the reason that it has none."""
    given, canvas, (image, shape) = reference.subject, reference.canvas, _first(request)
    if reference.whole is None:  # a drawing is made to fill the frame
        image = image.resize(canvas.size[::-1])
    image = _dimmed(_to_mark(image), shape, request, canvas)
    picture, missing = _drawing(image), ""
    try:
        fit = reference.settings.fit if reference.whole else "stretch"
        place = canvas.put_back(subject_of(reference) > 0.5, image.size[::-1], fit)[0] > 0.5
        picture = Picture(np.where(place[..., None], picture.pixels, _SHADED * picture.pixels)).outlined(place, 0.005)
    except InputError as error:
        wants_box = error.note.code in ("no_subject", "no_subject_finder") and not given.mask
        missing = f"{error.note.partition('. ')[0]}. Drag a box around it, above." if wants_box else error.note
    tools = [
        *([] if given.mask else [Tool("subject.box", "box", given.box or (), "Drag a box")]),
        Tool("subject.on", "add", given.on or (), "Click to add"),
        Tool("subject.off", "take", given.off or (), "Click to take away"),
    ]
    return Points(
        picture,
        tools,
        "Your picture" if missing else "Your picture, with its subject outlined",
        "Mark the subject" if missing else "Is this the subject?",
        _HOW if missing else f"It is outlined in yellow, and you can correct that. {_HOW}",
        missing,
        bool(given.mask or given.box or given.on or given.off),
        file="subject.mask",
    )


def eyes(request: Request) -> Points | None:
    """Glasses on a photo need its eyes."""
    if request.variation != "glasses" or is_drawn(request.input):
        return None
    variation, shown = Glasses.parse(request.settings), _to_mark(_first(request)[0])
    placed = variation.eyes or PHOTO_EYES.get(request.input, ())
    return Points(
        _drawing(shown),
        [Tool("glasses.eyes", "pair", placed)],
        "The portrait: click one eye, then the other",
        "Place the eyes",
        "Click one eye, then the other. Click both again to correct them, "
        "or type their places under *More about the glasses*.",
        "" if placed else "Glasses need to know where the eyes are. Click on them in the picture above.",
        bool(variation.eyes),
        [(_close_up(shown, placed, variation.style), "How the glasses will sit")] if placed else [],
    )


def _close_up(image: Image.Image, shares: tuple[float, ...], style: str) -> Picture:
    left, right = glasses.eyes_in(shares, (image.height, image.width))
    side = 256
    step = 3.2 * abs(right - left) / side
    corner = (left + right) / 2 - step * side * (0.5 + 0.5j)
    box = (corner.real, corner.imag, corner.real + step * side, corner.imag + step * side)
    near = image.transform((side, side), Image.Transform.EXTENT, box, Image.Resampling.BICUBIC, fillcolor="grey")
    at = glasses.from_eyes(corner + step * glasses.pixel_centres((side, side)), left, right)
    return Picture(glasses.wear(np.asarray(near) / 255, at, style))
