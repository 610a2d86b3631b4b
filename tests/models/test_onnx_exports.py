"""ONNX models with their files beside them, as Optimum writes them, and sound models of unusual shapes."""

import json

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image
from torch import nn

import semcont
from semcont import InputError
from semcont.modalities.audio import files
from semcont.modalities.audio.sound import wave_of

from helpers import Wrapped, quick_run, scene, shared, small_cnn, to_onnx

NAMES = dict(enumerate(["moss", "fern", "lichen", "algae"]))
NET = small_cnn().requires_grad_(False)


def picture_export(folder):
    folder.mkdir(exist_ok=True)
    return to_onnx(NET, folder / "model.onnx", dynamic=(0, 1, 2, 3), states_scale=False)


@pytest.mark.parametrize("subfolder", ["", "onnx"])
def test_a_picture_model_gets_what_the_processor_beside_it_would_give(subfolder, tmp_path):
    processor = hf.ConvNextImageProcessor(size={"shortest_edge": 40}, crop_pct=0.8, image_std=[0.2, 0.3, 0.4])
    processor.save_pretrained(tmp_path)
    hf.ResNetConfig(id2label=NAMES, problem_type="multi_label_classification").save_pretrained(tmp_path)
    trace = quick_run(picture_export(tmp_path / subfolder), image=scene(100, 150))
    given = processor(Image.fromarray(scene(100, 150)), return_tensors="pt").pixel_values
    np.testing.assert_allclose(trace.probabilities[0], NET(given).sigmoid()[0], atol=3e-3)
    assert trace.labels == list(NAMES.values()) and trace.frames.shape[1:] == (40, 40, 3)


def test_a_file_that_names_no_processor_states_only_what_it_lists(tmp_path):
    path, file = picture_export(tmp_path), tmp_path / "preprocessor_config.json"
    file.write_text(json.dumps({"image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.2, 0.2]}))
    trace = quick_run(path)
    given = (torch.tensor(trace.frames) - torch.tensor([0.4, 0.5, 0.6])) / 0.2
    assert trace.frames.shape[1:3] == (32, 32)
    np.testing.assert_allclose(trace.probabilities, NET(given.permute(0, 3, 1, 2)).softmax(1), atol=1e-4)
    file.write_text(json.dumps({"size": 24}))
    with pytest.raises(InputError, match=r"model\.scale=unit"):
        quick_run(path)
    file.write_text("{")
    with pytest.raises(InputError, match=r"preprocessor_config\.json beside 'model\.onnx'"):
        quick_run(path)


def sound_run(model, **settings):
    settings = {f"model.{key}": value for key, value in settings.items()}
    settings |= {"evidence.deletion": False, "occluder.places": 2}
    asked = {"variation": "noise", "steps": 1, "explainers": ["occlusion"], "settings": settings}
    return semcont.run(semcont.Experiment(model=model, audio="stop", **asked))


def ear():
    """From (N, samples) to (N, 3, windows)."""
    torch.manual_seed(0)
    return Wrapped(nn.Conv1d(1, 3, 800, 800), lambda x: x[:, None], lambda y: 4 * y.abs() - 1).requires_grad_(False)


def test_a_sound_model_gets_the_rate_and_the_normalised_wave_that_are_stated_beside_it(tmp_path):
    net = Wrapped(ear(), after=lambda y: y.mean(dim=2))
    extractor = hf.Wav2Vec2FeatureExtractor(sampling_rate=12000, do_normalize=True)
    extractor.save_pretrained(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "a", "1": "b", "2": "c"}}))
    trace = sound_run(to_onnx(net, tmp_path / "model.onnx", (1, 8000), (0, 1)))
    wave = wave_of(trace.frames[0])
    given = extractor(wave, sampling_rate=12000, return_tensors="pt").input_values
    assert len(wave) == 12000 and trace.labels == list("abc")
    np.testing.assert_allclose(trace.probabilities[0], net(given).softmax(1)[0], atol=1e-5)


def test_a_model_of_spectrograms_gets_those_of_its_extractor(tmp_path):
    extractor = hf.WhisperFeatureExtractor(feature_size=8, chunk_length=1)
    extractor.save_pretrained(tmp_path)
    net = Wrapped(nn.Linear(8, 3), lambda x: x.mean(dim=2)).requires_grad_(False)
    trace = sound_run(to_onnx(net, tmp_path / "model.onnx", (1, 8, 100)))
    given = extractor(wave_of(trace.frames[0]), sampling_rate=16000, return_tensors="pt").input_features
    np.testing.assert_allclose(trace.probabilities[0], net(given).softmax(1)[0], atol=1e-5)


def test_a_model_of_int16_hears_the_sound(tmp_path):
    net = Wrapped(ear(), lambda x: x.float() / 2**15, lambda y: y.mean(dim=2))
    path = to_onnx(net, tmp_path / "model.onnx", torch.zeros((1, 8000), dtype=torch.int16), (0, 1))
    right = net(torch.tensor(files.read("stop").wave)[None] * 2**15).softmax(1)[0]
    assert (right - net(torch.zeros(1, 8000)).softmax(1)[0]).abs().max() > 0.01
    np.testing.assert_allclose(sound_run(path, rate=8000).probabilities[0], right, atol=1e-4)


def test_a_sound_models_last_sigmoid_is_part_of_its_value(tmp_path):
    net = Wrapped(ear(), after=lambda y: y.mean(dim=2).sigmoid())
    config = {"problem_type": "regression", "sampling_rate": 8000, "rate": 5}
    (tmp_path / "config.json").write_text(json.dumps(config))
    trace = sound_run(to_onnx(net, tmp_path / "model.onnx", (1, 8000), (0, 1)))
    np.testing.assert_allclose(trace.values[0], net(torch.tensor(files.read("stop").wave)[None])[0], atol=1e-5)


@pytest.mark.parametrize(
    ("before", "after", "example"),
    [
        (lambda x: x[None], lambda y: y[0].T.sigmoid(), (8000,)),
        (lambda x: x, lambda y: y.transpose(1, 2).sigmoid(), (1, 8000)),
        (lambda x: x, torch.sigmoid, (1, 8000)),
    ],
)
def test_the_scores_of_windows_are_pooled_as_she_says(before, after, example, tmp_path):
    path = to_onnx(Wrapped(ear(), before, after), tmp_path / "model.onnx", example, range(len(example)))
    windows = ear()(torch.tensor(files.read("stop").wave)[None])[0].sigmoid()
    with pytest.raises(InputError, match=r"model\.windows=max"):
        sound_run(path, rate=8000)
    np.testing.assert_allclose(sound_run(path, rate=8000, windows="mean").probabilities[0], windows.mean(1), atol=1e-5)
    np.testing.assert_allclose(sound_run(path, rate=8000, windows="max").probabilities[0], windows.amax(1), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("wave_normalised", {}), ("wave_rate", {}), ("window_scores", {"model.windows": "mean", "model.rate": 16000})],
)
def test_the_outside_cases_of_sound(name, settings, monkeypatch):
    monkeypatch.chdir(shared("cases-text-sound"))
    case = json.loads(shared("cases-text-sound/expected.json").read_text())[name]
    trace = semcont.run(semcont.Experiment(**case["call"], settings=settings | {"evidence.deletion": False}))
    np.testing.assert_allclose(trace.probabilities[0], case["expected"]["probabilities"], atol=1e-3)
