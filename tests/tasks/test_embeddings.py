"""Encoders: the score is the cosine to the inputs that are given as `like`."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.core.doubts import Unstated

from helpers import to_onnx
from locators import encoder, squares

BARE = {"evidence.deletion": False, "evidence.bisection": False}
RED, GREEN, BOTH = squares(("red", 30, 30)), squares(("green", 30, 30)), squares(("red", 14, 14), ("green", 48, 44))


def run(model=None, settings=(), **more):
    given = {"image": BOTH, "variation": "contrast", "steps": 2, "explainers": "gradient_x_input"}
    return semcont.run(semcont.Experiment(model=model or encoder(), settings=BARE | dict(settings), **given | more))


def embedded(frames):
    return encoder()(torch.tensor(np.array(frames)).permute(0, 3, 1, 2)).detach()


def test_the_values_are_cosines_and_each_map_shows_what_the_two_share():
    for target, own, other in (("red", (14, 14), (44, 48)), ("green", (44, 48), (14, 14))):
        trace = run(like={"red": RED, "green": GREEN}, target=target)
        cosines = torch.cosine_similarity(embedded(trace.frames)[:, None], embedded([RED, GREEN]), dim=-1)
        np.testing.assert_allclose(trace.values, cosines, atol=1e-6)
        assert trace.label(trace.target) == f"likeness to {target}"
        assert trace.maps["gradient_x_input"][0][own] > trace.maps["gradient_x_input"][0][other]


def test_what_is_missing_or_at_odds_is_named():
    with pytest.raises(InputError, match="why one picture is like another"):
        run(settings={"model.returns": "embedding"})
    with pytest.raises(InputError, match=r"Leave out like, or model\.returns=value"):
        run(like=RED, settings={"model.returns": "value"})
    with pytest.raises(InputError, match="has no classes to name"):
        run(like=RED, labels=["a"])


def test_a_bare_vector_of_an_encoders_width_is_asked_about_and_a_named_one_is_not(tmp_path):
    with pytest.raises(Unstated, match=r"gives 128 numbers(.|\n)*model.returns=embedding"):
        run(encoder(128))
    named = to_onnx(encoder(), tmp_path / "m.onnx", (1, 3, 64, 64), outputs=("embedding",))
    with pytest.raises(InputError, match="gives an embedding"):
        run(str(named))


def test_without_like_each_input_is_set_against_its_nearest_neighbour():
    images = {
        f"{colour} {n}": squares((colour, 14 + 9 * n, 20, 1 - n / 9)) for colour in ("red", "green") for n in range(2)
    }
    given = {"model": encoder(), "images": images, "settings": {"model.returns": "embedding"}}
    answer = semcont.choose(**given, explainers="hirescam")
    assert any("nearest neighbour, of 4" in note for note in answer.notes) and answer.explainers["hirescam"].marked
    labels = [one.label for one in semcont.explain(**given, explainers="hirescam", check=False)]
    assert labels == [f"likeness to {name}" for name in ("red 1", "red 0", "green 1", "green 0")]


def test_a_run_from_the_command_line_keeps_its_likes_and_repeats(tmp_path):
    for name, picture in {"red": RED, "green": GREEN, "both": BOTH}.items():
        Image.fromarray((255 * picture).round().astype(np.uint8)).save(tmp_path / f"{name}.png")
    model = to_onnx(encoder(), tmp_path / "m.onnx", (1, 3, 64, 64))
    flags = f"--model {model} --image {tmp_path}/both.png --variation shift --steps 2 --explainers hirescam"
    assert main(f"run {flags} --like {tmp_path}/red.png --like {tmp_path}/green.png --out {tmp_path}/a".split()) == 0
    assert json.loads((tmp_path / "a/run.json").read_text())["experiment"]["like"] == ["../red.png", "../green.png"]
    assert main(f"run {tmp_path}/a/run.json --out {tmp_path}/b".split()) == 0
    first, second = (np.load(tmp_path / name / "trace.npz")["values"] for name in "ab")
    assert first.shape == (3, 2) and np.array_equal(first, second)
