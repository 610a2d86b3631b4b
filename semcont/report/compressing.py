"""Keeping the pictures inside a page small."""

import base64
import io
import re

from PIL import Image

_SMALL = 4000  # characters. A picture that takes no more stays exact
_LARGE_PNG = re.compile(rf'(?<=")data:image/png;base64,(iVBORw0KGgo[A-Za-z0-9+/=]{{{_SMALL},}})')


def compressed(image: Image.Image, quality: int) -> str:
    """A data URL. It is exact where that costs little, so a map of flat patches keeps its sharp edges."""

    def url(kind: str, **options: int) -> str:
        image.save(file := io.BytesIO(), kind, **options)
        return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"

    exact = url("png", compress_level=1)
    return exact if len(exact) <= _SMALL else min(exact, url("webp", quality=quality, method=2), key=len)


def with_small_pictures(page: str) -> str:
    """As PNG, the photos of a report would take ten times the room."""
    return _LARGE_PNG.sub(lambda png: compressed(Image.open(io.BytesIO(base64.b64decode(png[1]))), 75), page)
