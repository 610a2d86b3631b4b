"""What a detector or a segmenter finds in a frame, drawn for the user to pick from."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from semcont.core.drawing import Picture
from semcont.core.errors import InputError
from semcont.core.form import Points, Tool
from semcont.core.locating import Locating
from semcont.core.model import Model
from semcont.engine.target import target_on
from semcont.report.pictures import PINK, picture, with_outline

_SIDE, _MOST = 512, 12


def to_pick(
    model: Model, frame: np.ndarray, seen: Picture, wanted: int | str | None, at: Sequence[float] | None
) -> Points:
    """`seen` is the frame's drawing. Raises InputError if there is nothing to pick."""
    model, own, missing = model.about(frame), None, ""
    try:
        model = model.about(frame, at) if at else model
        own = target_on(model, wanted, model.scores_of(frame))
    except InputError as error:
        missing = error.note
    task, scale = model.task, _SIDE / max(frame.shape[:2])
    assert isinstance(task, Locating) and task.here is not None
    image = picture(seen.pixels).resize((round(scale * frame.shape[1]), round(scale * frame.shape[0])))
    shown = [*(one for one in task.present()[:_MOST] if one != own), *([] if own is None else [own])]
    places = {one: Image.fromarray(task.outline(one)).resize(image.size) for one in shown}
    for one, place in places.items():
        image = with_outline(image, np.asarray(place), PINK if one == own else "white", 0.004 if one == own else 0.002)
    words = {one: task.stating(model.label(one), task.here[one]) for one in shown}
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(17)
    for one, place in places.items():
        left, top, _, _ = place.getbbox() or (0, 0, 0, 0)
        corner = max(2, min(left + 2, image.width - 4 - pen.textlength(words[one], font))), max(2, top - 21)
        if task.boxes is not None or one == own:  # a region may be anywhere within its box
            pen.rectangle(pen.textbbox(corner, words[one], font, stroke_width=2), PINK if one == own else "white")
            pen.text(corner, words[one], "black", font)
    subject, found = task.terms.subject, ", ".join(words[one] for one in sorted(shown, key=task.present().index))
    return Points(
        Picture(np.asarray(image, np.float32) / 255),
        [Tool("target.at", "one", at or ())],
        f"What the model finds: {found}",
        f"Which {subject} should be explained?",
        "Click on it. The one in pink is explained now. The model finds: ",
        missing,
        bool(at),
        found=f"{found}.",
    )
