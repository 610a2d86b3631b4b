"""Runs that start with one click, and the budgets."""

from dataclasses import replace
from typing import Any

from semcont.core.paths import ASSETS
from semcont.core.request import Request
from semcont.engine.requests import request_of
from semcont.engine.settings import PRESETS
from semcont.modalities.audio.files import bundled_sounds

SENTIMENT = "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SENTENCE = "The plot was slow, but the acting is truly wonderful."
HIDING = ("rise", "lime", "kernelshap", "occlusion")


def _samples(count: int) -> dict[str, Any]:
    return dict.fromkeys(("rise.masks", "lime.samples", "kernelshap.samples"), count)


BUDGETS: dict[str, dict[str, Any]] = {
    "Quick": _samples(200),
    "Standard": {},
    "Thorough": _samples(5000),
    "As in the paper": PRESETS["paper"],
}


def _example(image: str, variation: str, **changes: Any) -> Request:
    return replace(request_of(Request, model="shapes", image=image, variation=variation, steps=20), **changes)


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
    "Typos": request_of(
        Request, model=SENTIMENT, text=SENTENCE, variation="typos", steps=8, explainers=HIDING, modality="text"
    ),
    "A spoken word": request_of(
        Request, model="keywords", audio="left", variation="noise", steps=10, explainers=HIDING, modality="audio"
    ),
}
# These runs ship finished, so that they open without their model.
SHIPPED = {ASSETS / "typos": EXAMPLES["Typos"]}
FIRSTS = {request.modality: request for request in reversed(EXAMPLES.values())}
FIRST = EXAMPLES["Rotate"]
_SENTENCES = [
    SENTENCE,
    "A dull story with terrible dialogue.",
    "I loved every minute of this film.",
    "The food was cold and the staff were rude.",
    "It starts badly, yet the ending is beautiful.",
    "Not a good hotel, and far too expensive.",
]
# What a study and a choice start from.
MANY: dict[str, dict[str, Any]] = {
    "text": {"model": SENTIMENT, "texts": _SENTENCES, "explainers": HIDING, "modality": "text"},
    "audio": {"model": "keywords", "sounds": bundled_sounds(), "explainers": HIDING, "modality": "audio"},
}
