"""semcont check"""

import os
from argparse import Namespace
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from semcont.cli.terminal import parse_settings, say
from semcont.core.digests import digest
from semcont.core.errors import InputError
from semcont.engine.planning import Experiment
from semcont.engine.target import classifier_for, series_for, top_classes
from semcont.report.pictures import picture
from semcont.report.style import percent
from semcont.storage.output import Output
from semcont.storage.saved import inputs


def main(args: Namespace) -> None:
    if args.model is None or (args.image is None) == (args.series is None):
        raise InputError("Give --model, and either --image or --series.", "bad_flag")
    # Only the reference is looked at, so any variation serves.
    source = {"series": args.series} if args.series else {"image": args.image, "variation": "contrast", "steps": 1}
    experiment = Experiment(model=args.model, labels=args.labels, settings=parse_settings(args.set), **source)
    classifier = classifier_for(experiment)
    series = series_for(experiment, classifier.canvas)
    if args.out:
        _save(picture(series.frames[0]), Path(args.out).expanduser(), experiment)
    kind = "grey" if classifier.canvas.channels == 1 else "colour"
    say(f"The model takes {classifier.settings.size} {kind} images and has {classifier.classes} classes.")
    for note in [*classifier.notes, *series.notes]:
        say(note)
    say("\nThe top classes under each model.scale (* is the one in use):")
    for scale, top in top_classes(classifier, series.frames[0]).items():
        classes = ", ".join(f"{label} {percent(probability)}" for label, probability in top) or "no valid scores"
        say(f"{'*' if scale == classifier.settings.scale else ' '} {scale:10}{classes}")
    say("\nUse the scaling that the model was trained with. A wrong one can be the most confident.")


def _save(seen: Image.Image, path: Path, experiment: Experiment) -> None:
    """The picture carries a digest of its pixels, so that it is known as ours until someone draws on it."""
    own = digest(np.asarray(seen))

    def is_ours(existing: Path) -> bool:
        with Image.open(existing, formats=["PNG"]) as before:
            # The first release wrote no digest. The same picture with no other data is as safe to replace.
            expected = before.info.get("semcont") if before.info else own
            return digest(np.asarray(before)) == expected

    if os.path.isdir(path):
        raise InputError(f"'{path}' is a folder. Give --out a file name, such as seen.png.", "bad_flag")
    sources = list(inputs(vars(experiment)))
    for folder in filter(os.path.isdir, experiment.series or ()):
        sources += [entry.path for entry in os.scandir(folder)]
    output = Output(path.parent, "check", {path.name: is_ours})
    output.check(sources)
    mark = PngImagePlugin.PngInfo()
    mark.add_text("semcont", own)
    with output.replacing() as staged:
        seen.save(staged / path.name, "PNG", pnginfo=mark)
