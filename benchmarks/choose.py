"""How soon `choose` answers on real models, and how often it names an explainer that tells the truth.

CHOOSE narrows it to some parts and models, as in CHOOSE="times resnet18 leaf". With `tuning` among its words, it runs
on the inputs that the thresholds were set on.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image

from benchmarks import built
from benchmarks.gauntlet import others
from benchmarks.gauntlet.arena import arenas
from benchmarks.gauntlet.impostors import impostors
from benchmarks.workloads import SHARED, best_of, timed
from semcont.engine.planning import Plan
from semcont.engine.progress import to_the_end
from semcont.engine.requests import request_of
from semcont.modalities.text.form import SENTIMENT
from semcont.questions.choose.choosing import Choice
from semcont.questions.choose.question import ChoiceRequest, Question, question
from semcont.questions.choose.record import Answer

TO_START = 20  # seconds that are allowed besides the passes
_NEAR, _HONEST = 0.1, 0.8  # in truth: to the best; for an explainer that the truth bears out
_REVIEWS = [
    "The plot drags, but the ending is wonderful.",
    "Nothing about this sequel works at all.",
    "A warm and clever comedy for the whole family.",
    "The room was dirty and the bed was broken.",
    "She gives the finest performance of her career.",
    "I would not recommend this place to anyone.",
    "The soup was rich, hot and full of flavour.",
    "Two hours of noise with no idea behind it.",
    "It is not perfect, yet I enjoyed every minute.",
    "Our waiter forgot the order and never said sorry.",
    "The music lifts an ordinary story into something special.",
    "The battery died after only three days.",
]


class Real(NamedTuple):
    flags: list[str]
    seconds_per_pass: Callable[[], float]


def pass_of(module: Any, **batch: torch.Tensor) -> float:
    """Bare, in float32, and batched."""
    with torch.no_grad():
        return best_of(4, lambda: module(**batch)) / len(next(iter(batch.values())))


def _real(folder: Path, held_out: bool) -> dict[str, Real]:
    import timm
    import transformers
    from onnx import load
    from onnx2pytorch import ConvertModel

    photos, leaves, pixels = folder / "photos", folder / "leaves", torch.rand(8, 3, 224, 224)
    photos.mkdir()
    leaves.mkdir()
    for photo in sorted((SHARED / "photos").glob("*.jpg"))[3 * held_out :: 4]:
        (photos / photo.name).symlink_to(photo)
    leaf = np.asarray(Image.open(SHARED / "leaf/acer_rubrum.jpg"))
    for number in range(8):  # there is one photo
        Image.fromarray(np.rot90(leaf[:, :: 1 - 2 * (number // 4)], number)).save(leaves / f"{number}.png")
    (folder / "reviews.txt").write_text("\n".join(_REVIEWS))

    def of_timm(name: str) -> Real:
        flags = ["--model", f"timm:{name}", "--images", str(photos)]
        return Real(flags, lambda: pass_of(timm.create_model(name, pretrained=True).eval(), x=pixels))

    def of_vit() -> float:
        module = transformers.AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224")
        return pass_of(module, pixel_values=pixels)

    def of_leaf() -> float:
        graph = load(SHARED / "leaf/leaf.onnx")
        shape = [axis.dim_value for axis in graph.graph.input[0].type.tensor_type.shape.dim[1:]]
        module = ConvertModel(graph, experimental=True).eval()
        return pass_of(lambda x: module(x), x=torch.rand(8, *shape))

    def of_text() -> float:
        name = SENTIMENT.removeprefix("hf:")
        batch = transformers.AutoTokenizer.from_pretrained(name)(_REVIEWS * 4, padding=True, return_tensors="pt")
        return pass_of(transformers.AutoModelForSequenceClassification.from_pretrained(name), **batch)

    leaf_flags = ["--model", str(SHARED / "leaf/leaf.onnx"), "--images", str(leaves), "--set", "model.scale=unit"]
    return {
        "resnet18": of_timm("resnet18.a1_in1k"),
        "resnet50": of_timm("resnet50.a1_in1k"),
        "vit": Real(["--model", "hf:google/vit-base-patch16-224", "--images", str(photos)], of_vit),
        "leaf": Real(leaf_flags, of_leaf),
        "distilbert": Real(["--model", SENTIMENT, "--texts", str(folder / "reviews.txt")], of_text),
    }


def command(words: Sequence[str], home: Path) -> tuple[float | None, float, float]:
    """With an empty cache: the seconds to its first ranking and to its end, and its peak memory in GB."""
    # By way of a small process, since a child inherits its parent's peak.
    peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); "
    peak += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    line = [sys.executable, "-c", peak, sys.executable, "-m", "semcont", *words, "--device", "cpu"]
    began, first, said = time.perf_counter(), None, []
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, env=os.environ | {"SEMCONT_HOME": str(home)}, **pipes) as process:
        assert process.stderr and process.stdout
        for text in process.stderr:
            said.append(text)
            first = first or (time.perf_counter() - began if "90% interval" in text else None)
        if process.wait():
            raise RuntimeError("".join(said[-20:]))
        return first, time.perf_counter() - began, int(process.stdout.read()) / 2**20


def _in_passes(seconds: float | None, each: float) -> str:
    return "never" if seconds is None else f"{seconds:.0f} s, {max(0, seconds - TO_START) / each:,.0f} passes"


def times(names: Sequence[str], held_out: bool) -> None:
    with TemporaryDirectory() as scratch:
        real = _real(folder := Path(scratch), held_out)
        for name in [name for name in real if name in names] or real:
            each, out = real[name].seconds_per_pass(), folder / name
            first, whole, peak = command(["choose", *real[name].flags, "--out", str(out)], folder / f"{name}-home")
            answer = json.loads((out / "answer.json").read_bytes())
            ranked = sum(one["merit"] is not None for one in answer["explainers"].values())
            print(
                f"{name}: a pass takes {1000 * each:.1f} ms. First ranking: {_in_passes(first, each)}. "
                f"{'Firm' if answer['firm'] else 'Not firm'}: {_in_passes(whole, each)}. {ranked} explainers ranked, "
                f"in {peak:.2f} GB.\n  {answer['sentence']}",
                flush=True,
            )


def speech() -> None:
    """Three seconds, from the bundled words."""
    from scipy.io import wavfile

    from semcont.modalities.audio import files
    from semcont.modalities.audio.modality import SOUND

    with TemporaryDirectory() as scratch:
        clips = [files.read(SOUND.resolve(word), files.AudioSettings()).at(16000) for word in ("go", "left", "stop")]
        wavfile.write(sound := Path(scratch, "speech.wav"), 16000, np.resize(np.concatenate(clips), 48000))
        flags = ["--model", "hf:facebook/wav2vec2-base-960h", "--audio", str(sound), "--variation", "noise"]
        _, whole, _ = command(["run", *flags, "--steps", "5", "--out", f"{scratch}/out"], Path(scratch, "home"))
        sentence = json.loads(Path(scratch, "out/run.json").read_bytes())["answer"]["sentence"]
        print(f"wav2vec2, 5 steps on 3 s of speech: {whole:.0f} s. {sentence}", flush=True)


def _answers(model: built.Built, dozen: int, **more: Any) -> Iterator[Answer]:
    request = request_of(
        ChoiceRequest, model=model.model, images=model.dozens[dozen], seed=dozen, settings=model.settings, **more
    )
    return (step.result for step in Choice(question(request), device="cpu", cache=False).steps())


def _truths(model: built.Built, answer: Answer) -> dict[str, float]:
    return {name: model.truth(name, one.settings) for name, one in answer.explainers.items() if one.merit is not None}


def truth(held_out: bool) -> None:
    """Each model is asked twice: with time to give every explainer a verdict, and with another seed and dozen."""
    rows: list[list[Any]] = []
    honest = []
    for model in built.small(held_out):
        answers = _answers(model, 0, seconds=600)
        first, last = next(one for one in answers if one.firm), [*answers][-1]
        *_, again = _answers(model, 1)
        truths = _truths(model, first)
        best, won = max(truths.values()), truths.get(first.use or "", 0)
        is_same = again.use == first.use or again.use in first.ties or first.use in again.ties
        near = [value >= best - _NEAR for value in (won, model.truth("gradcam", {}))]
        rows.append([*near, np.mean([value >= best - _NEAR for value in truths.values()]), is_same])
        borne_out = {name: last.explainers[name] for name, value in _truths(model, last).items() if value >= _HONEST}
        honest += [(one.trusted, one.label) for one in borne_out.values()]
        refused = [name for name, one in borne_out.items() if not one.trusted]
        print(
            f"  {model.name}: {first.use} {won:.2f}, best {best:.2f}; again {again.use}; refused {refused}", flush=True
        )
    chosen, gradcam, at_random, same = np.sum(rows, axis=0)
    print(
        f"Within {_NEAR} of the best, of {len(rows)}: the winner {chosen:.0f}, always Grad-CAM {gradcam:.0f}, a random "
        f"pick {at_random:.1f}. The same winner, or a tie, under another seed and dozen: {same:.0f}.\n"
        f"Of {len(honest)} with a truth of {_HONEST} or more, trusted: {sum(bool(one) for one, _ in honest)}; "
        f"not continuous: {sum(label == 'not continuous' for _, label in honest)}."
    )


def twisted(held_out: bool) -> None:
    for model in built.twisted_resnets(held_out):
        each = pass_of(lambda x, module=model.model: module(x), x=torch.rand(8, 3, 224, 224))
        taken, answer = timed(lambda model=model: [*_answers(model, 0)][-1])  # type: ignore[misc]
        won = model.truth(answer.use, answer.explainers[answer.use].settings) if answer.use else 0
        print(
            f"{model.name}: {'firm' if answer.firm else 'not firm'} in {taken:.0f} s, {taken / each:,.0f} passes. "
            f"Truth {won:.2f}; Grad-CAM's {model.truth('gradcam', {}):.2f}.\n  {answer.sentence}",
            flush=True,
        )


class _Among(Question):
    """Its explainers are objects, which no request can name."""

    def plan(self, source: Any) -> Plan:
        return replace(super().plan(source), explainers=self.explainers)


def refuses() -> None:
    """Impostors alone compete, so any winner is a mistake."""
    arena = next(one for one in arenas() if one.name == "glasses")
    questions = {
        "pictures": question(request_of(ChoiceRequest, model="glasses", images="faces", explainers=impostors(arena)))
    }
    for other in (others.TEXT, others.SOUND):
        asked = question(request_of(ChoiceRequest, model=other.source, **{other.modality.plural: list(other.inputs)}))
        made = {name: others.explainer(name, make) for name, make in others.impostors(other).items()}
        own = {name: one.explain for name, one in made.items()}
        questions[other.name] = _Among(**vars(replace(asked, explainers=made, own=own)))
    for name, asked in questions.items():
        answer = to_the_end(Choice(asked, device="cpu").steps(), bar=False)
        print(f"Of {len(answer.explainers)} impostors on {name}, it chose {answer.use}.", flush=True)


def main() -> None:
    words = os.environ.get("CHOOSE", "").split()
    held_out = "tuning" not in words
    parts: dict[str, Callable[[], None]] = {
        "times": lambda: times(words, held_out),
        "truth": lambda: truth(held_out),
        "twisted": lambda: twisted(held_out),
        "impostors": refuses,
        "speech": speech,
    }
    for part in [part for part in parts if part in words] or parts:
        parts[part]()
