"""semcont list"""

import textwrap
from argparse import Namespace
from typing import Literal, get_args, get_origin

from semcont.classifiers.catalogue import bundled_models
from semcont.experiment import GROUPS
from semcont.explainers import EXPLAINERS
from semcont.series.reference import bundled_images
from semcont.series.variations import VARIATIONS


def main(args: Namespace) -> None:
    print("Models (or an ONNX file, timm:NAME, torchvision:NAME)")
    for name, card in bundled_models().items():
        print(f"  {name:12}{card['description']}")
    print(f"\nImages (or a file)\n  {', '.join(bundled_images())}")
    for heading, kinds in (("Variations", VARIATIONS), ("Explainers", EXPLAINERS)):
        print(f"\n{heading}")
        for name, kind in kinds.items():
            print(f"  {name:12}{kind.__doc__}")
    print("\nSettings, with their defaults (--set KEY=VALUE)")
    for name, group in GROUPS.items():
        for key, info in group.model_fields.items():
            choices = f"  ({', '.join(get_args(info.annotation))})" if get_origin(info.annotation) is Literal else ""
            print(f"  {name}.{key}{'' if info.default is None else f'={info.default}'.lower()}{choices}")
            print(textwrap.fill(str(info.description), 100, initial_indent=" " * 6, subsequent_indent=" " * 6))
