"""From flags to a request, and words to the terminal."""

import sys
from argparse import Namespace
from dataclasses import fields
from typing import Any, TextIO, TypeVar

from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.engine.requests import input_fields, request_of

R = TypeVar("R", bound=Request)


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text that may hold a user's labels or file names, which must not steer the terminal."""
    stream = stream or sys.stdout
    plain = "".join(char if char.isprintable() or char == "\n" else "?" for char in text)
    encoding = stream.encoding or "utf-8"
    print(plain.encode(encoding, "replace").decode(encoding), file=stream)


def flags(args: Namespace, shape: type[Request] = Request) -> dict[str, Any]:
    """Those that were given, and that are fields of a request."""
    names = (*(one.name for one in fields(shape)), *input_fields(shape).values(), "row")
    given = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    return given | ({"like": given["like"][0]} if len(given.get("like", ())) == 1 else {})  # which may be a folder


def request_from(args: Namespace, shape: type[R], **more: Any) -> R:
    if args.model is None:
        raise InputError("Give --model. `semcont list` shows the bundled models.", "bad_flag")
    return request_of(shape, **flags(args, shape), settings=parse_settings(args.set), **more)


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--set {pair} has no value. Write it as KEY=VALUE, such as rise.masks=500.", "bad_flag")
    return {key: value.strip() for key, _, value in (pair.partition("=") for pair in pairs or ())}
