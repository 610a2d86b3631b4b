"""semcont check"""

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from semcont.cli.terminal import request_from, say
from semcont.core.digests import digest
from semcont.core.errors import InputError, count
from semcont.core.request import Request
from semcont.core.series import reported
from semcont.engine.doubts import compared
from semcont.engine.inputs import Input
from semcont.engine.loading import load_model
from semcont.engine.requests import named_files, validated
from semcont.modalities.image.bands import shown
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.model.scaling import scalings
from semcont.modalities.image.sources import PictureSeries
from semcont.models.choice import ModelChoice
from semcont.report.pictures import picture
from semcont.store.output import Output


def main(args: Namespace) -> None:
    if args.model is None or (args.image is None) == (args.series is None):
        raise InputError("Give --model, and either --image or --series.", "bad_flag")
    request = validated(request_from(args, Request))
    if request.modality != "image":
        raise InputError("`check` is for picture models, whose scaling may be in doubt. Use `run`.", "other_modality")
    classifier = load_model(ModelChoice.of(request, PICTURES), [Input(request)], leaving=["model.scale"])
    frame, notes = _first_frame(request, classifier.form)
    if args.out:
        _save(picture(shown(frame, request.settings)), Path(args.out).expanduser(), request)
    takes = f"The model takes {classifier.settings.size} {classifier.form.kind} images"
    outputs = classifier.classes
    gives = f"has {outputs} classes" if classifier.task.has_classes else f"gives {count(outputs, 'value')}"
    say(f"{takes} and {gives}.")
    for note in [*classifier.notes, *notes]:
        say(note)
    in_use = None if classifier.doubts else classifier.settings.scale
    marked = "* is the one in use" if in_use else "the model states none"
    say(f"\nThe {'top classes' if classifier.task.has_classes else 'values'} under each model.scale ({marked}):")
    for option in compared(classifier, scalings, frame):
        say(f"{'*' if option.value == in_use else ' '} {option.value:10}{option.answers[0]}")
    say("\nUse the scaling that the model was trained with. A wrong one can look the best.")


def _first_frame(request: Request, canvas: Canvas) -> tuple[np.ndarray, Sequence[str]]:
    if request.series:
        series = PictureSeries(request).series(canvas)
        return series.frames[0], series.notes
    reference = PICTURES.reference(request.input, canvas, request.settings)
    return reference.frame, [reported("The image was", note) for note in reference.notes]


def _save(seen: Image.Image, path: Path, request: Request) -> None:
    """The picture carries a digest of its pixels, so that it is known as ours until someone draws on it."""
    own = digest(np.asarray(seen))

    def is_ours(existing: Path) -> bool:
        with Image.open(existing, formats=["PNG"]) as before:
            return digest(np.asarray(before)) == before.info.get("semcont")

    if os.path.isdir(path):
        raise InputError(f"'{path}' is a folder. Give --out a file name, such as seen.png.", "bad_flag")
    sources = list(named_files(request))
    for folder in filter(os.path.isdir, request.series or ()):
        sources += [entry.path for entry in os.scandir(folder)]
    output = Output(path.parent, "check", {path.name: is_ours})
    output.check(sources)
    mark = PngImagePlugin.PngInfo()
    mark.add_text("semcont", own)
    with output.replacing() as staged:
        seen.save(staged / path.name, "PNG", pnginfo=mark)
