"""python -m benchmarks [NAME ...] [--device cuda]"""

import argparse
import os
import tempfile
from importlib import import_module

NAMES = ("speed", "accuracy", "precision", "memory", "waiting", "scaling", "verdicts")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure semcont, the peers and the floor. With no name, everything.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--device", default="cpu", help="for speed and precision")
    args = parser.parse_args()
    if unknown := set(args.names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()}")
    with tempfile.TemporaryDirectory() as os.environ["SEMCONT_HOME"]:
        for name in args.names or NAMES:
            print(f"\n## {name}", flush=True)
            import_module(f"benchmarks.{name}").main(*[args.device] * (name in ("speed", "precision")))


if __name__ == "__main__":
    main()
