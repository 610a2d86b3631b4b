"""What a text model is fed: pairs, no more than it reads, bare strings, further inputs, and her settings."""

import json
import pickle
import shutil
import tracemalloc

import numpy as np
import onnx
import pytest
import torch
import transformers
from scipy.special import expit, softmax
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

import semcont
from semcont import InputError
from semcont.engine.planning import plan
from semcont.modalities.text.sentence import TextForm

from texts import SENTENCE, as_onnx, sum_of_words, tiny_bert, tiny_roberta, word_counts

PAIR = ("the plot was slow", "but truly good")


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def roberta(tmp_path_factory):
    return tiny_roberta(tmp_path_factory.mktemp("roberta"))


def experiment(model, settings=(), **more):
    asked = {} if "series" in more else {"text": SENTENCE, "variation": "typos", "steps": 2}
    settings = {"evidence.deletion": False, **dict(settings)}
    return semcont.Experiment(model=model, settings=settings, **{"explainers": "occlusion"} | asked | more)


def run(model, settings=(), **more):
    return semcont.run(experiment(model, settings, **more))


def logits(folder, *sentences):
    """By transformers alone."""
    net = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    longest = 32 if net.config.model_type == "roberta" else 96
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return (
        net(**tokenizer(*sentences, truncation=True, max_length=longest, return_tensors="pt"))
        .logits[0]
        .detach()
        .numpy()
    )


@pytest.mark.parametrize("variation", ["typos", "filler"])
def test_a_pair_keeps_its_separator_and_gets_its_token_types(variation, bert):
    trace = run(bert, text=" [SEP] ".join(PAIR), variation=variation)
    assert trace.words.tolist() == SENTENCE.split()
    expected = [softmax(logits(bert, *text.split(" [SEP] "))) for text in trace.texts]
    np.testing.assert_allclose(trace.probabilities, expected, atol=1e-5)


def test_integrated_gradients_of_a_pair_add_up(bert):
    settings = {"integrated_gradients.samples": 128}
    trace = run(bert, settings, text=" [SEP] ".join(PAIR), explainers="integrated_gradients", target=1, steps=1)
    change = logits(bert, *PAIR)[1] - logits(bert, "[MASK]" * 4, "[MASK]" * 3)[1]
    assert trace.maps["integrated_gradients"][0].sum() == pytest.approx(change, abs=0.01)


def test_robertas_pair_and_a_functions(roberta):
    trace = run(roberta, text="so bad </s></s> so good")
    assert trace.words.tolist() == ["so", "bad", "so", "good"]
    np.testing.assert_allclose(trace.probabilities[0], softmax(logits(roberta, "so bad", "so good")), atol=1e-5)
    trace = run(sum_of_words, {"model.returns": "logits"}, text="bad [SEP] good")
    assert all(" [SEP] " in text for text in trace.texts)


def test_the_true_limit_is_named_and_a_text_is_cut_as_by_transformers(roberta, tmp_path):
    text = "the plot was slow but truly fun"  # 33 tokens
    shutil.copy(roberta / "tokenizer.json", tmp_path)
    for model in (roberta, as_onnx(roberta), shutil.copy(as_onnx(roberta), tmp_path)):
        with pytest.raises(InputError, match=r"takes 33 tokens, and the model reads at most 32.*text\.truncate"):
            run(model, text=text)
        trace = run(model, {"text.truncate": True}, text=f"{text} to see")
        assert trace.texts[0] == text and "The text was cut to 7 words." in trace.warnings
        np.testing.assert_allclose(
            trace.probabilities, [softmax(logits(roberta, one)) for one in trace.texts], atol=1e-4
        )


def test_both_halves_of_a_pair_and_each_sentence_of_a_series_are_cut(bert):
    halves = ("good plot " * 40, "bad but slow " * 30)
    trace = run(bert, {"text.truncate": True}, series=["[SEP] ".join(halves), "good [SEP] bad"])
    assert len(trace.words) == 96 - 3
    np.testing.assert_allclose(trace.probabilities[0], softmax(logits(bert, *halves)), atol=1e-5)


def test_edits_end_before_they_overflow(roberta):
    settings = {"filler.words": "um"}
    trace = run(roberta, settings, text="the plot was very slow", variation="filler")  # 24 tokens, and 3 an edit
    assert trace.thetas[-1] == 2 and "edits_overflow" in [note.code for note in trace.warnings]
    with pytest.raises(InputError, match="Edit 1 would make the text longer than the 32 tokens"):
        run(roberta, settings, text="the plot was slow but truly ok", variation="filler")


def test_a_sentence_that_is_too_long_is_left_out_though_it_comes_first(bert):
    answer = semcont.choose(model=bert, texts=["good " * 100, SENTENCE], explainers="occlusion", variation="filler")
    assert {case.picture for case in answer.series} == {f"2. {SENTENCE}"}


def test_a_tokenizer_does_not_leave_its_models_process(bert):
    form = pickle.loads(pickle.dumps(plan(experiment(bert)).load_model().form))
    assert type(form) is TextForm and "[SEP]" in form.markers


@pytest.mark.parametrize("classifier", [None, MultinomialNB()])
def test_an_onnx_pipeline_takes_strings(classifier, tmp_path):
    path, pipeline = word_counts(tmp_path, classifier)
    trace = run(path)
    np.testing.assert_allclose(trace.probabilities, pipeline.predict_proba(trace.texts), atol=1e-5)
    assert (pipeline.classes_[trace.target], trace.words[trace.maps["occlusion"][0].argmax()]) == ("yes", "good")


def test_an_svm_predicts_its_own_label(tmp_path):
    path, pipeline = word_counts(tmp_path, SVC(kernel="linear"))
    assert pipeline.classes_[run(path, text="good good plot").target] == "yes"


@pytest.mark.parametrize(
    ("returns", "read"), [("auto", softmax), ("logits", softmax), ("multilabel", expit), ("value", np.asarray)]
)
def test_what_she_says_of_the_outputs_holds(returns, read, bert):
    trace = run(bert, {"model.returns": returns})
    found = trace.log_odds if returns == "value" else trace.probabilities
    np.testing.assert_allclose(found[0], read(logits(bert, SENTENCE)), atol=1e-5)


def test_one_bare_output_is_asked_about(tmp_path):
    folder = tiny_bert(tmp_path, num_labels=1)
    with pytest.raises(InputError, match=r"model\.returns=value"):
        run(folder)
    np.testing.assert_allclose(run(folder, {"model.returns": "value"}).log_odds[0], logits(folder, SENTENCE), atol=1e-5)


def test_an_export_is_read_as_its_config_says(bert, tmp_path):
    path = with_inputs(bert, tmp_path)
    config = json.loads((bert / "config.json").read_text()) | {"problem_type": "multi_label_classification"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    trace = run(path)
    assert trace.labels == ["sad", "glad"]
    np.testing.assert_allclose(trace.probabilities[0], expit(logits(bert, SENTENCE)), atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [{"model.output": "hidden"}, {"model.inputs": "age=4"}, {"model.hide": "remove", "model.mask_token": "[MASK]"}],
)
def test_a_setting_that_would_do_nothing_is_refused(settings, bert):
    with pytest.raises(InputError) as refusal:
        run(bert, settings)
    assert set(settings) <= set(refusal.value.note.settings)


def with_inputs(folder, out, length=None, mask="attention_mask", age=None):
    """An export of bare logits that takes token types and positions. `age` is the weight of a further input."""
    net = transformers.AutoModelForSequenceClassification.from_pretrained(folder, attn_implementation="eager").eval()

    class Scores(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.net = net

        def forward(self, types, mask, ids, positions, years):
            given = {"attention_mask": (1.0 - mask[:, None, None].float()) * -1e9, "position_ids": positions}
            scores = self.net(input_ids=ids, token_type_ids=types, **given).logits
            return scores if age is None else scores + years * torch.tensor([0, float(age)])

    names = ["token_type_ids", mask, "input_ids", "position_ids"]
    given = (*(torch.ones(1, length or 5, dtype=torch.long) for _ in names), torch.ones(1, 1))
    axes = None if length else {name: [0, 1] for name in names} | {"age": [0]}
    with pytest.warns():
        torch.onnx.export(
            Scores().eval(), given, path := out / "m.onnx", dynamo=False, input_names=[*names, "age"], dynamic_axes=axes
        )
    shutil.copy(folder / "tokenizer.json", out)
    return path


@pytest.mark.parametrize("length", [None, 40])
def test_known_inputs_are_fed_and_one_that_changes_nothing_is_not_asked_for(length, bert, tmp_path):
    path = with_inputs(bert, tmp_path, length, age=0)
    assert "age" in [one.name for one in onnx.load(path).graph.input]
    trace = run(path, text=" [SEP] ".join(PAIR))
    np.testing.assert_allclose(trace.probabilities[0], softmax(logits(bert, *PAIR)), atol=1e-4)


@pytest.mark.parametrize("length", [None, 40])
def test_unfamiliar_inputs_are_asked_for(length, bert, tmp_path):
    path = with_inputs(bert, tmp_path, length, mask="keep", age=0.05)
    with pytest.raises(InputError, match=r'--set "model\.inputs=keep=NUMBER.*; age=NUMBER"') as refusal:
        run(path)
    assert (refusal.value.note.code, refusal.value.note.settings) == ("unstated", ("model.inputs",))
    with pytest.raises(InputError, match=r'--set "model\.inputs=keep=1; age=NUMBER"'):
        run(path, {"model.inputs": "keep=1"})
    trace = run(path, {"model.inputs": "keep=1; age=40"})
    np.testing.assert_allclose(trace.probabilities[0], softmax(logits(bert, SENTENCE) + np.array([0, 2])), atol=1e-4)


def test_many_classes_take_little_more_memory_than_two():
    def peak(classes):
        slopes = np.linspace(-1, 1, classes, dtype=np.float32)

        def model(texts):
            return np.outer(sum_of_words(texts).astype(np.float32), slopes)

        tracemalloc.start()
        run(model, {"rise.masks": 1000}, text=f"{SENTENCE} and {SENTENCE}", explainers="rise", steps=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(20_000) - peak(2) < 80 * 2**20  # the scores of all masks would take 153 MB
