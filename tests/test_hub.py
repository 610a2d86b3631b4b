"""Named architectures. timm/resnet18.a1_in1k is downloaded once, and skipped where that is impossible."""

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

import semcont
from semcont import InputError
from semcont.classifiers.catalogue import load_classifier
from semcont.explainers import GradCam

from helpers import ROOT, classifier, frames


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
    assert trace.experiment["settings"]["gradcam.layer"] == "layer4"
    assert trace.experiment["settings"]["model.scale"] == "imagenet"


def test_timm_offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="offline"):
        classifier("timm:resnet18.a1_in1k")


def test_torchvision_downloads_once_with_progress(monkeypatch, tmp_path):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        published = torchvision.models.SqueezeNet1_1_Weights.DEFAULT.value
        monkeypatch.setattr(published, "url", f"http://127.0.0.1:{server.server_port}/squeezenet.pth")
        try:
            with pytest.raises(InputError, match="could not be downloaded"):
                classifier("torchvision:squeezenet1_1")
            torch.save(torchvision.models.squeezenet1_1().state_dict(), tmp_path / "squeezenet.pth")
            shares = []
            load_classifier("torchvision:squeezenet1_1", downloading=shares.append)
        finally:
            server.shutdown()
    assert shares[0] < 0.5 and shares[-1] == 1
    model = classifier("torchvision:squeezenet1_1")
    assert (model.label(1), model.canvas.crop, model.settings.scale) == ("goldfish", 224 / 256, "imagenet")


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
    explain = GradCam().prepare(model, 0)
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
