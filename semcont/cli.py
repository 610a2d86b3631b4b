"""The `semcont` command. The engine is imported only once it is needed, so that --help is instant."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from semcont.errors import InputError


class _Parser(argparse.ArgumentParser):
    def __init__(self, *args: str, **kwargs: str) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(*args, **kwargs, allow_abbrev=False)  # type: ignore[arg-type,misc]

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="M", help="a bundled name, an ONNX file, timm:NAME or torchvision:NAME")
    add("--image", metavar="I", help="a file or a bundled name")
    add("--series", metavar="PATH", nargs="+", help="a folder, a zip, a multi-frame image, an .npz or several files")
    add("--labels", metavar="FILE", help="class names: one per line, CSV or JSON")
    add("--set", metavar="KEY=VALUE", action="append", help="change a setting; `semcont list` shows them")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="semcont", description="Do similar inputs get similar explanations? With no command, opens the dashboard."
    )
    parser.add_argument("--host", metavar="H", default="127.0.0.1", help="where to listen (default: %(default)s)")
    parser.add_argument("--port", metavar="N", type=int, help="the port (default: the first free one from 8501)")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    run = commands.add_parser("run", help="explain a series and score it")
    run.add_argument("saved", metavar="RUN.JSON", nargs="?", help="repeat this saved run")
    _add_inputs(run)
    run.add_argument("--variation", metavar="V", help="rotation, contrast, transition, ...")
    run.add_argument("--steps", metavar="N", type=int, help="gives N + 1 frames (default: 20)")
    run.add_argument("--out", metavar="DIR", required=True, help="the folder to write into")
    run.add_argument("--explainers", metavar="A,B", help="default: rise,lime,kernelshap,gradcam")
    run.add_argument("--target", metavar="CLASS", help="the class to explain, as an index or a label")
    run.add_argument("--seed", metavar="N", type=int, help="default: 0")
    run.add_argument("--preset", metavar="paper", help="the settings of the paper's shape experiments")
    run.add_argument("--device", default="auto", type=str.lower, choices=("auto", "cpu", "cuda", "mps"))
    run.add_argument("--no-cache", action="store_true", help="neither read nor write cached maps")

    check = commands.add_parser("check", help="show what a model makes of an image under each scaling")
    _add_inputs(check)
    check.add_argument("--out", metavar="FILE", help="save the image that the model will see, as PNG")

    train = commands.add_parser("train", help="make a bundled model again")
    train.add_argument("name", choices=("shapes",))
    train.add_argument("--out", metavar="DIR", default="models", help="where to write it (default: %(default)s)")
    train.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")

    commands.add_parser("list", help="show the models, images, variations, explainers and settings")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = _parser().parse_args(argv)
        import_module(f"semcont.commands.{args.command or 'serve'}").main(args)
    except InputError as error:
        from semcont.commands import say

        say(f"semcont: {error}", sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nsemcont: stopped.", file=sys.stderr)
        return 130
    return 0
