"""What is found out about a model as it loads, and what is said of the rest."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from scipy.special import expit
from torch import nn

import semcont
from semcont import InputError
from semcont.explainers import GradCam
from semcont.runtimes.torch import device

from helpers import EXPLAINERS, QUICK, QUICK_MORE, Wrapped, classifier, frames, prepared, small_cnn, softmax_of, to_onnx

NET = small_cnn().requires_grad_(False)
BATCH = torch.tensor(frames()).permute(0, 3, 1, 2)


@pytest.fixture(params=["torch", "onnx"])
def load(request, tmp_path):
    def load(module, labels=None, **settings):
        source = module if request.param == "torch" else to_onnx(module, tmp_path / "model.onnx", states_scale=False)
        return classifier(source, labels, **settings)

    return load


def probabilities(model):
    return expit(model.scores(frames()))


def codes(model):
    return {note.code for note in model.notes}


@pytest.mark.parametrize("name", ["rise", "integrated_gradients"])
def test_a_model_that_mixes_its_batch_gives_what_it_gives_alone(load, name):
    def stretched(axes):
        return Wrapped(NET, lambda x: (x - x.amin(axes, True)) / (x.amax(axes, True) - x.amin(axes, True)))

    mixing, honest = load(stretched((0, 1, 2, 3))), classifier(stretched((1, 2, 3)))
    assert "model_mixes_batch" in codes(mixing) - codes(honest) and honest.runtime.batches
    np.testing.assert_allclose(probabilities(mixing), probabilities(honest), atol=1e-6)
    explainer = EXPLAINERS[name].parse(QUICK | QUICK_MORE)
    result, expected = (prepared(explainer, model)(frames()[0], 1) for model in (mixing, honest))
    np.testing.assert_allclose(result, expected, atol=1e-3 * np.ptp(expected))


def test_a_random_model_is_refused(load):
    with pytest.raises(InputError, match="The model is random"):
        load(Wrapped(NET, lambda x: x + 0.3 * torch.rand_like(x)))
    assert load(Wrapped(NET, lambda x: x.mul_(0.9))).classes == 4


@pytest.mark.parametrize("after", [lambda y: y.view(1, 4), lambda y: y.squeeze().softmax(dim=1)])
def test_a_module_that_fails_on_some_batch_sizes(after):
    model = classifier(Wrapped(NET, after=after))
    np.testing.assert_allclose(probabilities(model), softmax_of(NET, frames()), atol=1e-6)
    np.testing.assert_allclose(expit(model.scores(frames()[:1])), softmax_of(NET, frames()[:1]), atol=1e-6)


def test_an_exported_program():
    program = torch.export.export(small_cnn(), (BATCH[:1],)).module()
    np.testing.assert_allclose(probabilities(classifier(program)), softmax_of(NET, frames()), atol=1e-6)


ENDINGS = {
    "a sigmoid per head": (lambda y: torch.cat([y[:, :1].sigmoid(), y[:, 1:].sigmoid()], 1), True),
    "stacked heads": (lambda y: torch.stack([y[:, 2].sigmoid(), y[:, 0].sigmoid()], 1), True),
    "a softmax per head": (lambda y: torch.cat([y[:, :2].softmax(1), y[:, 2:].softmax(1)], 1), False),
    "a softmax over pairs": (lambda y: y.reshape(-1, 2, 2).softmax(2).flatten(1), False),
    "calibrated": (lambda y: 0.1 + 0.8 * y.sigmoid(), False),
    "averaged": (lambda y: (y.softmax(1) + (2 * y).softmax(1)) / 2, False),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_probabilities_stay_as_the_model_gives_them(load, ending):
    after, has_logits = ENDINGS[ending]
    model = load(Wrapped(NET, after=after))
    np.testing.assert_allclose(probabilities(model), after(NET(BATCH)), atol=1e-6)
    if has_logits:
        target = 0 if ending == "a sigmoid per head" else 1
        expected = prepared(GradCam(), classifier(NET))(frames()[0], 0)
        np.testing.assert_allclose(prepared(GradCam(), model)(frames()[0], target), expected, atol=1e-3)


def test_one_calibrated_probability_and_percentages(load):
    one = load(Wrapped(NET, after=lambda y: 0.9 * y[:, :1].sigmoid()))
    np.testing.assert_allclose(probabilities(one)[:, 1], 0.9 * NET(BATCH)[:, 0].sigmoid(), atol=1e-6)
    percent = load(Wrapped(NET, after=lambda y: 100 * y.softmax(1)))
    np.testing.assert_allclose(probabilities(percent), softmax_of(NET, frames()), atol=1e-6)


def test_logits_that_happen_to_lie_in_the_unit_range_stay_logits(load):
    net = nn.Sequential(NET, nn.Tanh(), nn.Linear(4, 2))
    net[2].weight.data.fill_(0.01), net[2].bias.data.copy_(torch.tensor([0.2, 0.6]))
    for module in (net, Wrapped(NET, after=lambda y: 0.5 + y / 10)):
        np.testing.assert_allclose(probabilities(load(module)), softmax_of(module, frames()), atol=1e-6)


@pytest.mark.parametrize("activation", [lambda y: y.softmax(1), torch.sigmoid])
def test_probabilities_behind_a_quantised_activation(activation, tmp_path):
    from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

    class Pictures(CalibrationDataReader):
        feeds = iter({"x": picture[None].numpy()} for picture in BATCH)

        def get_next(self):
            return next(self.feeds, None)

    net = small_cnn(classes=1000)
    net[-1].bias.data[7] += 7
    path = to_onnx(Wrapped(net, after=activation), tmp_path / "float.onnx")
    types = {"activation_type": QuantType.QUInt8, "weight_type": QuantType.QUInt8}
    quantize_static(path, tmp_path / "q.onnx", Pictures(), QuantFormat.QOperator, **types)
    assert {"QLinearSoftmax", "QLinearSigmoid"} & {node.op_type for node in onnx.load(tmp_path / "q.onnx").graph.node}
    expected = onnxruntime.InferenceSession(tmp_path / "q.onnx").run(None, {"x": BATCH.numpy()})[0]
    assert expected.max() > 0.1
    np.testing.assert_allclose(probabilities(classifier(tmp_path / "q.onnx")), expected, atol=0.01)


@pytest.mark.parametrize(
    ("before", "scale"),
    [
        (lambda x: x / 255, "byte"),
        (lambda x: x.flip(1) / 127.5 - 1, "byte"),
        (lambda x: (x - 120) / 58, "byte"),
        (lambda x: x - 120, "byte"),
        (lambda x: (x - 0.45) / 0.22, "unit"),
    ],
)
def test_a_model_that_scales_its_own_pixels_is_given_their_range(load, before, scale):
    model = load(Wrapped(NET, before))
    given = BATCH * 255 if scale == "byte" else BATCH
    np.testing.assert_allclose(probabilities(model), NET(before(given)).softmax(1), atol=1e-5)
    assert "scale_stated" in codes(model) and not model.doubts
    overridden = load(Wrapped(NET, before), scale="symmetric")
    assert overridden.settings.scale == "symmetric" and "scale_overridden" in codes(overridden)


def test_several_bare_outputs_are_logits_with_a_note(load):
    assert "softmax_assumed" in codes(load(Wrapped(NET)))
    assert load(NET, scale="unit", returns="logits", size=32).notes == classifier("shapes").notes == []


def with_metadata(tmp_path, keys):
    model = onnx.load(to_onnx(NET, tmp_path / "model.onnx", dynamic=(0, 2, 3)))
    onnx.helper.set_model_props(model, keys)
    onnx.save(model, tmp_path / "model.onnx")
    return tmp_path / "model.onnx"


def test_onnx_metadata_is_read_in_any_case_and_yields_to_settings(tmp_path):
    path = with_metadata(tmp_path, {"image.bitmappixelformat": "BGR8", "Image.NominalPixelRange": "Normalized_1_1"})
    np.testing.assert_allclose(probabilities(classifier(path)), NET(BATCH.flip(1) * 2 - 1).softmax(1), atol=1e-6)
    told = classifier(path, bgr=False, scale="unit")
    np.testing.assert_allclose(probabilities(told), softmax_of(NET, frames()), atol=1e-6)
    assert {"order_overridden", "scale_overridden"} <= codes(told)


def test_ultralytics_metadata(tmp_path):
    keys = {"task": "classify", "imgsz": "[24, 40]", "names": "{0: 'a', 1: \"b's\", 2: 'c', 3: 'd'}"}
    model = classifier(with_metadata(tmp_path, keys))
    assert (model.form.size, model.labels) == ((24, 40), ["a", "b's", "c", "d"])
    unfit = classifier(with_metadata(tmp_path, keys | {"names": "{0: 'a'}"}))
    assert unfit.labels is None and "labels_unread" in codes(unfit)


def test_a_config_says_what_the_outputs_are(load, tmp_path):
    def with_config(problem):
        config = {"id2label": dict(enumerate("abcd")), "problem_type": problem}
        (tmp_path / "config.json").write_text(json.dumps(config))
        return load(NET, str(tmp_path / "config.json"))

    model = with_config("multi_label_classification")
    np.testing.assert_allclose(probabilities(model), NET(BATCH).sigmoid(), atol=1e-6)
    np.testing.assert_allclose(with_config("regression").scores(frames()), NET(BATCH), atol=1e-5)


def test_weights_behind_links_as_in_a_download_cache(tmp_path):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshot"
    blobs.mkdir(), snapshot.mkdir()
    whole = onnx.load(to_onnx(NET, tmp_path / "whole.onnx"))
    onnx.save(whole, blobs / "m.onnx", save_as_external_data=True, location="m.data", size_threshold=0)
    for name, digest in (("m.onnx", "1f"), ("m.data", "2e")):
        (snapshot / name).symlink_to((blobs / name).rename(blobs / digest))
    np.testing.assert_allclose(probabilities(classifier(snapshot / "m.onnx")), softmax_of(NET, frames()), atol=1e-6)

    (blobs / "2e").write_bytes(b"cut off")
    with pytest.raises(InputError, match="cannot be read"):
        classifier(snapshot / "m.onnx")
    whole.graph.initializer[0].external_data[0].value = "../whole.onnx"
    (snapshot / "other.onnx").write_bytes(whole.SerializeToString())
    with pytest.raises(InputError, match="outside the model's folder"):
        classifier(snapshot / "other.onnx")


def test_a_plug_in_runs_at_the_announced_precision(monkeypatch):
    def echo(predict, frame, target):
        return np.full(frame.shape[:2], predict([frame])[0, target])

    monkeypatch.setattr(device, "_has", lambda device, precision: True)
    job = {"image": frames()[0], "variation": "blur", "steps": 1, "explainers": [echo]}
    trace = semcont.run(semcont.Experiment(model=NET, **job, settings={"model.precision": "bfloat16"}))
    assert 1e-5 < abs(trace.maps["echo"][0, 0, 0] - trace.probabilities[0, trace.target]) < 0.05


@pytest.mark.parametrize("as_onnx", [False, True])
def test_on_a_device_that_takes_one_thread_all_work_holds_the_lock(as_onnx, monkeypatch, tmp_path):

    locked = []

    class Watched(torch.Tensor):
        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            if func.__name__ != "__len__":
                locked.append(device.ONE_PASS._is_owned())
            return super().__torch_function__(func, types, args, kwargs)

    real = torch.tensor
    monkeypatch.setattr(device, "_ONE_THREAD_ONLY", {"cpu"})
    model = classifier(to_onnx(NET, tmp_path / "m.onnx") if as_onnx else NET, scale="imagenet", bgr=True)
    runtime = model.runtime.on_torch("cpu") if as_onnx else model.runtime
    monkeypatch.setattr(torch, "tensor", lambda *args, **kwargs: real(*args, **kwargs).as_subclass(Watched))
    model = model.replaced(runtime=runtime)
    for name in ("rise", "lime", "occlusion", "gradcam", "smoothgrad"):
        prepared(EXPLAINERS[name].parse(QUICK | QUICK_MORE), model)(frames()[0], 1)
    assert len(locked) > 100 and all(locked)
