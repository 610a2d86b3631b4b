"""Grad-CAM's default layer, against autograd on the features that each model's author would choose."""

import numpy as np
import pytest
import timm
import torch
from torch import nn

from semcont.explainers import GradCam

from helpers import classifier, frames, prepared, to_onnx


class Net(nn.Module):
    def __init__(self, features, scores=None):
        super().__init__()
        torch.manual_seed(1)
        self.body = nn.Sequential(nn.Conv2d(3, 8, 3, 2, 1), nn.ReLU(), nn.Conv2d(8, 8, 3, (2, 1), 1), nn.ReLU())
        self.gate, self.side, self.head = nn.Conv2d(8, 2, 1), nn.Conv2d(8, 8, 1), nn.Linear(8, 3)
        self.features = features
        self.pool = scores or (lambda self, found: found.mean((2, 3)))

    def scores(self, found):
        return self.head(self.pool(self, found))

    def forward(self, x):
        return self.scores(self.features(self, x))


def gated_in_place(net, x):
    found = net.body(x) * 1
    found.mul_(net.gate(found.detach())[:, :1].sigmoid())
    return found


def attention_pooling(net, found):
    return (net.gate(found).flatten(2).softmax(2) @ found.flatten(2).mT).mean(1)


def pooled_without_gradients(net, found):
    with torch.set_grad_enabled(found.is_leaf and found.requires_grad):  # on only for the expected map
        return found.mean((2, 3))


def with_dead_branch(net, found):
    net.side(found)
    return found.mean((2, 3))


NETS = {
    "gated": lambda: Net(lambda net, x: (found := net.body(x)) * net.gate(found)[:, :1].sigmoid()),
    "gated in place": lambda: Net(gated_in_place),
    "a bare residual": lambda: Net(lambda net, x: ((found := net.body(x)) + net.side(found)).relu()),
    "attention pooling": lambda: Net(lambda net, x: net.body(x), attention_pooling),
    "a dead branch": lambda: Net(lambda net, x: net.body(x), with_dead_branch),
    "frozen up to the head": lambda: Net(lambda net, x: net.body(x).detach(), pooled_without_gradients),
    "rounded pixels": lambda: Net(lambda net, x: net.body((x * 255).round().byte() / 255)),
}


class Transformer(nn.Module):
    """One block, whose attention matrix is the output of a module."""

    def __init__(self, patch, by_columns=False, class_last=False):
        super().__init__()
        torch.manual_seed(1)
        self.patch, self.by_columns, self.class_last = patch, by_columns, class_last
        self.embed, self.norm = nn.Linear(3 * patch[0] * patch[1], 16), nn.LayerNorm(16)
        self.token = nn.Parameter(torch.randn(1, 1, 16))
        self.softmax, self.head = nn.Softmax(-1), nn.Linear(16, 3)

    def tokens(self, x):
        patches = x.unfold(2, self.patch[0], self.patch[0]).unfold(3, self.patch[1], self.patch[1])
        order = (0, 3, 2, 1, 4, 5) if self.by_columns else (0, 2, 3, 1, 4, 5)
        parts = [self.token.expand(len(x), -1, -1), self.embed(patches.permute(order).flatten(3).flatten(1, 2))]
        return self.norm(torch.cat(parts[::-1] if self.class_last else parts, 1))

    def scores(self, tokens):
        heads = tokens.unflatten(2, (2, 8)).transpose(1, 2)
        mixed = (self.softmax(heads @ heads.mT / 8) @ heads).transpose(1, 2).flatten(2)
        return self.head(mixed[:, -1 if self.class_last else 0])

    def as_map(self, tokens):
        patches = tokens[:, :-1] if self.class_last else tokens[:, 1:]
        rows, columns = 32 // self.patch[0], 32 // self.patch[1]
        return patches.mT.unflatten(2, (columns, rows)).mT if self.by_columns else patches.mT.unflatten(2, (rows, -1))

    def forward(self, x):
        return self.scores(self.tokens(x))


def assert_gradcam(net, features, scores, as_map=lambda found: found):
    frame = frames(1)[0]
    found = features(torch.tensor(frame).permute(2, 0, 1)[None]).detach().requires_grad_()
    explain, peaks = prepared(GradCam(), classifier(net)), []
    for target in range(3):
        slopes = as_map(torch.autograd.grad(scores(found)[0, target], found)[0])
        cam = (slopes.mean((2, 3), keepdim=True) * as_map(found)).sum(1, keepdim=True).relu().detach()
        expected = nn.functional.interpolate(cam, (32, 32), mode="bilinear")[0, 0].numpy()
        np.testing.assert_allclose(explain(frame, target), expected, atol=1e-3 * expected.max() + 1e-9)
        peaks.append(np.ptp(expected))
    assert max(peaks) > 1e-6


@pytest.mark.parametrize("name", NETS)
def test_the_default_layer_is_the_last_that_the_picture_flows_through(name):
    net = NETS[name]()
    assert_gradcam(net, lambda x: net.features(net, x), net.scores)


@pytest.mark.parametrize("options", [[(8, 8)], [(16, 4)], [(32, 4)], [(4, 8), True], [(8, 8), False, True]], ids=str)
def test_tokens_lie_where_their_patches_do(options):
    net = Transformer(*options)
    assert_gradcam(net, net.tokens, net.scores, net.as_map)


@pytest.mark.parametrize(
    ("name", "layer"),
    [
        ("coat_lite_tiny", "serial_blocks4.1.norm1"),
        ("resmlp_12_224", "norm"),
    ],
)
def test_real_architectures(name, layer):
    net = timm.create_model(name, img_size=64, num_classes=3)
    nn.init.normal_(net.head.weight)
    assert classifier(net, size=64).runtime.default_layer() == layer


def test_an_onnx_mixer_gets_the_map_of_its_module(tmp_path):
    torch.manual_seed(0)
    mixer = timm.models.MlpMixer(num_classes=3, img_size=32, patch_size=8, num_blocks=1, embed_dim=8)
    nn.init.normal_(mixer.head.weight)
    module, export = (
        prepared(GradCam(), classifier(one))(frames()[0], 0) for one in (mixer, to_onnx(mixer, tmp_path / "mixer.onnx"))
    )
    assert np.ptp(module) > 0
    np.testing.assert_allclose(export, module, atol=1e-3 * module.max())
