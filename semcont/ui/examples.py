"""Runs that start with one click, and the budgets."""

from dataclasses import replace
from typing import Any

from semcont.core.request import Request
from semcont.engine.settings import PRESETS


def _samples(count: int) -> dict[str, Any]:
    return dict.fromkeys(("rise.masks", "lime.samples", "kernelshap.samples"), count)


BUDGETS: dict[str, dict[str, Any]] = {
    "Quick": _samples(200),
    "Standard": {},
    "Thorough": _samples(5000),
    "As in the paper": PRESETS["paper"],
}


def _example(image: str, variation: str, **changes: Any) -> Request:
    return replace(Request(model="shapes", image=image, variation=variation, steps=20), **changes)


EXAMPLES = {
    "Rotate": _example("triangle", "rotation"),
    "Fade": _example("triangle", "contrast"),
    "Circle to triangle": _example("circle", "transition"),
    "Add glasses": _example("face", "glasses", model="glasses"),
    "A real photo": _example("cat", "rotation", model="timm:resnet18.a1_in1k", steps=8, settings=BUDGETS["Quick"]),
    "Sunglasses": _example(
        "portrait",
        "glasses",
        model="timm:resnet18.a1_in1k",
        steps=8,
        target=837,  # ImageNet's sunglasses
        settings=BUDGETS["Quick"] | {"glasses.style": "dark"},
    ),
}
FIRST = EXAMPLES["Rotate"]
