"""Named architectures. timm/resnet18.a1_in1k is downloaded once, and skipped where that is impossible."""

import argparse
import functools
import http.server
import os
import threading

import numpy as np
import pytest
import safetensors.torch
import timm
import torch
import torchvision
from PIL import Image
from scipy.special import expit

import semcont
from semcont import InputError
from semcont.explainers import GradCam
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.model.settings import PictureModelSettings
from semcont.models.choice import ModelChoice

from helpers import ROOT, classifier, frames, prepared, softmax_of


def test_timm_brings_its_own_preprocessing_and_class_names():
    quick = {"steps": 1, "explainers": ["gradcam"], "settings": {"evidence.deletion": False}}
    job = semcont.Experiment(model="timm:resnet18.a1_in1k", image="cat", variation="blur", **quick)
    try:
        trace = semcont.run(job)
    except InputError as error:
        if "could not be downloaded" not in str(error) or os.environ.get("CI"):
            raise
        pytest.skip("the weights cannot be downloaded")
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    expected = model(transform(Image.open(ROOT / "assets/cat.jpg"))[None]).softmax(dim=1)[0].detach()
    np.testing.assert_allclose(trace.probabilities[0], expected, atol=0.01)
    assert trace.label(trace.target) in ("tabby", "tiger cat", "Egyptian cat")
    assert trace.request.settings["gradcam.layer"] == "layer4"
    assert trace.request.settings["model.scale"] == "imagenet"


def test_timm_offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="offline"):
        classifier("timm:resnet18.a1_in1k")


@pytest.mark.parametrize(("library", "name"), [("torchvision", "squeezenet1_1"), ("timm", "legacy_seresnet18")])
def test_weights_at_an_address_are_downloaded_once_with_progress(library, name, monkeypatch, tmp_path):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    if library == "timm":
        net, published = timm.create_model(name), timm.models._registry._model_pretrained_cfgs[name]
    else:
        net, published = torchvision.models.squeezenet1_1(), torchvision.models.SqueezeNet1_1_Weights.DEFAULT.value
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(published, "url", f"http://127.0.0.1:{server.server_port}/weights.pth")
        try:
            with pytest.raises(InputError, match="could not be downloaded"):
                classifier(f"{library}:{name}")
            torch.save(net.state_dict(), tmp_path / "weights.pth")
            shares = []
            ModelChoice(f"{library}:{name}", PICTURES, PictureModelSettings()).load(tuple, downloading=shares.append)
        finally:
            server.shutdown()
    assert shares[0] < 0.5 and shares[-1] == 1
    model = classifier(f"{library}:{name}")
    assert (model.label(1), model.form.crop, model.settings.scale) == ("goldfish", 224 / 256, "imagenet")
    assert model.notes == [] and torch.equal(next(model.runtime.module.parameters()), next(net.parameters()))


@pytest.mark.parametrize("source", ["timm:resnet18.a1_in1k", "torchvision:resnet18"])
def test_an_unusable_cache_folder_is_named(source, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "file" / "torch"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "file" / "hub"))
    with pytest.raises(InputError, match=r"cache folder.*file.*_HOME"):
        classifier(source)


def test_an_encoder_is_no_classifier():
    with pytest.raises(InputError, match=r"embedding.*timm:vit_base_patch32_clip_224\..*in1k"):
        classifier("timm:vit_base_patch32_clip_224.openai")


def test_timms_crop_mode_reaches_the_canvas(tmp_path, monkeypatch):
    monkeypatch.setattr(timm.models._registry._model_pretrained_cfgs["test_resnet"], "crop_mode", "squash")
    torch.save(timm.create_model("test_resnet").state_dict(), tmp_path / "weights.pth")
    assert classifier("timm:test_resnet", weights=str(tmp_path / "weights.pth")).form.mode == "squash"


def assert_loads_as(net, name, content, tmp_path, channels=3):
    torch.save(content, tmp_path / "weights.pth")
    model = classifier(name, weights=str(tmp_path / "weights.pth"), scale="unit", size=80)
    pictures = frames(2, 80, channels)
    np.testing.assert_allclose(expit(model.scores(pictures)), softmax_of(net.eval(), pictures), atol=1e-5)
    return {note.code for note in model.notes}


@pytest.mark.parametrize(("name", "side_heads"), [("googlenet", False), ("inception_v3", True)])
def test_fine_tuned_with_only_the_last_layer_replaced(name, side_heads, tmp_path):
    net = torchvision.models.get_model(name, transform_input=True, aux_logits=side_heads, init_weights=False)
    net.fc = torch.nn.Linear(net.fc.in_features, 3)
    assert "transform_input_assumed" in assert_loads_as(net, f"torchvision:{name}", net.state_dict(), tmp_path)


def test_checkpoints_as_training_scripts_save_them(tmp_path):
    name, net = "torchvision:shufflenet_v2_x0_5", torchvision.models.shufflenet_v2_x0_5()
    net.conv1[0] = torch.nn.Conv2d(1, 24, 3, 2, 1, bias=False)
    net.fc = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(1024, 3))
    state = {f"net.backbone.{key}": value for key, value in net.state_dict().items()} | {"loss.weight": torch.ones(3)}
    average = {key: 0 * value for key, value in state.items()}
    content = {"ema": average, "state_dict": state, "best": np.float64(0.9), "args": argparse.Namespace(rate=1)}
    assert {"weights_chosen", "head_renamed"} <= assert_loads_as(net, name, content, tmp_path, channels=1)

    net.fc = torch.nn.Sequential(torch.nn.Linear(1024, 8), torch.nn.ReLU(), torch.nn.Linear(8, 3))
    for content, message in ((net.state_dict(), "do not fit"), (net, "whole model")):
        with pytest.raises(InputError, match=message):
            assert_loads_as(net, name, content, tmp_path)


@pytest.mark.parametrize(
    ("source", "file", "layer"),
    [
        ("torchvision:resnet18", "weights.pth", "layer4"),
        ("timm:convnext_atto", "weights.safetensors", "norm_pre"),
        ("timm:vit_tiny_patch16_224", "weights.ckpt", "blocks.11.norm1"),
    ],
)
def test_own_weights_for_a_named_architecture(source, file, layer, tmp_path):
    library, name = source.split(":")
    torch.manual_seed(0)
    net = (timm.create_model if library == "timm" else torchvision.models.get_model)(name, num_classes=3).eval()
    if file.endswith("safetensors"):
        safetensors.torch.save_file(net.state_dict(), tmp_path / file)
    else:
        torch.save({"epoch": 3, "state_dict": {f"module.{k}": v for k, v in net.state_dict().items()}}, tmp_path / file)
    model = classifier(source, weights=str(tmp_path / file), scale="unit")
    assert (model.classes, model.labels, model.runtime.default_layer()) == (3, None, layer)

    frame = frames(1, 224)[0]
    seen = []
    net.get_submodule(layer).register_forward_hook(lambda _module, _inputs, output: seen.append(output))
    logits = net(torch.tensor(frame).permute(2, 0, 1)[None])[0]
    explain = prepared(GradCam(), model)
    peaks = []
    for target in range(3):
        features, slopes = seen[0], torch.autograd.grad(logits[target], seen[0], retain_graph=True)[0]
        if features.ndim == 3:
            features, slopes = (x[:, 1:].reshape(1, 14, 14, -1).permute(0, 3, 1, 2) for x in (features, slopes))
        cam = (slopes.mean(dim=(2, 3), keepdim=True) * features).sum(dim=1, keepdim=True).relu()
        expected = torch.nn.functional.interpolate(cam, (224, 224), mode="bilinear")[0, 0].detach().numpy()
        np.testing.assert_allclose(explain(frame, target), expected, atol=1e-3 * expected.max() + 1e-9)
        peaks.append(expected.max())
    assert max(peaks) > 1e-5


def test_gradcam_on_a_torchvision_transformer_takes_the_last_norm_before_attention():
    net = torchvision.models.VisionTransformer(32, 8, 2, 2, 16, 32, num_classes=3)
    torch.nn.init.normal_(net.heads.head.weight)
    assert classifier(net).runtime.default_layer() == "encoder.layers.encoder_layer_1.ln_1"


def test_mistakes_are_named(tmp_path):
    with pytest.raises(InputError, match=r"no classifier named 'resnet81'.*resnet18"):
        classifier("torchvision:resnet81")
    with pytest.raises(InputError, match="no classifier named"):
        classifier("timm:resnet18.no_such_tag")
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / "other.pt")
    with pytest.raises(InputError, match="do not fit"):
        classifier("timm:resnet18", weights=str(tmp_path / "other.pt"))
    with pytest.raises(InputError, match="named architecture"):
        classifier("shapes", weights=str(tmp_path / "other.pt"))
