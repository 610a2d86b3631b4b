"""Sound models of each kind, against transformers' own results."""

import json
import os

import cloudpickle
import numpy as np
import pytest
import soxr
import torch
import transformers

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.core.paths import ASSETS, MODELS
from semcont.engine.planning import plan
from semcont.modalities.audio import files
from semcont.modalities.audio.model.transformer import SoundTransformer
from semcont.modalities.audio.sound import wave_of
from semcont.paper.training import keywords
from semcont.questions.study import saved

from helpers import Wrapped, codes, to_onnx

QUICK = {"evidence.deletion": False, "occluder.places": 4}


def run(model, audio="stop", settings=(), **more):
    asked = {"variation": "noise", "steps": 1, "explainers": ["occlusion"]} | more
    return semcont.run(semcont.Experiment(model=model, audio=audio, settings=QUICK | dict(settings), **asked))


def test_an_audio_classifier_gives_the_pipelines_probabilities(tmp_path):
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 16,
        "classifier_proj_size": 8,
    }
    layers = {"conv_dim": (8, 8), "conv_stride": (20, 16), "conv_kernel": (40, 16), "num_conv_pos_embedding_groups": 2}
    torch.manual_seed(0)
    config = transformers.Wav2Vec2Config(num_labels=3, initializer_range=0.5, **sizes, **layers)
    transformers.Wav2Vec2ForSequenceClassification(config).save_pretrained(tmp_path)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path)
    trace = run(cloudpickle.loads(cloudpickle.dumps(SoundTransformer(tmp_path, None))))  # as a worker gets it
    found = transformers.pipeline("audio-classification", str(tmp_path))(wave_of(trace.frames[1]))
    assert dict(zip(trace.labels, trace.probabilities[1], strict=True)) == pytest.approx(
        {one["label"]: one["score"] for one in found}, abs=1e-5
    )
    assert "sound_resampled" in codes(trace)
    each = transformers.pipeline("audio-classification", str(tmp_path))
    together = run(tmp_path, settings={"model.returns": "multilabel"})
    assert dict(zip(trace.labels, together.probabilities[1], strict=True)) == pytest.approx(
        {one["label"]: one["score"] for one in each(wave_of(trace.frames[1]), function_to_apply="sigmoid")}, abs=1e-5
    )


@pytest.mark.parametrize("name", ["facebook/wav2vec2-base-960h", "openai/whisper-tiny"])
def test_a_recogniser_scores_its_transcript_as_transformers_does(name):
    wave = soxr.resample(np.concatenate([files.read(word).wave for word in ("yes", "left")]), 8000, 16000)
    planned = plan(semcont.Experiment(model=f"hf:{name}", audio=wave, variation="noise", steps=1))
    try:
        model = planned.load_model()
    except InputError as error:
        if error.note.code != "download_failed" or os.environ.get("CI"):
            raise
        pytest.skip("the weights cannot be downloaded")
    noisy = wave_of(planned.source.series(model.form).frames[1])
    without_the_last = np.where(np.arange(len(wave)) < 16000, wave, 0)
    clean, ours, cut = model.scores(np.array([wave, noisy, without_the_last]))

    processor, net = transformers.AutoProcessor.from_pretrained(name), model.runtime.module
    inputs = processor(audio=noisy, sampling_rate=16000, return_tensors="pt")
    if "whisper" in name:
        heard = processor(audio=wave, sampling_rate=16000, return_tensors="pt")
        tokens = net.generate(**heard, return_dict_in_generate=True)["sequences"]
        labels = torch.where(torch.arange(tokens.shape[1]) < 4, -100, tokens)[:, 1:]  # after its four opening tokens
        theirs = -net(**inputs, decoder_input_ids=tokens[:, :-1], labels=labels).loss * (labels >= 0).sum()
    else:
        theirs = -net(
            **inputs, labels=processor.tokenizer(" ".join(model.labels[1:]), return_tensors="pt").input_ids
        ).loss
    assert ours[0] == pytest.approx(float(theirs), abs=2e-3)
    assert (model.task.name, model.classes, model.labels[2].lower()) == ("transcript", 3, "left")
    assert clean[2] - cut[2] > 3 + clean[1] - cut[1]


def test_an_onnx_model_of_one_length(tmp_path):
    torch.manual_seed(0)
    net = Wrapped(torch.nn.Linear(12000, 3), before=torch.nn.Flatten(), after=torch.nn.Softmax(dim=1))
    path = to_onnx(net, tmp_path / "net.onnx", (1, 1, 12000), dynamic=())
    trace = run(path, settings={"model.rate": 8000})
    padded = torch.tensor(np.pad(files.read("stop").wave, (0, 4000)))
    np.testing.assert_allclose(trace.probabilities[0], net(padded[None]).detach()[0], atol=1e-5)
    with pytest.raises(InputError, match="takes 12,000 samples, and this sound has 16,000"):
        run(path, settings={"model.rate": 16000})


def test_the_bundled_model_knows_its_words_and_says_how_it_was_made():
    card = json.loads((MODELS / "keywords.json").read_bytes())
    assert "synthesised" in card["description"] and "never heard" in card["training"]["held_out"]
    job = semcont.Experiment(model="keywords", series=ASSETS / "sounds", explainers=["occlusion"], settings=QUICK)
    trace = semcont.run(job)
    assert (
        sum(trace.label(index) == word for index, word in zip(trace.predicted, files.bundled_sounds(), strict=True))
        >= 8
    )


def test_training_learns_what_it_hears(monkeypatch, tmp_path):
    class Whistler:
        def __init__(self, name, seed):
            pass

        def say(self, word, rate, rng):
            return np.sin(np.arange(4000) * (0.3 if word == "yes" else 2))

    monkeypatch.setattr(keywords, "Voice", Whistler)
    card = keywords.train(tmp_path, 0, takes=1, steps=40)
    trace = run(
        tmp_path / "keywords.onnx",
        keywords.clip(Whistler("", 0).say("yes", 0, 0)) / 2,
        {"model.rate": 8000},
        labels=card["labels"],
    )
    assert trace.label(trace.target) == "yes"


def test_the_commands_run_and_repeat(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    common = "--model keywords --explainers occlusion --set occluder.places=5"
    assert main(f"run {common} --audio go --variation blend --set blend.audio=no --steps 5 --out a".split()) == 0
    assert main(["run", "a/run.json", "--out", "b", "--no-cache"]) == 0
    np.testing.assert_equal(*(semcont.load(folder).maps for folder in "ab"))
    assert (
        main([*f"study {common} --variation gain --steps 2 --out study --sounds".split(), str(ASSETS / "sounds")]) == 0
    )
    assert len(saved.load(tmp_path / "study").finished) == 8
    assert main(f"choose {common} --sounds go --variation noise --require occlusion --out c".split()) in (0, 3)
    assert "One sound shows little" in json.loads((tmp_path / "c/answer.json").read_bytes())["sentence"]


def test_a_function_may_change_its_waves_in_place():
    def loudness(waves):
        waves *= 32768
        return np.abs(waves).mean(axis=1, keepdims=True) * [0, 1e-3]

    trace = run(loudness, settings={"model.rate": 8000})
    assert trace.log_odds[0, 1] == pytest.approx(32.768 * np.abs(wave_of(trace.frames[0])).mean(), rel=1e-4)


def test_of_several_outputs_it_is_the_logits_or_the_named_one_and_each_has_its_own_maps(tmp_path):
    class Heads(torch.nn.Module):
        def forward(self, waves):
            logits = 40 * torch.stack([part.abs().mean(dim=1) for part in waves.chunk(2, dim=1)], dim=1)
            return logits, logits.flip(1) * torch.tensor([1.0, 3.0])

    path = to_onnx(Heads(), tmp_path / "net.onnx", (1, 8000), outputs=("logits", "aux"))
    usual, named, other = (
        run(path, target=0, settings={"model.rate": 8000, "model.output": name}) for name in (None, "logits", "aux")
    )
    np.testing.assert_array_equal(usual.maps["occlusion"], named.maps["occlusion"])
    assert np.corrcoef(usual.maps["occlusion"].ravel(), other.maps["occlusion"].ravel())[0, 1] < 0
