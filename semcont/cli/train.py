"""semcont train"""

from argparse import Namespace
from importlib import import_module
from pathlib import Path

from semcont.cli.terminal import say
from semcont.core.errors import InputError


def main(args: Namespace) -> None:
    if not 0 <= args.seed < 2**63:
        raise InputError(f"The seed cannot be {args.seed}. Give a whole number from 0 up.", "bad_flag")
    if args.name != "glasses" and (args.full_width or args.images is not None):
        raise InputError("--full-width and --images are for `semcont train glasses`. Leave them out.", "bad_flag")
    folder = Path(args.out).expanduser()
    if args.name == "shapes":
        from semcont.paper.training import shapes

        accuracy = shapes.train(folder, args.seed)
        say(f"Held-out accuracy {accuracy:.2%}. Saved {folder / 'shapes.onnx'} and its card.")
    elif args.name == "glasses":
        from semcont.paper.training import glasses

        images = None if args.images is None else Path(args.images).expanduser()
        card = glasses.train(folder, args.seed, args.full_width, images)
        say(f"Test accuracy {card['training']['accuracy']:.2%}, on {card['training']['held_out']}.")
        say(f"Saved. Use it with: --model {folder / 'glasses.onnx'} --labels {folder / 'glasses.json'}")
    elif args.name == "keywords":
        from semcont.paper.training import keywords

        card = keywords.train(folder, args.seed)
        say(f"Test accuracy {card['training']['accuracy']:.2%}, on {card['training']['held_out']}.")
        say(
            f"Saved. Use it with: --model {folder / 'keywords.onnx'} --labels "
            f"{folder / 'keywords.json'} --set model.rate={card['rate']}"
        )
    elif args.name in ("heart", "wine"):
        card = import_module(f"semcont.paper.training.{args.name}").train(folder, args.seed)
        say(f"Test accuracy {card['training']['accuracy']:.2%}, on {card['training']['held_out']}.")
        say(f"Saved. Use it with: --model {folder / args.name}.onnx --labels {folder / args.name}.json")
    else:
        from semcont.paper.training import generator

        generator.train(folder / "generators", args.seed)
        say(f"Saved. Use it with: --set latent.generator={folder / 'generators' / 'faces.onnx'}")
