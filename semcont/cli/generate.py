"""semcont generate"""

import os
import sys
import zipfile
from argparse import Namespace
from functools import cache
from pathlib import Path

import numpy as np

from semcont.cli.terminal import flags, parse_settings, say
from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.engine.catalogue import catalogue
from semcont.engine.inputs import Input
from semcont.engine.loading import load_model
from semcont.engine.requests import named_files, request_of, validated
from semcont.engine.target import asked_class
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.settings import ImageSettings
from semcont.models.choice import ModelChoice
from semcont.paper.generative import latent, sega
from semcont.paper.generative.judge import WARNINGS, Generated, Judge
from semcont.store.output import Output

_MARK = b"semcont generate"  # the comment of the zip that an .npz is


def main(args: Namespace) -> None:
    given = {key.strip().lower(): value for key, value in parse_settings(args.set).items()}
    for key in given:
        if key.split(".")[0] not in (args.name, "model", "image") or "." not in key:
            raise InputError(
                f"`generate {args.name}` has no setting '{key}'. `semcont list` shows them all.", "unknown_setting"
            )
    path = Path(args.out).expanduser()
    if path.suffix.lower() != ".npz" or os.path.isdir(path):
        raise InputError("Give --out a file name that ends in .npz, such as series.npz.", "bad_flag")
    if (args.image is None) == (args.name == "sega"):
        raise InputError(
            "SEGA edits a picture. Give --image."
            if args.name == "sega"
            else "A latent walk starts from a generated picture. Leave out --image, and choose one with --seed.",
            "bad_flag",
        )
    if args.model is None and (args.name == "sega" or "latent.generator" in given):
        raise InputError("Give --model: the classifier that tells whether the series reaches its class.", "bad_flag")
    general = {key: value for key, value in given.items() if not key.startswith(args.name)}
    usual = {"model": "glasses", "modality": PICTURES.name, "steps": PICTURES.steps}
    shared = validated(request_of(Request, **usual | flags(args), settings=general))
    output = Output(path.parent, "generated series", {path.name: _is_generated})
    named = [os.path.abspath(os.path.expanduser(value)) for value in given.values()]  # any setting may name a file
    output.check([*named_files(shared), *named])
    assert shared.steps is not None
    judge_for = cache(lambda size: _judge(shared, args.device, size))
    if args.name == "latent":
        made = latent.walk(latent.LatentSettings.parse(given), judge_for, shared.steps, shared.seed)
        judge = judge_for(made.frames.shape[1:3])
    else:
        settings, judge = sega.SegaSettings.parse(given), judge_for((224, 224))
        made = sega.edit(settings, shared.input, ImageSettings.parse(given), shared.steps, shared.seed, args.device)
    with output.replacing() as staged:
        _write(made, judge, staged / path.name)
    _tell(made, judge, path)


def _judge(shared: Request, device: str, size: tuple[int, int]) -> Judge:
    inputs = [] if shared.input is None else [Input(shared)]
    classifier = load_model(
        ModelChoice.of(shared, catalogue(shared.modality).modality), inputs, lambda: size, device=device
    )
    if shared.target is None and classifier.classes > 2:
        raise InputError(f"The model has {classifier.classes} classes. Give --target the one to end in.", "no_target")
    target = asked_class(1 if shared.target is None else shared.target, classifier)
    return Judge(classifier, target, ImageSettings.parse(shared.settings).fit)


def _is_generated(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return archive.comment == _MARK


def _write(made: Generated, judge: Judge, path: Path) -> None:
    frames = made.frames.astype(np.float32)
    arrays = {"frames": frames, "thetas": made.thetas, "destination": np.array(judge.destination), **made.extras}
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = _MARK


def _tell(made: Generated, judge: Judge, path: Path) -> None:
    frames = made.frames.astype(np.float32)
    for note in [*judge.classifier.notes, *made.notes, *judge.remarks(frames)]:
        say(note, sys.stderr if note.code in WARNINGS else None)
    say(f"Saved {len(frames)} frames in {path}. Explain them with: semcont run --series {path} --model M --out DIR")
