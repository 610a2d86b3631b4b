"""Grad-CAM and the explainers that read attention, on vision transformers, in torch and as ONNX."""

from functools import partial

import numpy as np
import pytest
import torch
from torch.nn.functional import interpolate, linear

from helpers import UNIT, quick_run, small_cnn
from vits import MODELS, exported

INSIDE = ["gradcam", "attention_rollout", "legrad", "chefer"]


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
    right, found = (
        quick_run(model, INSIDE, UNIT) for model in (module, exported(module, tmp_path / "vit.onnx", **how))
    )
    served = INSIDE[:1] if kind == "swin" else INSIDE
    assert set(right.maps) == set(served)
    # torch cannot run a graph that has a batch of two built in.
    assert set(found.maps) == set(served) - ({"legrad", "chefer"} if "batch" in how else set()), found.failures
    for name in found.maps:
        maps = right.maps[name]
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
def test_attention_that_cannot_be_chained_is_declined(make, words):
    failures = quick_run(make(), INSIDE, UNIT).failures
    assert all(words in failures[name] for name in INSIDE[1:])


def spelled_out(module):
    """The weights of each of its attentions, which it then computes step by step."""
    layers = []

    def attend(attention, query, *_, **__):
        parts = linear(query, attention.in_proj_weight, attention.in_proj_bias).chunk(3, dim=-1)
        q, k, v = (part.unflatten(-1, (attention.num_heads, -1)).transpose(1, 2) for part in parts)
        layers.append((q @ k.mT / q.shape[-1] ** 0.5).softmax(-1))
        return attention.out_proj((layers[-1] @ v).transpose(1, 2).flatten(2)), None

    for part in module.modules():
        if isinstance(part, torch.nn.MultiheadAttention):
            part.forward = partial(attend, part)
        elif hasattr(part, "fused_attn"):
            part.fused_attn = False
            part.attn_drop.register_forward_hook(lambda _module, _inputs, weights: layers.append(weights))
    return layers


@pytest.mark.parametrize("kind", ["class token", "eager", "mean of the tokens", "torchvision"])
def test_legrad_and_chefers_attention_are_their_papers_formulas(kind):
    module = MODELS[kind]()
    trace = quick_run(module, ["legrad", "chefer"], UNIT)
    layers = spelled_out(module)
    logit = module(torch.tensor(trace.frames[:1]).permute(0, 3, 1, 2))[0, trace.target]
    relevance = identity = torch.eye(layers[0].shape[-1])
    for weights, slopes in zip(layers, torch.autograd.grad(logit, layers), strict=True):
        relevance = relevance + (weights * slopes).detach()[0].clamp(min=0).mean(0) @ relevance
    patches = (relevance - identity).mean(0) if kind == "mean of the tokens" else relevance[0, 1:]
    for name, cells in {"chefer": patches, "legrad": slopes.clamp(min=0).mean((0, 1, 2))[-16:]}.items():
        right = interpolate(cells.reshape(1, 1, 4, 4), 32, mode="bilinear")[0, 0].numpy()
        assert np.ptp(right) > 0
        np.testing.assert_allclose(trace.maps[name][0], right, atol=1e-3 * right.max())
