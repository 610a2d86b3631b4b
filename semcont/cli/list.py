"""semcont list"""

import textwrap
from argparse import Namespace
from collections.abc import Iterable

from semcont.cli.terminal import say
from semcont.core.settings import Settings, choices_of
from semcont.engine.catalogue import broken_plugins, catalogue, known_explainers, modalities
from semcont.models.bundled import bundled_models
from semcont.paper import generative


def _entry(name: str, text: str | None, indent: int) -> None:
    first = f"  {name} ".ljust(indent)
    say(
        textwrap.fill(" ".join((text or "").split()), 110, initial_indent=first, subsequent_indent=" " * indent)
        or first
    )


def _settings(heading: str, groups: Iterable[type[Settings]]) -> None:
    say(f"\n{heading}, with their defaults (--set KEY=VALUE)")
    for group in groups:
        for key, info in group.model_fields.items():
            options = choices_of(info)
            choices = f"  ({', '.join(map(str, options))})" if options else ""
            say(f"  {group.prefix()}.{key}{'' if info.default is None else f'={info.default}'.lower()}{choices}")
            if info.description:
                _entry("", info.description, 6)


def main(args: Namespace) -> None:
    known = catalogue(next(iter(modalities())))
    say("Models (or an ONNX file, hf:NAME, timm:NAME, torchvision:NAME)")
    for name, card in bundled_models().items():
        _entry(name, card["description"], 24)
    for modality in modalities().values():
        say(f"\n--{modality.name}: {modality.input_help}")
        for what, names in (("bundled", modality.bundled()), ("default explainers", modality.explainers)):
            if names:
                _entry(what, ", ".join(names), 24)
        _entry("default steps", str(modality.steps), 24)
        say(f"\nVariations of {modality.noun}s")
        for name, variation in catalogue(modality.name).variations.items():
            _entry(name, variation.__doc__, 24)
    say("\nExplainers")
    for name, explainer in known_explainers().items():
        _entry(name, f"Missing: {explainer.missing()}." if explainer.missing() else explainer.__doc__, 24)
    for reason in broken_plugins().values():
        say(f"\n{reason}")
    _settings("Settings", known.groups.values())
    for kind, modality in modalities().items():
        if own := [group for group in catalogue(kind).groups.values() if group not in known.groups.values()]:
            _settings(f"Settings that differ for {modality.noun}s", own)
    _settings("Settings of `semcont generate`", generative.SETTINGS)
