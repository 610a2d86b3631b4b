"""What the dashboard shows of a picture before a run: the part that the model sees, and where glasses will sit."""

import numpy as np
from PIL import Image, ImageDraw

from semcont.core.drawing import Picture
from semcont.core.form import Points
from semcont.core.request import Request
from semcont.modalities.image import bands
from semcont.modalities.image.adding_glasses import PHOTO_EYES, Glasses
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.drawn import glasses
from semcont.modalities.image.images import pictures
from semcont.modalities.image.reference import first_page, is_drawn
from semcont.modalities.image.settings import ImageSettings
from semcont.modalities.image.sources import PictureSeries

_SIDE = 512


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


def as_seen(request: Request, model_form: Canvas, frame: np.ndarray) -> list[tuple[Picture, str]]:
    image, shape = _first(request)
    if not is_drawn(request.input or ""):  # a drawing is made anew to fit
        box = np.array(model_form.box(shape, ImageSettings.parse(request.settings).fit)) * image.width / shape[1]
        shade = Image.new("L", image.size, 170)
        ImageDraw.Draw(shade).rectangle(box.tolist(), fill=0)
        image = Image.composite(Image.new("RGB", image.size, "grey"), image, shade)
    seen = f"As the model sees it: {model_form.size[1]}x{model_form.size[0]}, {model_form.kind}"
    return [(_drawing(image), "The picture (dimmed: cut off)"), (Picture(bands.shown(frame, request.settings)), seen)]


def eyes(request: Request) -> Points | None:
    """Glasses on a photo need its eyes."""
    if request.variation != "glasses" or is_drawn(request.input):
        return None
    variation, whole = Glasses.parse(request.settings), _first(request)[0]
    placed = variation.eyes or PHOTO_EYES.get(request.input, ())
    scale = _SIDE / max(whole.size)  # a small picture is enlarged, or its eyes could not be hit
    shown = whole.resize((max(1, round(whole.width * scale)), max(1, round(whole.height * scale))))
    return Points(
        "glasses.eyes",
        _drawing(shown),
        placed,
        "The portrait: click one eye, then the other",
        "Place the eyes",
        "Click one eye, then the other. Click both again to correct them, "
        "or type their places under *More about the glasses*.",
        "Glasses need to know where the eyes are. Click on them in the picture above.",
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
