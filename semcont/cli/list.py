"""semcont list"""

import textwrap
from argparse import Namespace
from typing import Literal, get_args, get_origin

from semcont.cli.terminal import say
from semcont.engine.catalogue import catalogue
from semcont.modalities.image.reference import bundled_images
from semcont.models.loading import bundled_models
from semcont.paper import generative


def _entry(name: str, text: str | None, indent: int) -> None:
    first = f"  {name} ".ljust(indent)
    say(
        textwrap.fill(" ".join((text or "").split()), 110, initial_indent=first, subsequent_indent=" " * indent)
        or first
    )


def main(args: Namespace) -> None:
    known = catalogue()
    say("Models (or an ONNX file, hf:NAME, timm:NAME, torchvision:NAME)")
    for name, card in bundled_models().items():
        _entry(name, card["description"], 24)
    say(f"\nImages (or a file; face:N is another drawn face)\n  {', '.join(bundled_images())}")
    say("\nVariations")
    for name, variation in known.variations.items():
        _entry(name, variation.__doc__, 24)
    say("\nExplainers")
    for name, explainer in known.explainers.items():
        _entry(name, f"Missing: {explainer.missing()}." if explainer.missing() else explainer.__doc__, 24)
    for reason in known.broken.values():
        say(f"\n{reason}")
    for heading, groups in (
        ("Settings", known.groups.values()),
        ("Settings of `semcont generate`", generative.SETTINGS),
    ):
        say(f"\n{heading}, with their defaults (--set KEY=VALUE)")
        for group in groups:
            for key, info in group.model_fields.items():
                options = get_args(info.annotation) if get_origin(info.annotation) is Literal else ()
                choices = f"  ({', '.join(map(str, options))})" if options else ""
                say(f"  {group.prefix()}.{key}{'' if info.default is None else f'={info.default}'.lower()}{choices}")
                if info.description:
                    _entry("", info.description, 6)
