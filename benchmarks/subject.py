"""The variations of a photo's subject: their speed, what they do to ResNet-18, and whether they are smooth."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import ndimage
from skimage import data

import semcont
from benchmarks.workloads import SHARED
from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.engine.experiment import Experiment, run
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.subject.finding import subject_notes, subject_of
from semcont.verdict.jumps import large_steps
from semcont.verdict.trajectory import Ruler, Trajectory, points_along
from semcont.verdict.verdict import Verdict

_OWN = ("background", "remove", "move", "resize", "recolour", "cover", "morph")
_INSTRUMENTS = ("haze", "low_light", "jpeg", "motion_blur", "stain", "bias_field", "ghosting")
_WITHOUT_SUBJECT = ("brick", "grass", "gravel", "checkerboard", "text", "page", "moon", "hubble_deep_field")
_SCANS = ("immunohistochemistry", "retina", "microaneurysms", "shepp_logan_phantom", "cell")
_STEPS = 20
Times = dict[str, list[tuple[float, float]]]  # seconds on the clock, and of the processor


@contextmanager
def _timed(times: Times, what: str) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    times[what].append((time.perf_counter() - wall, time.process_time() - processor))


def _has_subject(reference: PictureReference) -> bool:
    try:
        subject_of(reference)
    except InputError as error:
        if error.note.code != "no_subject":
            raise
        return False
    return True


def _series(name: str, reference: PictureReference, second: str, times: Times) -> Series:
    variation = PICTURES.variations[name].parse({"morph.image": second})
    with _timed(times, f"{name}: a series of {_STEPS + 1} frames"):
        series = variation.series(reference, _STEPS)
    assert series.render
    with _timed(times, f"{name}: a frame"):
        series.render(0.37 * variation.end)
    return series


def _seems_to_jump(series: Series) -> bool:
    """As finished maps, between which nobody can look."""
    points = points_along(series.frames.mean(axis=-1), series.thetas, None)
    return bool(large_steps(Trajectory(points, Ruler("minmax")), bisected=False).jumps)


def _bisected(name: str, reference: PictureReference, second: str) -> Verdict:
    """Of a run, which bisects. The model is blind, so that no leap of its own excuses one of the map."""

    def frames(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return frame.mean(axis=-1)

    def blind(batch: np.ndarray) -> np.ndarray:
        return np.outer(1 + batch.mean(axis=(1, 2, 3)) / 100, [1, 0])

    settings = {"model.returns": "logits", "evidence.deletion": False, "morph.image": second}
    asked = Experiment(model=blind, image=reference.pixels, variation=name, explainers=[frames], settings=settings)
    return semcont.score(run(asked, device="cpu")).verdicts["frames"]


def _checks(reference: PictureReference, second: str, model: Any, times: Times) -> dict[str, bool]:
    """What holds for one photo. A check that is left out counts as missed."""
    with _timed(times, "Finding the subject"):
        is_found = _has_subject(reference)
    names = (*(_OWN if is_found else ["morph"]), *_INSTRUMENTS)
    series = {name: _series(name, reference, second, times) for name in names}
    smooth = {}
    for name, one in series.items():
        verdict = _bisected(name, reference, second) if _seems_to_jump(one) else None
        excuses = [str(step["excuse"]) for step in verdict.excused] if verdict else []
        smooth[f"{name}: no jump as finished maps"] = verdict is None
        smooth[f"{name}: no jump once bisected"] = not (verdict and verdict.jumps)
        smooth[f"{name}: no step is excused as the input's own"] = not any("the input" in one for one in excuses)
    if not is_found:
        return smooth
    subject, pixels = subject_of(reference), reference.pixels
    first_half = model.scores(series["background"].frames[: _STEPS // 2 + 1]).argmax(axis=1)
    at_last = model.scores(series["remove"].frames[-1:]).argmax()
    return {
        "A subject is found": True,
        "It is no close-up's middle": not subject_notes(reference),
        "The class is kept on every frame to halfway through background": bool((first_half == first_half[0]).all()),
        "The class is lost by the end of remove": at_last != first_half[0],
        "recolour changes no pixel outside the soft edge": (series["recolour"].frames == pixels)[:, subject == 0].all(),
        "background changes no pixel of the subject": (series["background"].frames == pixels)[:, subject > 0.5].all(),
        **smooth,
    }


def _print_checks(photos: list[dict[str, bool]]) -> None:
    print("\n| Photos on which | Even, tuned on | Odd | All |\n|---|---|---|---|")
    for check in max(photos, key=len):
        parts = (photos[::2], photos[1::2], photos)
        counts = (f"{sum(one.get(check, False) for one in part)} of {len(part)}" for part in parts)
        print(f"| {check} | {' | '.join(counts)} |")


def _print_times(times: Times) -> None:
    print("\n| Milliseconds | Median | Most | Processor, median | Processor, most |\n|---|---|---|---|---|")
    for what, pairs in times.items():
        figures = (1000 * figure(column) for column in np.transpose(pairs) for figure in (np.median, np.max))
        print(f"| {what} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |")


def _print_refusals(read: Callable[[Any], PictureReference]) -> None:
    noise = np.random.default_rng(0).random((224, 224, 3))
    pictures = {name: getattr(data, name)() for name in (*_WITHOUT_SUBJECT, *_SCANS)}
    pictures |= {"noise": noise, "clouds": (20 * ndimage.gaussian_filter(noise, (8, 8, 0)) - 9.5).clip(0, 1)}
    pictures |= {
        "ramp": np.tile(np.linspace(0, 1, 224), (224, 1)),
        "flat": 0 * noise,
        "tiny": data.coffee()[::20, ::20],
    }
    found = [name for name, picture in pictures.items() if _has_subject(read(picture))]
    print(f"\nOf {len(pictures)} textures, scans and the like, a subject is found on: {', '.join(found) or 'none'}.")


def main() -> None:
    photos = [str(path) for path in sorted((SHARED / "photos").glob("*.jpg"))]
    asked = request_of(Request, model="timm:resnet18.a1_in1k", image="cat", variation="blur", explainers=["gradcam"])
    model: Any = plan(asked).load_model()
    times: Times = defaultdict(list)

    def read(picture: Any) -> PictureReference:
        return PICTURES.reference(picture, model.form, {})

    with _timed(times, "The first subject, with loading the finder"):
        subject_of(read("coffee"))
    results = []
    for photo, second in zip(photos, np.roll(photos, -1).tolist(), strict=True):
        results.append(_checks(read(photo), second, model, times))
        if missed := [check for check, holds in results[-1].items() if not holds]:
            print(f"{os.path.basename(photo)} misses: {'; '.join(missed)}", flush=True)
    _print_checks(results)
    _print_times(times)
    _print_refusals(read)
