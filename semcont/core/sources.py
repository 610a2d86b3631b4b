"""What the sources of text and of sound share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.modality import Modality, Source, Variations
from semcont.core.request import Request
from semcont.core.series import Series, check_count
from semcont.core.settings import Numbers, Settings


class Varied(Source):
    def __init__(
        self,
        modality: Modality,
        request: Request,
        variations: Variations,
        hint: Callable[[Any], Any],
        *reading: Settings,
    ) -> None:
        self._modality, self._request, self._hint = modality, request, hint
        self.variation, self.steps = variations[str(request.variation)].parse(request.settings), request.steps or 0
        self.groups = (*reading, self.variation)

    def hint(self) -> Any:
        return self._hint(self._request.input)

    def series(self, form: Any) -> Series:
        assert self.variation
        request = self._request
        return self.variation.series(self._modality.reference(request.input, form, request.settings), self.steps)


class ListSettings(Settings):
    """Of a series that the user lists herself."""

    name = "series"
    thetas: Numbers = Field(None, description="A number per frame, such as 0, 5, 10. Frames are counted if unset.")
    changes_class: bool = Field(False, description="The series leads from one class into another.")

    def thetas_for(self, count: int) -> tuple[np.ndarray, str]:
        """With what they measure."""
        check_count(count)
        if count < 2:
            raise InputError("The series has only one frame. Give several, or give it with a variation.", "one_frame")
        if self.thetas is None:
            return np.arange(count, dtype=float), "Frame"
        if len(self.thetas) != count:
            words = (
                f"The series has {count} frames but {len(self.thetas)} thetas. Give one per frame, "
                "with a point for decimals."
            )
            raise InputError(words, "theta_count")
        return np.array(self.thetas), "Theta"
