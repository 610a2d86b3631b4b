"""semcont train"""

from argparse import Namespace
from pathlib import Path

from semcont.commands import check_writable, say
from semcont.errors import InputError
from semcont.training import shapes


def main(args: Namespace) -> None:
    if not 0 <= args.seed < 2**63:
        raise InputError(f"The seed cannot be {args.seed}. Give a whole number from 0 up.")
    folder = Path(args.out).expanduser()
    check_writable(folder)
    accuracy = shapes.train(folder, args.seed)
    say(f"Held-out accuracy {accuracy:.2%}. Saved {folder / 'shapes.onnx'} and its card.")
