"""The `semcont` command. The engine is imported only once it is needed, so that --help is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from semcont.core.errors import InputError


class _Parser(argparse.ArgumentParser):
    def __init__(self, *args: str, **kwargs: str) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(*args, **kwargs, allow_abbrev=False)  # type: ignore[arg-type,misc]

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.", "bad_flag")


# Flags that several commands share.
_FLAGS: dict[str, dict[str, Any]] = {
    "model": {"metavar": "M", "help": "a bundled name, an ONNX file, hf:NAME, timm:NAME or torchvision:NAME"},
    "image": {"metavar": "I", "help": "a file or a bundled name"},  # of `check` and `generate`
    "series": {
        "metavar": "PATH",
        "nargs": "+",
        "help": "a folder, a zip, a video, an .npz, many files, or sentences in a .txt",
    },
    "row": {
        "metavar": "N",
        "type": int,
        "help": "of a table, or a file of signals. They count from 0, after the header",
    },
    "labels": {"metavar": "FILE", "help": "class names: one per line, CSV or JSON"},
    "variation": {"metavar": "V", "help": "`semcont list` shows them"},
    "steps": {"metavar": "N", "type": int, "help": "gives N + 1 frames (default: by the kind of input)"},
    "out": {"metavar": "DIR", "required": True, "help": "the folder to write into"},
    "explainers": {"metavar": "A,B", "help": "default: by the kind of input; `semcont list` shows them"},
    "target": {"metavar": "CLASS", "help": "the class or object, as an index or a label"},
    "like": {"metavar": "PATH", "action": "append", "help": "what an embedding is compared with: files, or sentences"},
    "seed": {"metavar": "N", "type": int, "help": "default: 0"},
    "set": {"metavar": "KEY=VALUE", "action": "append", "help": "change a setting; `semcont list` shows them"},
    "preset": {"metavar": "paper", "help": "the settings of the paper's shape experiments"},
    "device": {"default": "auto", "type": str.lower, "choices": ("auto", "cpu", "cuda", "mps")},
    "no-cache": {"action": "store_true", "help": "neither read nor write cached maps"},
    "export": {"action": "store_true", "help": "also write a figure, a table and the methods, for a paper"},
    "scheduler": {"metavar": "ADDRESS", "help": "run on this Dask cluster instead of on this machine"},
}
_RUNNING = "steps out labels like explainers target seed set preset device no-cache"


def _add(parser: argparse.ArgumentParser, flags: str) -> None:
    for flag in flags.split():
        parser.add_argument(f"--{flag}", **_FLAGS[flag])


def _add_inputs(parser: argparse.ArgumentParser, many: bool) -> None:
    """A flag for each modality. Finding those loads the engine, so it waits until the command is known."""
    from semcont.engine.catalogue import modalities

    for one in modalities().values():
        if many:
            parser.add_argument(f"--{one.plural}", metavar="PATH", help=one.inputs_help)
        else:
            parser.add_argument(f"--{one.name}", help=one.input_help)


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="semcont", description="Do similar inputs get similar explanations? With no command, opens the dashboard."
    )
    parser.add_argument("--host", metavar="H", default="127.0.0.1", help="where to listen (default: %(default)s)")
    parser.add_argument("--port", metavar="N", type=int, help="the port (default: the first free one from 8501)")
    parser.add_argument(
        "--limits",
        metavar="L",
        help="for visitors: on, off, or such as 'days=7 jobs=1' (default: on unless H is loopback)",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def taking_inputs(name: str, many: bool, what: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=what)
        if name in argv:
            _add_inputs(command, many)
        return command

    choose = taking_inputs("choose", True, "find out which explainer to use for a model")
    choose.add_argument("saved", metavar="ANSWER.JSON", nargs="?", help="repeat it; give its scans again")
    choose.add_argument("--seconds", metavar="S", type=float, help="at most (default: until the answer is firm)")
    choose.add_argument("--variation", metavar="V,W", help="default: mild ones that keep the model's class")
    choose.add_argument("--require", metavar="NAME", help="exit with 3 unless this explainer is trusted")
    choose.add_argument("--steps", metavar="N", type=int, help="gives N + 1 frames (default: 6)")
    _add(choose, f"model {_RUNNING.removeprefix('steps ')} scheduler export")

    explain = taking_inputs("explain", True, "make heatmaps of your inputs, each with its own check")
    explain.add_argument("saved", metavar="ANSWER.JSON", nargs="?", help="use its model, winner and settings")
    explain.add_argument("--explainers", metavar="A,B", help="the next is tried where a map fails its check")
    explain.add_argument("--runner-up", action="store_true", help="try the answer's runner-up where a map fails")
    explain.add_argument("--against", metavar="CLASS", help="ask why the target, and not this class")
    explain.add_argument("--no-check", action="store_true", help="only make the maps, which is much quicker")
    _add(explain, "model out labels like target seed set preset device no-cache scheduler")

    compare = taking_inputs("compare", True, "show what changed between two models, or two saved results")
    compare.add_argument("saved", metavar="DIR", nargs="*", help="two saved results; or an answer, as the first model")
    compare.add_argument("--model", metavar="M", action="append", help="twice: the old one, and then the new one")
    compare.add_argument("--explainers", metavar="A,B", help="default: what `choose` picks for the first model")
    compare.add_argument("--labels", metavar="FILE", action="append", help="once for both models, or twice")
    compare.add_argument(
        "--set", metavar="KEY=VALUE", action="append", help="for both; before:KEY or after:KEY for one"
    )
    compare.add_argument("--seconds", metavar="S", type=float, help="at most, for choosing the explainer")
    compare.add_argument("--no-check", action="store_true", help="only compare the predictions and the maps")
    _add(compare, "out like target seed preset device no-cache scheduler")

    run = taking_inputs("run", False, "explain a series and score it")
    run.add_argument("saved", metavar="RUN.JSON", nargs="?", help="repeat it; give its scans again")
    _add(run, f"model row variation series {_RUNNING} export")

    check = commands.add_parser("check", help="show what a model makes of an image under each scaling")
    _add(check, "model image series labels set")
    check.add_argument("--out", metavar="FILE", help="save the image that the model will see, as PNG")

    study = taking_inputs("study", True, "rank explainers over many series")
    study.add_argument("--variation", metavar="V,W", help="one variation or several")
    study.add_argument("--series", metavar="FOLDER", help="ready-made series, instead of inputs and a variation")
    study.add_argument("--truth", metavar="FILE", help="CSV of each series' name and its last frame's true class")
    _add(study, f"model {_RUNNING} scheduler export")

    reproduce = commands.add_parser("reproduce", help="repeat the paper's experiments")
    reproduce.add_argument("name", choices=("shapes", "faces"))
    reproduce.add_argument("--data", metavar="FOLDER", help="for shapes: the authors' model and series")
    _add(reproduce, "model steps out explainers seed set device no-cache scheduler")

    generate = commands.add_parser("generate", help="make a series with a generative model")
    generate.add_argument("name", choices=("latent", "sega"))
    generate.add_argument("--out", metavar="FILE", required=True, help="the .npz to write, for `run --series`")
    _add(generate, "model image steps labels target seed set device")

    train = commands.add_parser("train", help="make a bundled model again")
    train.add_argument("name", choices=("shapes", "glasses", "generator", "keywords", "heart", "wine"))
    train.add_argument("--out", metavar="DIR", default="models", help="where to write it (default: %(default)s)")
    train.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")
    train.add_argument("--full-width", action="store_true", help="for glasses: the paper's ResNet-18, not a narrow one")
    train.add_argument("--images", metavar="FOLDER", help="for glasses: your own images, in a subfolder per class")

    scans = commands.add_parser("scans", help="show which of your scans has which code in the results")
    scans.add_argument("folder", metavar="FOLDER")
    scans.add_argument("code", metavar="CODE", nargs="?", help="find only this one")

    commands.add_parser("list", help="show the models, inputs, variations, explainers and settings")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        argv = sys.argv[1:] if argv is None else argv
        args = _parser(argv).parse_args(argv)
        from semcont.cli.asking import answering

        status = answering(import_module(f"semcont.cli.{args.command or 'serve'}").main, args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:  # as after `| head`. Python would flush into the closed pipe once more as it ends
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, ModuleNotFoundError) as error:
        from semcont.cli.terminal import say
        from semcont.core.extras import not_there_yet

        say(f"semcont: {error if isinstance(error, InputError) else not_there_yet(error)}", sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nsemcont: stopped.", file=sys.stderr)
        return 130
