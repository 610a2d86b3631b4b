"""semcont check"""

from argparse import Namespace
from pathlib import Path

from semcont.commands import check_writable, parse_settings, say
from semcont.errors import InputError
from semcont.experiment import Experiment
from semcont.files import atomic
from semcont.inputs import classifier_for, series_for, top_classes
from semcont.report.pictures import picture
from semcont.report.style import percent


def main(args: Namespace) -> None:
    if args.model is None or (args.image is None) == (args.series is None):
        raise InputError("Give --model, and either --image or --series.")
    # Only the reference is looked at, so any variation serves.
    source = {"series": args.series} if args.series else {"image": args.image, "variation": "contrast", "steps": 1}
    experiment = Experiment(model=args.model, labels=args.labels, settings=parse_settings(args.set), **source)
    classifier = classifier_for(experiment)
    series = series_for(experiment, classifier.canvas)
    kind = "grey" if classifier.canvas.channels == 1 else "colour"
    say(f"The model takes {classifier.settings.size} {kind} images and has {classifier.classes} classes.")
    for note in [*classifier.notes, *series.notes]:
        say(note)
    say("\nThe top classes under each model.scale (* is the one in use):")
    for scale, top in top_classes(classifier, series.frames[0]).items():
        classes = ", ".join(f"{label} {percent(probability)}" for label, probability in top) or "no valid scores"
        say(f"{'*' if scale == classifier.settings.scale else ' '} {scale:10}{classes}")
    say("\nUse the scaling that the model was trained with. A wrong one can be the most confident.")
    if args.out:
        path = Path(args.out).expanduser()
        check_writable(path.parent)
        if path.is_dir():
            raise InputError(f"'{path}' is a folder. Give --out a file name, such as seen.png.")
        with atomic(path) as file:
            picture(series.frames[0]).save(file, "PNG")
