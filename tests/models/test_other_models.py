"""Functions, scikit-learn's exports, and models that take more than a picture."""

import numpy as np
import pytest
import torch
from skl2onnx import to_onnx as export
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from torch import nn

import semcont

from helpers import QUICK, UNIT, codes, frames, quick_run, scene, small_cnn, softmax_of

NET = small_cnn()
KINDS = np.array(["moss", "fern", "lichen"] * 10)


def test_a_function_gets_the_maps_of_the_module_that_it_calls():
    names = ["rise", "lime", "kernelshap", "gradcam", "smoothgrad"]
    ours, theirs = (quick_run(model, names, QUICK) for model in (lambda batch: softmax_of(NET, batch), NET))
    np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=1e-6)
    for name in names[:3]:
        np.testing.assert_allclose(ours.maps[name], theirs.maps[name], atol=1e-5)
    assert all("a function shows neither" in ours.failures[name] for name in names[3:])


def test_a_function_that_changed_is_not_served_its_old_maps():
    left = True

    def model(batch):
        """Only on this picture does it matter which half it reads, so no test picture tells the two apart."""
        half = batch[:, :, :16] if left or batch[..., 2].any() else batch[:, :, 16:]
        return half.mean(axis=(1, 2, 3))[:, None] * [4, -4]

    picture = scene(32, 32) * np.uint8([1, 1, 0])
    before = quick_run(model, ["occlusion"], {"occluder.fill": "black"}, image=picture).maps["occlusion"][0]
    left = False
    after = quick_run(model, ["occlusion"], {"occluder.fill": "black"}, image=picture).maps["occlusion"][0]
    assert not before[:, 24:].any() and not after[:, :8].any() and after[:, 24:].any()


def test_a_pipeline_brings_its_classes_and_is_given_grey_if_it_takes_that():
    flatten = FunctionTransformer(lambda batch: batch.reshape(len(batch), -1))
    pictures = frames(30, 12, channels=1)
    pipeline = make_pipeline(flatten, LogisticRegression()).fit(pictures, KINDS)
    trace = quick_run(pipeline.predict_proba, ["occlusion"], image=pictures[0])
    np.testing.assert_allclose(trace.probabilities, pipeline.predict_proba(trace.frames), atol=1e-6)
    assert trace.labels == ["fern", "lichen", "moss"] and trace.frames.shape == (2, 12, 12, 1)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda batch: np.zeros(len(batch), int), "predict_proba"),
        (lambda batch: ["moss"] * len(batch), "a row of scores"),
        (lambda batch: batch, "may be a picture"),
        (lambda batch: batch.reshape(len(batch), 784), r"\(1, 32, 32, 3\).*model\.size"),
    ],
)
def test_a_function_that_gives_no_scores_is_told_so(function, words):
    with pytest.raises(semcont.InputError, match=words):
        quick_run(function, ["rise"])


def written(model, rows, path):
    path.write_bytes(export(model, rows[:1]).SerializeToString())
    return path


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("estimator", "channels", "height", "settings"),
    [
        (LogisticRegression(), 1, 12, {}),
        (MLPClassifier([8], random_state=0), 3, 12, {"model.row": "pixels"}),
        (LogisticRegression(), 3, 12, {"model.row": "planes"}),
        (LogisticRegression(), 1, 9, {"model.size": "12x9"}),
    ],
)
def test_a_flat_export_gives_scikit_learns_probabilities(estimator, channels, height, settings, tmp_path):
    def rows(batch):
        return (np.moveaxis(batch, -1, 1) if "planes" in settings.values() else batch).reshape(len(batch), -1)

    pictures = frames(30, 12, channels)[:, :height]
    path = written(estimator.fit(rows(pictures), KINDS), rows(pictures), tmp_path / "flat.onnx")
    trace = quick_run(path, ["occlusion", "gradcam"], UNIT | settings, image=pictures[0])
    np.testing.assert_allclose(trace.probabilities, estimator.predict_proba(rows(trace.frames)), atol=1e-5)
    assert trace.labels == list(estimator.classes_) and "row_folded" in codes(trace)
    assert np.ptp(trace.maps["occlusion"]) > 0 and trace.failures["gradcam"].code == "explainer_declined"


@pytest.mark.parametrize("options", [{}, {"zipmap": False}, {"raw_scores": True, "zipmap": False}])
def test_a_binary_svm_sees_the_class_that_it_predicts(options, tmp_path):
    pictures = frames(30, 12, 1)
    rows = pictures.reshape(30, -1)
    svm = SVC().fit(rows, np.where(rows[:, 5] > 0.5, 3, 7))
    (tmp_path / "svm.onnx").write_bytes(export(svm, rows[:1], options=options).SerializeToString())
    trace = quick_run(tmp_path / "svm.onnx", ["occlusion"], UNIT | {"occluder.places": 2}, series=pictures)
    assert svm.classes_[trace.probabilities.argmax(axis=1)].tolist() == svm.predict(rows).tolist()


class Masked(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = NET

    def forward(self, mask, x):
        return self.net(x * mask)


def test_a_mask_is_not_taken_for_the_picture(tmp_path):
    example = torch.rand(1, 1, 32, 32), torch.rand(1, 3, 32, 32)
    path = tmp_path / "masked.onnx"
    torch.onnx.export(Masked().eval(), example, path, dynamo=False, input_names=["image_mask", "x"])
    trace = quick_run(path, settings=UNIT | {"model.inputs": "image_mask=1"})
    np.testing.assert_allclose(trace.probabilities, softmax_of(NET, trace.frames), atol=1e-5)
    with pytest.raises(semcont.InputError, match="also takes 'image_mask'"):
        quick_run(path, settings=UNIT)


def test_a_keras_model_is_fed_as_its_own_layers_ask(tmp_path, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    import keras

    picture = keras.Input((24, 24, 3))
    pooled = keras.layers.GlobalAveragePooling2D()(keras.layers.Rescaling(1 / 255)(picture))
    heads = {"kind": keras.layers.Dense(3, "softmax")(pooled), "age": keras.layers.Dense(1)(pooled)}
    model = keras.Model(picture, heads)
    trace = quick_run(model, ["occlusion"], {"model.output": "kind", "occluder.places": 2})
    np.testing.assert_allclose(trace.probabilities, model(255 * trace.frames)["kind"].detach(), atol=1e-5)
    with pytest.raises(semcont.InputError, match=r"model\.output"):
        quick_run(model, ["occlusion"])


def test_a_flat_regression_and_a_size_that_does_not_fit(tmp_path):
    rows = frames(30, 12, 1).reshape(30, -1)
    ridge = Ridge().fit(rows, 100 * rows[:, 5])
    path = written(ridge, rows, tmp_path / "ridge.onnx")
    trace = quick_run(path, ["occlusion"], UNIT | {"model.returns": "value"})
    np.testing.assert_allclose(trace.values[:, 0], ridge.predict(trace.frames.reshape(2, -1)), rtol=1e-5)
    with pytest.raises(semcont.InputError, match="row of 144 numbers"):
        quick_run(path, ["occlusion"], {"model.size": 10})


class WithFacts(nn.Module):
    def __init__(self):
        super().__init__()
        self.net, self.facts = small_cnn(), nn.Linear(2, 4)

    def forward(self, image, facts):
        return self.net(image) + self.facts(facts)


@pytest.mark.parametrize("batch", [None, 1, 2])
def test_other_inputs_are_held_where_the_user_says(batch, tmp_path):
    module, path, rows = WithFacts().eval(), tmp_path / "two.onnx", batch or 2
    axes = None if batch else {"image": [0], "facts": [0]}
    example = torch.rand(rows, 3, 32, 32), torch.rand(rows, 2)
    torch.onnx.export(module, example, path, dynamo=False, input_names=["image", "facts"], dynamic_axes=axes)
    for given, facts in (("facts=0", [0.0, 0]), ("facts=3,-1.5", [3, -1.5]), ([3, -1.5], [3, -1.5])):
        trace = quick_run(path, settings=UNIT | {"model.inputs": given})
        right = softmax_of(lambda image: module(image, torch.tensor([facts])), trace.frames)  # noqa: B023
        np.testing.assert_allclose(trace.probabilities, right, atol=1e-5)
    with pytest.raises(semcont.InputError, match=r"'facts' \(2 numbers\)(?s:.*)model.inputs=facts=NUMBER,NUMBER"):
        quick_run(path, settings=UNIT)
    as_module = quick_run(module, settings=UNIT | {"model.inputs": {"facts": [3, -1.5]}})
    np.testing.assert_allclose(as_module.probabilities, right, atol=1e-5)
    np.testing.assert_allclose(trace.maps["gradcam"], as_module.maps["gradcam"], atol=2e-3)
    for given, words in (("age=3", "further inputs are: facts"), ("1,2,3", "takes 2"), ("facts=x", "such as")):
        with pytest.raises(semcont.InputError, match=words):
            quick_run(path, settings={"model.inputs": given})


def test_a_module_that_needs_another_input_names_the_setting():
    with pytest.raises(semcont.InputError, match=r"'facts'.*model\.inputs"):
        quick_run(WithFacts())


def test_a_callable_model_is_called_though_it_has_a_predict_proba():
    class Flattening:
        def __call__(self, frames):
            return self.predict_proba(frames.reshape(len(frames), -1))

        def predict_proba(self, rows):
            return np.column_stack([1 - rows[:, 0], rows[:, 0]])

    trace = quick_run(Flattening(), ["occlusion"])
    np.testing.assert_allclose(trace.probabilities[:, 1], trace.frames[:, 0, 0, 0], atol=1e-6)
