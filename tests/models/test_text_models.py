"""Text models of each kind, against transformers' own results."""

import json
import os

import numpy as np
import pytest
import transformers
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.modalities.text.form import SENTIMENT
from semcont.questions.study import saved

from texts import SENTENCE, as_onnx, tiny_bert


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("bert"))


def run(model, explainers=("occlusion",), **more):
    asked = {"text": f"{SENTENCE}, zzz.", "variation": "typos", "steps": 2} | more
    return semcont.run(semcont.Experiment(model=model, explainers=explainers, **asked))


def by_pipeline(model, texts):
    pipeline = transformers.pipeline("text-classification", str(model), top_k=None)
    found = [{one["label"]: one["score"] for one in row} for row in pipeline(list(map(str, texts)))]
    return np.array([[row[name] for name in pipeline.model.config.id2label.values()] for row in found])


def test_distilbert_gives_the_pipelines_probabilities():
    try:
        trace = run(SENTIMENT, text="Not bad, but far too long \U0001f644")
    except InputError as error:
        if error.note.code != "download_failed" or os.environ.get("CI"):
            raise
        pytest.skip("the weights cannot be downloaded")
    assert trace.labels == ["NEGATIVE", "POSITIVE"]
    np.testing.assert_allclose(trace.probabilities, by_pipeline(SENTIMENT[3:], trace.texts), atol=1e-5)


@pytest.mark.parametrize(("hide", "hidden"), [("auto", f"{SENTENCE}, [MASK]."), ("remove", f"{SENTENCE}, .")])
def test_a_word_of_many_pieces_is_hidden_whole(hide, hidden, bert):
    trace = run(bert, target=1, settings={"model.hide": hide})
    whole, without = by_pipeline(bert, [trace.texts[0], hidden])[:, 1]
    assert trace.maps["occlusion"][0, -1] == pytest.approx(whole - without, abs=1e-5)


@pytest.mark.parametrize("length", [None, 40])
def test_onnx_gives_what_the_transformer_gives_along_a_blend(length, bert):
    theirs, ours = (
        run(model, variation="blend", steps=4, settings={"evidence.bisection": False})
        for model in (bert, as_onnx(bert, length))
    )
    np.testing.assert_allclose(theirs.probabilities[[0, -1]], by_pipeline(bert, theirs.texts[[0, -1]]), atol=1e-5)
    assert theirs.texts[-1] == "the plot was slow but truly bad, zzz." and len(set(theirs.outputs)) == 5
    assert ours.labels == ["sad", "glad"]
    np.testing.assert_allclose(ours.maps["occlusion"], theirs.maps["occlusion"], atol=1e-4)


def test_integrated_gradients_add_up_to_the_change_from_masked_words(bert):
    trace = run(
        bert,
        ["integrated_gradients", "gradcam"],
        text=SENTENCE,
        target=1,
        settings={"integrated_gradients.samples": 256, "evidence.deletion": False},
    )
    net, tokenizer = (
        kind.from_pretrained(bert)
        for kind in (transformers.AutoModelForSequenceClassification, transformers.AutoTokenizer)
    )
    whole, blank = net(**tokenizer([SENTENCE, " ".join(["[MASK]"] * 7)], return_tensors="pt")).logits[:, 1].tolist()
    assert trace.maps["integrated_gradients"][0].sum() == pytest.approx(whole - blank, abs=0.01)
    assert "does not explain sentences" in trace.failures["gradcam"]


def test_a_scikit_learn_pipeline_is_a_model():
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression()).fit(["good plot", "bad plot"], ["yes", "no"])
    for model in (pipeline, pipeline.predict_proba):
        trace = run(model)
        np.testing.assert_allclose(trace.probabilities, pipeline.predict_proba(trace.texts))
        assert (trace.label(trace.target), trace.words[trace.maps["occlusion"][0].argmax()]) == ("yes", "good")


def test_what_a_model_cannot_read_is_refused_and_not_cut(bert, tmp_path):
    for model in (bert, as_onnx(bert), as_onnx(bert, 40)):
        with pytest.raises(InputError, match=r"takes 102 tokens, and the model reads at most (96|40)"):
            run(model, text="good " * 100)
    with pytest.raises(InputError, match="different numbers of pieces"):
        run(bert, variation="blend", settings={"blend.into": "dire"})
    (tmp_path / "alone.onnx").write_bytes(as_onnx(bert).read_bytes())
    with pytest.raises(InputError, match=r"needs its tokenizer\.json"):
        run(tmp_path / "alone.onnx")


def test_the_commands_run_and_repeat(bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lines.txt").write_text("the plot was good\n=slow, but truly bad\n/the bad plot\n")
    common = ["--model", f"hf:{bert}", "--explainers", "occlusion,lime"]
    assert main(["run", *common, "--text", SENTENCE, "--variation", "filler", "--steps", "5", "--out", "a"]) == 0
    assert main(["run", "a/run.json", "--out", "b", "--no-cache"]) == 0
    np.testing.assert_allclose(*(semcont.load(folder).maps["lime"] for folder in "ab"), atol=1e-5)
    assert (
        main(["run", *common, "--series", "lines.txt", "--out", "c"]) == main(["run", "c/run.json", "--out", "d"]) == 0
    )

    assert main(["study", *common, "--texts", "lines.txt", "--variation", "typos", "--out", "study"]) == 0
    results = saved.load(tmp_path / "study")
    assert [results.request(entry).input.strip() for entry in results.finished][1:] == [
        "=slow, but truly bad",
        "/the bad plot",
    ]
    assert (
        main(["choose", *common[:3], "occlusion", "--texts", "lines.txt", "--out", "e"])
        == main(["choose", "e/answer.json", "--out", "f"])
        == 0
    )
    first, again = (json.loads((tmp_path / folder / "answer.json").read_bytes()) for folder in "ef")
    assert first["series"] == again["series"] != []
