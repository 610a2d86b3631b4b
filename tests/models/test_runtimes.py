"""Models as exporters and people write them."""

import os
import pickle

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from onnx.numpy_helper import to_array
from scipy.special import expit, logsumexp
from torch import nn

import semcont
from semcont import InputError
from semcont.core.task import Target
from semcont.explainers import GradCam
from semcont.tasks.classes import Classes

from exports import EXPORTS, NET
from helpers import QUICK, UNIT, Wrapped, classifier, frames, prepared, scene, shared, small_cnn, softmax_of, to_onnx

EXPECTED = softmax_of(NET, frames())


def probabilities(model, **settings):
    loaded = classifier(model, **settings)
    return expit(loaded.scores(frames(channels=loaded.form.channels)))


def run(model, **changes):
    fields = {"image": scene(), "variation": "contrast", "steps": 1, "settings": QUICK} | changes
    return semcont.run(semcont.Experiment(model=model, **fields))


def test_subnormal_weights_are_zeroed_in_a_copy_and_change_no_output(tmp_path):
    net = small_cnn().requires_grad_(False)
    first = next(net.parameters())
    first[0] = 1e-41
    for model in (net, to_onnx(net, tmp_path / "model.onnx")):
        runtime = classifier(model).runtime
        stored = runtime.module.parameters() if model is net else map(to_array, runtime.model.graph.initializer)
        assert not next(np.asarray(weights) for weights in stored if weights.shape == first.shape)[0].any()
        np.testing.assert_allclose(probabilities(model), softmax_of(net, frames()), atol=1e-6)
    assert first[0].all()


@given(st.lists(st.floats(-300, 300), min_size=2, max_size=6))
def test_log_odds_match_their_definition_even_when_saturated(logits):
    expected = [z - logsumexp(logits[:k] + logits[k + 1 :]) for k, z in enumerate(logits)]
    assert Classes().scores(np.array([logits]))[0] == pytest.approx(expected, abs=1e-9)
    assert Classes().columns(np.array([logits]), [Target(1)])[0, 0] == pytest.approx(expected[1], abs=1e-9)


@pytest.mark.parametrize("runtime", ["torch", "onnx"])
def test_every_kind_of_output_becomes_the_same_thing(runtime, tmp_path):
    net = small_cnn(classes=2)
    endings = [
        lambda y: y,
        lambda y: y.softmax(dim=1),
        lambda y: y.log_softmax(dim=1),
        lambda y: y[:, 1:] - y[:, :1],
        lambda y: (y[:, 1:] - y[:, :1]).sigmoid(),
        lambda y: (y[:, 1:] - y[:, :1]).sigmoid().squeeze(1),
        lambda y: y[..., None, None],
    ]
    for ending in endings:
        model = Wrapped(net, after=ending)
        model = model if runtime == "torch" else to_onnx(model, tmp_path / "model.onnx")
        np.testing.assert_allclose(probabilities(model), softmax_of(net, frames()), atol=1e-6)


def test_independent_sigmoids_are_not_made_rivals(tmp_path):
    expected = NET(torch.tensor(frames()).permute(0, 3, 1, 2)).sigmoid().detach()
    path = to_onnx(Wrapped(NET, after=torch.sigmoid), tmp_path / "model.onnx")
    np.testing.assert_allclose(probabilities(path), expected, atol=1e-6)
    np.testing.assert_allclose(probabilities(NET, returns="multilabel"), expected, atol=1e-6)


@pytest.mark.parametrize("kind", EXPORTS)
def test_onnx_as_exporters_write_it(kind, tmp_path):
    module, example, dynamic = EXPORTS[kind]
    path = to_onnx(module, tmp_path / "MODEL.ONNX", example, dynamic)
    tolerance = 5e-3 if kind == "fp16" else 1e-5
    np.testing.assert_allclose(probabilities(path), EXPECTED, atol=tolerance)
    expected = prepared(GradCam(), classifier(NET))(frames()[0], 1)
    result = prepared(GradCam(), classifier(path))(frames()[0], 1)
    np.testing.assert_allclose(result, expected, atol=5e-3 * expected.max())


@pytest.mark.parametrize("example", [(1, 1, 32, 32), (1, 32, 32), None])
def test_grey_models(example, tmp_path):
    net = small_cnn(channels=1)
    model = to_onnx(Wrapped(net, lambda x: x.reshape(-1, 1, 32, 32)), tmp_path / "m.onnx", example) if example else net
    np.testing.assert_allclose(probabilities(model), softmax_of(net, frames(channels=1)), atol=1e-6)


def test_a_model_of_any_size_says_which_it_was_given(tmp_path):
    path = to_onnx(NET, tmp_path / "model.onnx", dynamic=(0, 2, 3))
    trace = run(path)
    assert trace.frames.shape[1:3] == (48, 64)
    assert any("64x48" in warning and "model.size" in warning for warning in trace.warnings)
    assert run(path, settings=QUICK | {"model.size": "40x24"}).frames.shape[1:3] == (24, 40)
    with pytest.raises(InputError, match="takes only 64x64"):
        classifier("shapes", size=32)


def test_weights_in_a_separate_file(tmp_path):
    path = tmp_path / "split.onnx"
    whole = onnx.load(to_onnx(NET, tmp_path / "whole.onnx"))
    onnx.save(whole, path, save_as_external_data=True, location="split.onnx.data", size_threshold=0)
    np.testing.assert_allclose(probabilities(path), EXPECTED, atol=1e-6)
    (tmp_path / "split.onnx.data").unlink()
    with pytest.raises(InputError, match=r"split\.onnx\.data"):
        classifier(path)


def test_several_outputs(tmp_path):
    path = tmp_path / "model.onnx"
    to_onnx(
        Wrapped(NET[:8], after=lambda f: (f, NET[8:](f).argmax(1), NET[8:](f))).requires_grad_(False),
        path,
        outputs="abc",
    )
    np.testing.assert_allclose(probabilities(path), EXPECTED, atol=1e-6)
    twins = Wrapped(NET, after=lambda y: (y * 2, y * 1.0))
    for model, name in ((to_onnx(twins, path, outputs="ab"), "b"), (twins, "1")):
        with pytest.raises(InputError, match=r"several outputs.*model\.output"):
            classifier(model)
        np.testing.assert_allclose(probabilities(model, output=name), EXPECTED, atol=1e-6)


def test_a_quantised_model_runs_without_gradcam(tmp_path):
    from onnxruntime.quantization import QuantType, quantize_dynamic

    quantize_dynamic(to_onnx(NET, tmp_path / "m.onnx"), tmp_path / "q.onnx", weight_type=QuantType.QUInt8)
    trace = run(tmp_path / "q.onnx")
    assert list(trace.maps) == ["rise", "lime", "kernelshap"]
    assert "quantised" in trace.failures["gradcam"]


MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


@pytest.mark.parametrize(
    ("settings", "scaled"),
    [
        ({"scale": "byte"}, lambda x: x * 255),
        ({"scale": "Symmetric"}, lambda x: x * 2 - 1),
        ({"scale": "imagenet"}, lambda x: (x - MEAN) / STD),
        ({"scale": "imagenet", "bgr": "true"}, lambda x: ((x - MEAN) / STD)[..., ::-1]),
        ({"mean": "0.1, 0.2, 0.3", "std": "0.5"}, lambda x: (x - [0.1, 0.2, 0.3]) / 0.5),
        ({"mean": "[123, 117, 104]", "std": "1"}, lambda x: x * 255 - [123, 117, 104]),
    ],
)
def test_scalings(settings, scaled):
    expected = softmax_of(NET, scaled(frames()).astype(np.float32))
    np.testing.assert_allclose(probabilities(NET, **settings), expected, rtol=2e-3, atol=1e-30)


def test_the_callers_module_is_left_alone():
    net = nn.Sequential(nn.BatchNorm2d(3), small_cnn(), nn.Dropout()).train()
    first, second = probabilities(net), probabilities(net)
    np.testing.assert_array_equal(first, second)
    assert net.training and net[0].weight.requires_grad and net[0].num_batches_tracked == 0


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("write", [lambda value, path: path.write_bytes(pickle.dumps(value)), torch.save])
def test_a_pickle_is_never_opened(write, tmp_path):
    write(Trap(tmp_path / "sprung"), tmp_path / "model.onnx")
    with pytest.raises(InputError, match="pickle"):
        classifier(tmp_path / "model.onnx")
    with pytest.raises(InputError, match="pickle"):
        classifier("torchvision:resnet18", weights=str(tmp_path / "model.onnx"))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("module", "example", "message"),
    [
        (nn.Linear(10, 2), (1, 10), "no image classifier"),
        (nn.Conv2d(3, 2, 16, 16), (1, 3, 32, 32), "no classifier"),
        (nn.Conv3d(1, 2, 8), (1, 1, 8, 8, 8), "no image classifier"),
        (Wrapped(NET, after=lambda y: (-1 - y * y).sqrt()), (1, 3, 32, 32), "NaN"),
    ],
)
def test_a_model_that_cannot_be_used_is_named(module, example, message, tmp_path):
    with pytest.raises(InputError, match=message):
        classifier(to_onnx(module, tmp_path / "model.onnx", example))


def test_a_damaged_model(tmp_path):
    path = to_onnx(NET, tmp_path / "model.onnx")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        classifier(path)


@pytest.mark.parametrize(
    ("name", "declines"),
    [
        ("default_export", None),
        ("batch1_view1", None),
        ("batch1_convnext", None),
        ("batch1_class_token", None),
        ("equal_biases", None),
        ("fp16", None),
        ("int8_qdq", "quantised"),
        ("one_segment", "no convolutional feature map"),
    ],
)
def test_the_shared_models(name, declines):
    path = shared(f"inputs/{name}.onnx")
    trace = run(path, settings=QUICK | UNIT)
    assert len(trace.maps) == (3 if declines else 4)
    assert not declines or declines in trace.failures["gradcam"]
    session = onnxruntime.InferenceSession(path)
    pictures = trace.frames.transpose(0, 3, 1, 2).astype(np.float16 if name == "fp16" else np.float32)
    logits = np.vstack([session.run(None, {session.get_inputs()[0].name: one[None]})[0] for one in pictures])
    expected = torch.tensor(logits).double().softmax(dim=1)
    np.testing.assert_allclose(trace.probabilities, expected, atol=1e-3 if name == "fp16" else 1e-6)


def test_the_one_segment_model_peaks_where_it_reads():
    image = np.full((32, 32, 3), 0.3)
    image[10:14, 10:14] = 1
    trace = run(shared("inputs/one_segment.onnx"), image=image, target=0, settings=UNIT)
    for maps in trace.maps.values():
        assert maps[0, 10:14, 10:14].max() == maps[0].max() > maps[0].min()
