"""semcont scans"""

import os
from argparse import Namespace

from semcont.cli.terminal import say
from semcont.core.errors import InputError
from semcont.engine import privacy


def main(args: Namespace) -> None:
    folder = os.path.expanduser(args.folder)
    if not os.path.exists(folder):
        raise InputError(f"'{folder}' does not exist. Give the folder of your scans.", "no_such_folder")
    if args.code:
        code = f"scan:{args.code.lower().removeprefix('scan:')}"
        say(privacy.found_again([code], privacy.inputs_in(folder))[0])
        return
    for path in privacy.inputs_in(folder):
        say(f"{privacy.code(path)}  {path}")
