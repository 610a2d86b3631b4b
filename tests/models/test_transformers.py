"""Grad-CAM and attention rollout on vision transformers, in torch and as ONNX."""

import warnings

import numpy as np
import pytest
import torch
from timm.models.swin_transformer import SwinTransformer
from timm.models.vision_transformer import VisionTransformer
from torch.nn.functional import interpolate
from torchvision.models import vision_transformer

from helpers import UNIT, quick_run, small_cnn

BOTH = ["gradcam", "attention_rollout"]


def lively(module):
    torch.manual_seed(0)
    for name, parameter in module.named_parameters():
        is_a_gain = parameter.ndim == 1 and name.endswith("weight")
        parameter.data = float(is_a_gain) + 0.15 * torch.randn_like(parameter)
    return module.eval()


def timm_vit(**more):
    return lively(VisionTransformer(32, num_classes=3, embed_dim=16, depth=3, num_heads=2, **{"patch_size": 8} | more))


MODELS = {
    "class token": timm_vit,
    "mean of the tokens": lambda: timm_vit(class_token=False, global_pool="avg"),
    "strips": lambda: timm_vit(patch_size=(16, 4)),
    "torchvision": lambda: lively(vision_transformer.VisionTransformer(32, 8, 2, 2, 16, 32, num_classes=3)),
    "swin": lambda: lively(
        SwinTransformer(32, 4, num_classes=3, embed_dim=8, depths=(2, 2), num_heads=(2, 2), window_size=4)
    ),
}


def exported(module, path, batch=1, **how):
    with warnings.catch_warnings(action="ignore"), torch.enable_grad():
        torch.onnx.export(module, (torch.rand(batch, 3, 32, 32),), path, verbose=False, **{"dynamo": False} | how)
    return path


@pytest.mark.parametrize(
    ("kind", "how"),
    [
        *((kind, {}) for kind in MODELS),
        ("class token", {"opset_version": 14}),
        ("class token", {"batch": 2}),
        ("class token", {"dynamo": True}),
        ("class token", {"input_names": ["x"], "dynamic_axes": {"x": [0]}}),
    ],
)
def test_an_export_gets_the_maps_of_its_module(kind, how, tmp_path):
    module = MODELS[kind]()
    right, found = (quick_run(model, BOTH, UNIT) for model in (module, exported(module, tmp_path / "vit.onnx", **how)))
    assert list(found.maps) == list(right.maps) == (BOTH[:1] if kind == "swin" else BOTH), found.failures
    for name, maps in right.maps.items():
        assert np.ptp(maps) > 0
        np.testing.assert_allclose(found.maps[name], maps, atol=1e-3 * maps.max())


@pytest.mark.parametrize("kind", ["class token", "mean of the tokens"])
def test_rollout_is_the_product_of_the_layers_attention(kind):
    module, layers = MODELS[kind](), []
    trace = quick_run(module, ["attention_rollout"], UNIT)
    for block in module.blocks:
        block.attn.fused_attn = False
        block.attn.attn_drop.register_forward_hook(lambda _module, _inputs, weights: layers.append(weights[0].mean(0)))
    with torch.no_grad():
        module(torch.tensor(trace.frames[:1]).permute(0, 3, 1, 2))
    rolled = torch.eye(len(layers[0]))
    for weights in layers:
        rolled = (0.5 * weights + 0.5 * torch.eye(len(weights))) @ rolled
    patches = rolled[0, 1:] if kind == "class token" else rolled.mean(0)
    right = interpolate(patches.reshape(1, 1, 4, 4), 32, mode="bilinear")[0, 0]
    np.testing.assert_allclose(trace.maps["attention_rollout"][0], right, atol=1e-6)


@pytest.mark.parametrize(("make", "words"), [(small_cnn, "no attention"), (MODELS["swin"], "within windows")])
def test_rollout_declines_what_it_cannot_chain(make, words):
    assert words in quick_run(make(), BOTH, UNIT).failures["attention_rollout"]
