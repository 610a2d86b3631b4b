"""One module per command, each with a `main(args)`."""

import sys
from typing import TextIO

from semcont.core.errors import InputError


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text that may hold a user's labels or file names, which must not steer the terminal."""
    stream = stream or sys.stdout
    plain = "".join(char if char.isprintable() or char == "\n" else "?" for char in text)
    encoding = stream.encoding or "utf-8"
    print(plain.encode(encoding, "replace").decode(encoding), file=stream)


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--set {pair} has no value. Write it as KEY=VALUE, such as rise.masks=500.", "bad_flag")
    return {key: value.strip() for key, _, value in (pair.partition("=") for pair in pairs or ())}
