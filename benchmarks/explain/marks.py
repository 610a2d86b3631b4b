"""How often the check marks a map. One is right if it peaks on its scene's evidence, and else it is wrong."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

import semcont
from benchmarks import built
from benchmarks.built import scenes
from benchmarks.built.truth import pointing
from benchmarks.workloads import TRAINED
from semcont.engine.catalogue import known_explainers
from semcont.modalities.image import controls
from semcont.modalities.image.modality import PICTURES

_EXPLAINERS = (
    *("gradcam", "hirescam", "layercam", "gradient_x_input", "integrated_gradients", "smoothgrad"),
    *("occlusion", "rise"),
)
_SCENES = {"small models": 16, "ResNets": 12}  # for each model


def edges(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
    return controls.edges(frame, 0)


def centre(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
    return controls.impostors(frame)[-1]


def blobs(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
    return controls.random(frame, crc32(frame.tobytes()))


class _Map(NamedTuple):
    family: str
    is_real: bool  # it comes from an explainer
    is_right: bool
    trusted: bool | None


def _on_a_budget(name: str) -> dict[str, Any]:
    explainer = known_explainers()[name]()
    return {f"{explainer.prefix()}.{field}": value for field, value in explainer.economical(PICTURES).items()}


def _maps(family: str, model: built.Built, seed: int) -> Iterator[_Map]:
    shown = list(islice(model.examiner.scenes(), _SCENES[family]))
    given: dict[str, Any] = {"model": model.model, "images": [scene.picture for scene in shown], "seed": seed}
    for explainer in (*_EXPLAINERS, edges, centre, blobs):
        settings = model.settings | {"model.compile": False}
        settings |= _on_a_budget(explainer) if isinstance(explainer, str) else {}
        gallery = semcont.explain(**given, explainers=[explainer], settings=settings, device="cpu")
        for scene, one in zip(shown, gallery, strict=True):
            yield _Map(family, isinstance(explainer, str), pointing(one.map, scene.evidence)[0] >= 0.5, one.trusted)


def _marked(checks: Sequence[bool | None]) -> str:
    return f"{checks.count(False):,} of {len(checks):,} ({checks.count(False) / max(1, len(checks)):.1%})"


def _tell(title: str, maps: Sequence[_Map]) -> None:
    wrong, right = ([one.trusted for one in maps if one.is_right == is_right] for is_right in (False, True))
    unknown = sum(one.trusted is None for one in maps)
    print(f"{title}: wrong maps marked {_marked(wrong)}; right ones {_marked(right)}; {unknown} not told.", flush=True)


def on_built_models(held_out: bool) -> None:
    maps: list[_Map] = []
    for family, models in zip(_SCENES, (built.small(held_out), built.twisted_resnets(held_out)), strict=True):
        for seed, model in enumerate(models):
            maps += (found := list(_maps(family, model, seed)))
            _tell(f"  {model.name}", found)
    for family in _SCENES:
        for is_real, kind in ((True, "explainers"), (False, "maps that ignore the model")):
            _tell(f"On the {family}, {kind}", [one for one in maps if (one.family, one.is_real) == (family, is_real)])
    _tell("All", maps)


def on_photos(held_out: bool) -> None:
    """A real model, where no truth is known. The photos have its size, so that a map can be handed back."""
    photos = [scenes.pixels(photo, 224) for photo in scenes.photos(held_out)]
    given: dict[str, Any] = {"model": TRAINED, "images": photos, "settings": {"image.fit": "stretch"}, "device": "cpu"}
    honest = semcont.explain(**given, explainers=["gradcam"])

    def gradcam(frame: np.ndarray) -> np.ndarray:
        return honest[int(np.argmin([np.abs(photo - frame).sum() for photo in photos]))].map

    def mirrored(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return gradcam(frame)[:, ::-1]

    def negated(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return -gradcam(frame)

    for gallery in (
        honest,
        *(semcont.explain(**given, explainers=[one]) for one in (mirrored, negated, centre, edges)),
    ):
        print(f"ResNet-18 on photos, {gallery[0].explainer}: {_marked([one.trusted for one in gallery])} marked.")
