"""python -m benchmarks [NAME ...] [--device cuda]"""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import import_module

NAMES = (
    "default",
    "speed",
    "accuracy",
    "precision",
    "scoring",
    "memory",
    "waiting",
    "scaling",
    "verdicts",
    "gauntlet",
    "choose",
    "explain",
    "subject",
    "text",
    "sound",
    "tasks",
    "rows",
    "visitors",
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure semcont, the peers and the floor. With no name, everything.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--device", default="cpu", help="for speed and precision")
    parser.add_argument("--keep", metavar="DIR", help="cache maps here, so that a changed rule is soon measured again")
    args = parser.parse_args()
    if unknown := set(args.names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()}")
    if len(args.names) != 1:
        # A process each: peak memory is inherited, so one benchmark's would be reported as the next one's.
        for name in args.names or NAMES:
            subprocess.run([sys.executable, "-m", "benchmarks", name, "--device", args.device], check=True)
        return
    name = args.names[0]
    print(f"\n## {name}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SEMCONT_HOME"] = args.keep or scratch
        arguments = [args.device] if name in ("speed", "precision") else []
        import_module(f"benchmarks.{name}").main(*arguments)


if __name__ == "__main__":
    main()
