"""One bad input is named and left out, wherever it stands in the list."""

import json

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.io import wavfile

import semcont
from semcont.cli import main

from helpers import Wrapped, frames, small_cnn, to_onnx

LIGHT = {"occluder.places": 2, "evidence.deletion": "false"}


def pictures(folder):
    """The model gives NaN for the black one."""
    for name, frame in zip("abc", [0 * frames()[0], *frames(2)], strict=True):
        Image.fromarray((255 * frame).astype(np.uint8)).save(folder / f"{name}.png")
    net = Wrapped(small_cnn(), lambda x: x / x.amax(dim=(1, 2, 3), keepdim=True))
    return {"model": to_onnx(net, folder.parent / "m.onnx"), "images": folder}, "blur", {}, "NaN"


def sounds(folder):
    for name, samples in zip("abc", (16000, 8000, 7000), strict=True):
        wavfile.write(folder / f"{name}.wav", 8000, np.sin(np.arange(samples) * samples / 9000).astype(np.float32))
    model = to_onnx(torch.nn.Linear(8000, 3), folder.parent / "m.onnx", (1, 8000))
    return {"model": model, "sounds": folder}, "noise", {"model.rate": 8000}, "takes 8,000 samples"


@pytest.mark.parametrize("make", [pictures, sounds])
def test_a_bad_first_file(make, tmp_path, capsys):
    (tmp_path / "inputs").mkdir()
    given, variation, settings, why = make(tmp_path / "inputs")
    answer = semcont.choose(**given, explainers=["occlusion"], settings=LIGHT | settings, seconds=0.2)
    ((name, reason),) = answer.left_out.items()
    assert name.startswith("a.") and why in reason

    flags = [f"--{key}={value}" for key, value in given.items()]
    flags += [f"--set={key}={value}" for key, value in (LIGHT | settings).items()]
    more = f"--variation {variation} --steps 1 --explainers occlusion --out {tmp_path / 'study'}"
    assert main(["study", *flags, *more.split()]) == 0
    assert f"Left out {name}: " in capsys.readouterr().err
    assert why in json.dumps(json.loads((tmp_path / "study/study.json").read_bytes()))


def test_a_long_first_sound_does_not_make_a_rate_look_wrong(tmp_path):
    (tmp_path / "inputs").mkdir()
    given, *_ = sounds(tmp_path / "inputs")
    given["model"] = to_onnx(torch.nn.Linear(16000, 3), given["model"], (1, 16000))
    with pytest.raises(semcont.InputError) as raised:
        semcont.choose(**given, explainers=["occlusion"])
    answers = dict(
        zip((one.name for one in raised.value.shown), raised.value.questions[0].options[0].answers, strict=True)
    )
    assert answers["b.wav"].startswith("class") and "takes 16,000 samples" in answers["a.wav"]


def test_a_bad_first_series(tmp_path, capsys):
    for name, samples in (("a", 9000), ("b", 8000)):
        (tmp_path / "series" / name).mkdir(parents=True)
        for number in range(2):
            wave = np.sin(np.arange(samples) * (1 + number / 9)).astype(np.float32)
            wavfile.write(tmp_path / "series" / name / f"{number}.wav", 8000, wave)
    model = to_onnx(torch.nn.Linear(8000, 3), tmp_path / "m.onnx", (1, 8000))
    flags = [f"--set={key}={value}" for key, value in (LIGHT | {"model.rate": 8000}).items()]
    flags += [f"--model={model}", f"--series={tmp_path / 'series'}", "--explainers=occlusion"]
    assert main(["study", *flags, f"--out={tmp_path / 'study'}"]) == 0
    assert "Left out a: " in capsys.readouterr().err


def test_a_bad_first_sentence():
    def model(texts):
        return np.array([[np.nan if "poison" in text else len(text) / 9, 1] for text in texts])

    texts = ["Some poison comes first.", "The film was good.", "It was a long and slow film."]
    answer = semcont.choose(model=model, texts=texts, explainers=["occlusion"], seconds=0.2)
    (reason,) = answer.left_out.values()
    assert "NaN" in reason and "model.scale" not in reason
