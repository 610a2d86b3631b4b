"""Asking in the terminal what a model leaves unstated, and going on with the answer."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Callable

from semcont.cli.terminal import say
from semcont.core.doubts import Unstated


def answering(command: Callable[[Namespace], int | None], args: Namespace) -> int | None:
    """The command is run again after each answer. It asks before it has done any work.

    One that repeats saved work puts the digest of that work's model in `args.saved_model`.
    """
    while True:
        try:
            return command(args)
        except Unstated as unstated:
            question = unstated.questions[0]
            if unstated.digest == getattr(args, "saved_model", None):
                # Work that does not hold the answer was made with the commonest.
                setting = f"{question.key}={question.options[0].value}"
                say(f"Note: it was made with {setting}, and is repeated so. --set gives another value.", sys.stderr)
            elif sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
                setting = _answer(unstated)
                say(f"To skip this question, add --set {shlex.quote(setting)}\n", sys.stderr)
            else:
                raise
            args.set = [*(args.set or ()), setting]


def _answer(unstated: Unstated) -> str:
    """As KEY=VALUE."""
    question = unstated.questions[0]
    say("\n".join(unstated.lines(question, numbered=True)), sys.stderr)
    values = {str(number): option.value for number, option in enumerate(question.options, 1)}
    typed = ""
    while not typed or (typed.isdecimal() and len(typed) == 1 and typed not in values):
        own = f"the values, as {question.other}" if question.other else "a value"
        print(f"Type a number from 1 to {len(values)}, or {own}: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise unstated
        typed = line.strip().removeprefix(f"{question.key}=")
    return f"{question.key}={values.get(typed, typed)}"
