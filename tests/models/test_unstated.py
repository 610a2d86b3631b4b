"""What a model leaves unstated is decided by evidence or asked for, and never guessed."""

import io
import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.core.doubts import Unstated
from semcont.core.paths import MODELS

from helpers import UNIT, Wrapped, codes, quick_run, scene, small_cnn, to_onnx

NET = small_cnn().requires_grad_(False)
SCENE = torch.tensor(scene(32, 32) / 255).float().permute(2, 0, 1)[None]
LIGHT = ["--explainers", "gradcam", "--steps", "1", "--set", "evidence.deletion=false"]


def unstated(*args, **more):
    with pytest.raises(Unstated) as raised:
        quick_run(*args, **more)
    return raised.value


@pytest.fixture
def silent(tmp_path, monkeypatch):
    """The flags of a run whose model states no scaling."""
    monkeypatch.chdir(tmp_path)
    to_onnx(NET, "net.onnx", states_scale=False)
    Image.fromarray(scene(32, 32)).save("scene.png")
    return ["run", "--model", "net.onnx", "--image", "scene.png", "--variation", "blur", "--out", "out", *LIGHT]


def test_an_unstated_scaling_shows_her_input_under_each(silent):
    for model in ("net.onnx", Wrapped(NET)):
        message = str(unstated(model, image="scene.png", labels=list("abcd")))
        for scale, given in (("unit", SCENE), ("byte", 255 * SCENE), ("symmetric", 2 * SCENE - 1)):
            chances = NET(given).softmax(1)[0]
            top = f"scene.png: {'abcd'[chances.argmax()]} {chances.max():.1%}"
            assert top in message.partition(f"model.scale={scale} ")[2].splitlines()[1]
        assert "--set model.scale=" in message


def test_a_question_crosses_to_another_process(silent):
    asked = unstated("net.onnx")
    assert str(pickle.loads(pickle.dumps(asked))) == str(asked)


def test_without_a_terminal_the_command_names_the_setting(silent, capsys):
    assert main(silent) == 2
    assert "model.scale=imagenet" in capsys.readouterr().err


def test_a_terminal_asks_and_the_saved_run_does_not(silent, monkeypatch, capsys):
    typed = io.StringIO("\n9\n3\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert main(silent) == 0
    assert "add --set model.scale=symmetric" in capsys.readouterr().err
    assert main(["run", "out/run.json", "--out", "again"]) == 0
    for folder in ("out", "again"):
        np.testing.assert_allclose(semcont.load(folder).probabilities[0], NET(2 * SCENE - 1).softmax(1)[0], atol=1e-5)
    assert main(silent) == 2  # nothing is left to read


def test_saved_work_that_lacks_an_answer_repeats_as_it_was_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    to_onnx(small_cnn(classes=1), "one.onnx")
    flags = ["--model", "one.onnx", "--image", "cat", "--variation", "blur", "--set", "model.returns=logits", *LIGHT]
    assert main(["run", *flags, "--out", "a"]) == 0
    record = tmp_path / "a/run.json"
    record.write_text(record.read_text().replace('"model.returns": "logits"', '"model.returns": "auto"'))
    assert main(["run", "a/run.json", "--out", "b"]) == 0
    np.testing.assert_equal(*(semcont.load(folder).probabilities for folder in "ab"))
    assert main(["run", "a/run.json", "--set", "model.scale=byte", "--out", "c"]) == 2
    to_onnx(small_cnn(classes=1, seed=1), "one.onnx")
    assert main(["run", "a/run.json", "--out", "c"]) == 2  # another model, of which nothing is known


def test_a_model_that_is_blind_to_the_scaling_is_not_asked_about():
    trace = quick_run(Wrapped(nn.Sequential(nn.InstanceNorm2d(3, eps=1e-9), NET)))
    assert trace.request.settings["model.scale"] == "unit"


def test_a_function_keeps_its_contract():
    def mean(frames):
        return np.column_stack([frames.mean(axis=(1, 2, 3)), 1 - frames.mean(axis=(1, 2, 3))])

    trace = quick_run(mean, ["occlusion"], {"occluder.places": 2})
    assert trace.probabilities[0, 0] == pytest.approx(scene(32, 32).mean() / 255, abs=1e-4)


def by_brightness(tmp_path, levels):
    """A model of bytes that tells dark from light at 100, and her pictures in a folder for each."""
    net = nn.Sequential(nn.Conv2d(3, 1, 3), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(1, 2))
    net[0].weight.data[:], net[0].bias.data[:] = 1 / 27, -100
    net[3].weight.data[:], net[3].bias.data[:] = torch.tensor([[-0.02], [0.02]]), 0
    for folder, some in levels.items():
        (tmp_path / "photos" / folder).mkdir(parents=True)
        for level in some:
            Image.fromarray(scene(32, 32) // 8 + level).save(tmp_path / "photos" / folder / f"{level}.png")
    (tmp_path / "labels.txt").write_text("dark\nlight\n")
    model = to_onnx(net, tmp_path / "net.onnx", states_scale=False)
    return {"model": model, "images": tmp_path / "photos", "labels": tmp_path / "labels.txt"}


def test_folders_named_after_classes_decide(tmp_path):
    given = by_brightness(tmp_path, {"Dark": range(10, 60, 10), "Light": range(150, 200, 10)})
    answer = semcont.choose(**given, explainers=["gradcam"], seconds=0.1)
    assert answer.request.settings["model.scale"] == "byte"
    assert any("10 of 10 inputs" in note and "at most 5" in note for note in answer.notes)
    flags = [f"--{name}={value}" for name, value in given.items()]
    assert main(["study", *flags, "--variation", "blur", "--out", str(tmp_path / "study"), *LIGHT]) == 0
    assert '"model.scale": "byte"' in json.dumps(json.loads((tmp_path / "study/study.json").read_bytes()))


@pytest.mark.parametrize("levels", [{"dark": range(10, 80, 10)}, {"dark": [10, 20], "light": [150, 160]}])
def test_one_class_or_a_few_pictures_decide_nothing(levels, tmp_path):
    with pytest.raises(Unstated) as raised:
        semcont.choose(**by_brightness(tmp_path, levels), explainers=["gradcam"], seconds=0.1)
    assert ("0 to 255; right on 4 of 4" in str(raised.value)) == (len(levels) == 2)


def test_one_bare_output_is_asked_about(tmp_path):
    age = Wrapped(small_cnn(classes=1), after=lambda y: 22 + y).requires_grad_(False)
    for model in (age, to_onnx(age, tmp_path / "age.onnx")):
        message = str(unstated(model, settings=UNIT))
        assert f"the value is {float(age(SCENE)):.4g}" in message and "model.returns=logits" in message
    assert quick_run(age, settings=UNIT | {"model.returns": "value"}).values[0, 0] == pytest.approx(float(age(SCENE)))
    assert quick_run(age, settings=UNIT, labels=["young", "old"]).probabilities[0, 1] > 0.99
    assert quick_run(Wrapped(age, after=torch.sigmoid), settings=UNIT).task.has_classes
    assert [question.key for question in unstated(age).questions] == ["model.returns", "model.scale"]


def test_one_bare_output_of_a_text_function_is_asked_about():
    def stars(texts):
        return np.array([len(text) / 4 for text in texts])

    with pytest.raises(Unstated, match=r"the value is 4\.5"):
        semcont.run(semcont.Experiment(model=stars, text="The film was good.", variation="typos"))


class ByAge(nn.Module):
    def __init__(self, weight):
        super().__init__()
        self.weight = weight

    def forward(self, image, age):
        return NET(image) * (1 + self.weight * (age - 50).relu())


def test_a_further_input_is_asked_about_unless_it_changes_nothing(tmp_path):
    def export(weight):
        example = SCENE, torch.ones(1, 1)
        torch.onnx.export(ByAge(weight), example, tmp_path / "m.onnx", dynamo=False, input_names=["x", "age"])
        return tmp_path / "m.onnx"

    assert quick_run(export(0.0), settings=UNIT).request.settings["model.inputs"] == "age=0"
    assert "model.inputs=age=NUMBER" in str(unstated(export(0.1), settings=UNIT))


def test_the_order_of_a_colour_row_is_asked_for(tmp_path):
    torch.manual_seed(0)
    path = to_onnx(nn.Linear(3 * 32 * 32, 3), tmp_path / "row.onnx", (1, 3 * 32 * 32))
    assert [option.value for option in unstated(path).questions[0].options] == ["pixels", "planes"]


def sound_run(model, audio="stop", **settings):
    settings = {f"model.{key}": value for key, value in settings.items()}
    settings |= {"evidence.deletion": False, "occluder.places": 2}
    asked = {"variation": "noise", "steps": 1, "explainers": ["occlusion"], "settings": settings}
    return semcont.run(semcont.Experiment(model=model, audio=audio, **asked))


def test_an_unstated_sample_rate_is_asked_for(tmp_path):
    copy = shutil.copy(MODELS / "keywords.onnx", tmp_path)
    right = sound_run("keywords").probabilities[0]
    with pytest.raises(Unstated) as raised:
        sound_run(copy)
    (question,) = raised.value.questions
    answers = {option.value: option.answers[0] for option in question.options}
    assert answers[8000].startswith(f"class {right.argmax()} {right.max():.1%}") and answers[8000] != answers[16000]
    np.testing.assert_allclose(sound_run(copy, rate=8000).probabilities[0], right)


def test_a_function_is_asked_for_its_rate_only_where_her_sound_would_be_resampled():
    def length(waves):
        return np.tile([waves.shape[1] / 1000, 0.0], (len(waves), 1))

    with pytest.raises(Unstated, match=r"model\.rate=8000"):
        sound_run(length)
    assert sound_run(length, np.sin(np.arange(4000.0))).log_odds[0, 0] == 4


@pytest.mark.parametrize(
    ("model", "setting"),
    [
        (NET, {"model.channels": 1}),
        (NET, {"model.row": "planes"}),
        (NET, {"model.revision": "main"}),
        ("shapes", {"model.bgr": True}),
        ("shapes", {"model.revision": "main"}),
        (Wrapped(NET, after=lambda y: y.softmax(1)), {"model.returns": "multilabel"}),
        (Wrapped(NET, after=torch.sigmoid), {"model.returns": "logits"}),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(model, setting):
    with pytest.raises(InputError) as raised:
        quick_run(model, settings=UNIT | setting)
    assert (raised.value.note.code, *raised.value.note.settings) == ("setting_misfit", *setting)


@pytest.mark.parametrize("setting", [{"rate": 16000}, {"windows": "max"}])
def test_a_sound_setting_that_would_be_ignored_is_refused(setting):
    with pytest.raises(InputError, match=f"model.{next(iter(setting))}"):
        sound_run("keywords", **setting)


def test_check_shows_the_scalings_and_asks_for_none(silent, capsys):
    assert main(["check", "--model", "net.onnx", "--image", "scene.png"]) == 0
    assert "the model states none" in capsys.readouterr().out
    assert "scale_stated" not in codes(quick_run("net.onnx", settings=UNIT))
