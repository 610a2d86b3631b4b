"""A model's stages, and the one pass that serves every explainer that looks inside."""

import weakref
from contextlib import suppress
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from timm.models.resnet import BasicBlock, ResNet
from torch import nn

import semcont
from semcont.core.errors import Declined
from semcont.core.task import Target
from semcont.engine.planning import plan
from semcont.modalities.image.modality import PICTURES
from semcont.runtimes.onnx import on_torch, session
from semcont.runtimes.torch.runtime import TorchRuntime

from exports import EXPORTS
from helpers import EXPLAINERS, Wrapped, classifier, frames, prepared, small_cnn, to_onnx
from texts import tiny_bert
from vits import MODELS, exported, lively, timm_vit

CAMS = ("gradcam", "gradcam_plus_plus", "hirescam", "layercam")


def resnet():
    return lively(ResNet(BasicBlock, (1, 1, 1, 2), 3, channels=(4, 8, 8, 8)))


class Functional(nn.Module):
    """Its last feature map is no module's output, and is named by a count of additions."""

    def __init__(self):
        super().__init__()
        self.body, self.more, self.head = small_cnn()[:6], nn.Conv2d(8, 8, 1), nn.Linear(8, 3)

    def forward(self, x):
        x = self.body(x)
        return self.head((x + self.more(x)).mean((2, 3)))


class Frozen(Functional):
    def forward(self, x):
        with torch.no_grad():
            x = self.body(x)
        return self.head(x.mean((2, 3)))


def through_numpy():
    return Wrapped(small_cnn(), before=lambda x: torch.tensor(x.numpy()))


def loaded(source):
    return classifier(source, scale="unit")


def candidates(model):
    """All that serve the model."""
    found = [EXPLAINERS[name](layer=layer).resolved(model) for layer in model.stages() for name in CAMS]
    for name in ("gradient_x_input", "attention_rollout", "legrad", "chefer"):
        with suppress(Declined):
            found.append(EXPLAINERS[name]().resolved(model))
    return found


def assert_same_maps(model, explainers):
    shared = model.with_shared_passes()
    assert shared.fingerprint == model.fingerprint
    pictures = frames(2, model.form.size[0], model.form.channels)
    for explainer in explainers:
        alone, together = prepared(explainer, model), prepared(explainer, shared)
        for frame, target in ((pictures[0], 0), (pictures[1], 1), (pictures[0], 1)):
            right = alone(frame, target)
            np.testing.assert_allclose(together(frame, target), right, atol=0.01 * np.abs(right).max() + 1e-9)


@pytest.fixture
def counted(monkeypatch):
    """A function from a model to a list, which gains a word for each pass from then on."""

    def count(model):
        passes, runtime = [], getattr(model.runtime, "_original", model.runtime)
        module = runtime.module if isinstance(runtime, TorchRuntime) else runtime._on_torch.module
        module.register_forward_pre_hook(lambda *_: passes.append("forward"))
        for owner, name, word in ((torch.autograd, "grad", "backward"), (session.Session, "_call", "onnxruntime")):
            function = getattr(owner, name)
            monkeypatch.setattr(owner, name, lambda *a, f=function, w=word, **k: passes.append(w) or f(*a, **k))
        return passes

    return count


def test_the_stages_of_a_cnn_end_each_of_its_last_sizes(tmp_path):
    assert classifier(resnet(), scale="unit", size=64).stages() == ["layer1", "layer2", "layer3", "layer4"]
    model = loaded(to_onnx(resnet(), tmp_path / "model.onnx", (1, 3, 64, 64)))
    assert [name.split("/")[1] for name in model.stages()] == ["layer1", "layer2", "layer3", "layer4"]
    assert model.stages()[-1] == model.default_layer()


def test_the_stages_of_a_transformer_are_spread_over_its_later_blocks(tmp_path):
    module = timm_vit(depth=12)
    assert loaded(module).stages() == [f"blocks.{number}.norm1" for number in (5, 7, 9, 11)]
    model = loaded(exported(module, tmp_path / "model.onnx"))
    assert [name.split("/")[2:4] for name in model.stages()] == [[f"blocks.{n}", "norm1"] for n in (5, 7, 9, 11)]


def test_a_function_has_no_stages():
    model = loaded(lambda pictures: pictures.reshape(len(pictures), -1)[:, :3] * 5).with_shared_passes()
    with pytest.raises(Declined, match="a function"):
        model.stages()


@pytest.mark.parametrize("runtime", ["torch", "onnx", "compiled"])
@pytest.mark.parametrize(("make", "count"), [(resnet, 17), (timm_vit, 12)])
def test_all_candidates_take_one_pass_a_frame_and_one_back_for_each_target(make, count, runtime, counted, tmp_path):
    model = loaded(exported(make(), tmp_path / "model.onnx") if runtime == "onnx" else make())
    if runtime == "compiled":
        model = model.replaced(runtime=model.runtime.compiled(model.runtime.sample))
    shared = model.with_shared_passes()
    explainers = candidates(shared)
    assert len(explainers) == count
    explains, passes = [one.prepare(shared, PICTURES, 0) for one in explainers], counted(model)
    for frame in (*frames(2), *frames(2)):
        for explain in explains:
            explain(frame, [Target(0), Target(1)])
    assert passes == ["forward", "backward", "backward"] * 2
    assert_same_maps(model, explainers)


@pytest.mark.parametrize("make", [resnet, timm_vit])
def test_setting_up_takes_few_passes(make, counted):
    model = loaded(make()).with_shared_passes()
    passes = counted(model)
    candidates(model)
    assert 0 < passes.count("forward") <= 12


@pytest.mark.parametrize("make", [Functional, *(MODELS[kind] for kind in ("eager", "torchvision", "swin"))])
def test_other_modules_get_the_same_maps(make):
    model = loaded(make())
    assert_same_maps(model, candidates(model))


@pytest.mark.parametrize("make", [Frozen, through_numpy])
def test_the_layers_are_shared_where_the_input_has_no_gradient(make, counted):
    model = loaded(make())
    cams = [one for one in candidates(model) if one.name in CAMS]
    assert_same_maps(model, cams)
    shared, passes = model.with_shared_passes(), counted(model)
    for cam in cams:
        prepared(cam, shared)(frames()[0], 0)
    assert passes == ["forward", "backward"]


@pytest.mark.parametrize("kind", EXPORTS)
def test_any_export_gets_the_same_maps(kind, tmp_path):
    model = classifier(to_onnx(EXPORTS[kind][0], tmp_path / "model.onnx", *EXPORTS[kind][1:]))
    assert_same_maps(model, [one for one in candidates(model) if one.name not in ("gradcam_plus_plus", "layercam")])


def test_a_graph_that_torch_cannot_run_keeps_gradcam_at_its_last_layer(tmp_path, monkeypatch):
    path = to_onnx(small_cnn(), tmp_path / "model.onnx")
    right = prepared(EXPLAINERS["gradcam"](), loaded(path))(frames()[0], 1)
    monkeypatch.setattr(on_torch, "_convert", Mock(side_effect=NotImplementedError("an unknown operator")))
    model = loaded(path).with_shared_passes()
    assert model.stages() == [model.default_layer()]
    np.testing.assert_array_equal(prepared(EXPLAINERS["gradcam"](), model)(frames()[0], 1), right)
    with pytest.raises(Declined, match="cannot be converted"):
        EXPLAINERS["hirescam"]().resolved(model).prepare(model, PICTURES, 0)


def test_alternating_layers_opens_no_session_again(tmp_path, monkeypatch):
    model = loaded(to_onnx(resnet(), tmp_path / "model.onnx"))
    cams = [EXPLAINERS["gradcam"](layer=layer) for layer in model.stages()]
    first = [prepared(cam, model)(frames()[0], 1) for cam in cams]
    monkeypatch.setattr(session, "open_session", Mock(side_effect=AssertionError))
    np.testing.assert_array_equal([prepared(cam, model)(frames()[0], 1) for cam in cams], first)


def test_only_the_last_frames_graph_is_kept():
    model, outputs = loaded(resnet()).with_shared_passes(), []
    explain = prepared(EXPLAINERS["hirescam"](), model)
    model.runtime.module.register_forward_hook(lambda _module, _inputs, logits: outputs.append(weakref.ref(logits)))
    for frame in frames(3):
        explain(frame, 0)
    assert [output() is not None for output in outputs] == [False, False, True]


def test_a_sentence_shares_its_pass_and_has_no_stages(tmp_path, counted):
    given = {"model": f"hf:{tiny_bert(tmp_path)}", "text": "the plot was slow", "variation": "typos", "steps": 1}
    planned = plan(semcont.Experiment(**given, explainers=["gradient_x_input"]))
    model = planned.load_model()
    frame, explainer = planned.source.series(model.form).frames[0], planned.explainers["gradient_x_input"]

    def maps(model):
        return [one.map for one in explainer.prepare(model, planned.modality, 0)(frame, [Target(0), Target(1)])]

    right, passes = maps(model), counted(model)
    np.testing.assert_allclose(maps(model.with_shared_passes()), right, atol=1e-6)
    assert passes == ["forward", "backward", "backward"]
    with pytest.raises(Declined, match="no feature map"):
        model.stages()
