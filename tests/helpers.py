"""Small models and pictures whose right answers are known."""

import os
import re
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from onnx import helper, numpy_helper
from PIL import Image
from torch import nn

import semcont
from semcont.core.task import Target
from semcont.engine import catalogue as engine_catalogue
from semcont.engine.catalogue import known_explainers
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.model.settings import PictureModelSettings
from semcont.models.choice import ModelChoice
from semcont.models.stated import SCALES, Stated
from semcont.tasks import known

ROOT = Path(__file__).resolve().parent.parent
TOY, TOY_WEIGHTS = ROOT / "tests/toy", np.repeat([0, 0, 3, 0, 1, 0, -2, 0], 3) / 3
EXPLAINERS = known_explainers()
UNIT = {"model.scale": "unit"}
QUICK = {"rise.masks": 60, "lime.samples": 80, "lime.segments": 9, "kernelshap.samples": 80, "kernelshap.segments": 9}
QUICK_MORE = {"occluder.places": 5, "smoothgrad.samples": 8, "integrated_gradients.samples": 8}
QUICK_MORE |= {
    "expected_gradients.samples": 8,
    "dianna_rise.masks": 20,
    "dianna_lime.samples": 20,
    "dianna_kernelshap.samples": 30,
    "dianna_kernelshap.segments": 9,
}


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not here")
    return path


def forget_plugins():
    for module in (engine_catalogue, known):
        for function in vars(module).values():
            getattr(function, "cache_clear", lambda: None)()


@contextmanager
def toy_installed():
    """With the modality and the task of tests/toy, as pip would leave them. Processes that start find them too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(TOY)
        patch.setenv("PYTHONPATH", str(TOY), prepend=os.pathsep)
        forget_plugins()
        yield
    forget_plugins()


def toy_files(folder):
    """A linear model with two outputs, and a folder of six rows for it. Both are paths, as text."""
    weights = numpy_helper.from_array(np.stack([TOY_WEIGHTS, np.abs(TOY_WEIGHTS)], axis=1).astype(np.float32), "w")
    x, y = (helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, ["n", k]) for n, k in (("x", 24), ("y", 2)))
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "w"], ["y"])], "toy", [x], [y], [weights])
    (folder / "rows").mkdir(parents=True)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), folder / "toy.onnx")
    for number, row in enumerate(np.random.default_rng(0).uniform(0.5, 1, (6, 24))):
        np.savetxt(folder / f"rows/{number}.row", row)
    return str(folder / "toy.onnx"), str(folder / "rows")


def classifier(source, labels=None, device="cpu", **settings):
    source = str(source) if isinstance(source, Path) else source
    model = PictureModelSettings.parse({f"model.{key}": value for key, value in settings.items()})
    return ModelChoice(source, PICTURES, model, labels).load(lambda: (32, 32), device)


def prepared(explainer, model, seed=0):
    """A function from a picture and a class to a map."""
    explain = explainer.prepare(model, PICTURES, seed)
    return lambda frame, target: explain(frame, [Target(target)])[0].map


def of_unit_pixels(module):
    """It then states its scaling, as a published model does, so that nobody is asked."""
    module.stated = Stated(scale=SCALES["unit"], published=True)
    return module


def small_cnn(classes=4, channels=3, seed=0):
    torch.manual_seed(seed)
    net = nn.Sequential(
        *(nn.Conv2d(channels, 6, 3, padding=1), nn.ReLU(inplace=True), nn.MaxPool2d(2)),
        *(nn.Conv2d(6, 8, 3, padding=1), nn.ReLU(inplace=True), nn.MaxPool2d(2)),
        *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 16), nn.ReLU(), nn.Linear(16, classes)),
    )
    for parameter in net.parameters():
        parameter.data *= 3 if parameter.ndim > 1 else 1
    return of_unit_pixels(net.eval())


class Wrapped(nn.Module):
    """`net` with a step before and a step after."""

    def __init__(self, net, before=lambda x: x, after=lambda y: y):
        super().__init__()
        self.net, self.before, self.after = net, before, after

    def forward(self, x):
        return self.after(self.net(self.before(x)))


def patch_model(row, column):
    """Class 0 rises with the brightness of one cell of a 4x4 grid, and reads nothing else."""
    net = nn.Sequential(nn.Conv2d(3, 1, 8, stride=8, bias=False), nn.ReLU(), nn.Flatten(), nn.Linear(16, 2))
    net[0].weight.data[:] = 1 / 192
    net[3].weight.data[:] = 0
    net[3].weight.data[0, row * 4 + column] = 4
    net[3].bias.data[:] = torch.tensor([-2.0, 0.0])
    return of_unit_pixels(net.eval())


def to_onnx(module, path, example=(1, 3, 32, 32), dynamic=(0,), outputs=("y",), states_scale=True):
    example = torch.rand(example) if isinstance(example, tuple) else example
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            (example,),
            path,
            dynamo=False,
            input_names=["x"],
            output_names=list(outputs),
            dynamic_axes={"x": list(dynamic)} if dynamic else None,
        )
    return stating_its_scale(path) if states_scale else path


def stating_its_scale(path):
    graph = onnx.load(path)
    graph.metadata_props.add(key="Image.NominalPixelRange", value="Normalized_0_1")
    onnx.save(graph, path)
    return path


def scene(height=48, width=64):
    """A uint8 picture with no symmetry: colour ramps and a red block."""
    y, x = np.mgrid[:height, :width]
    pixels = np.stack([x * 250 // width, y * 240 // height, 255 - (x + y) * 220 // (height + width)], axis=-1)
    pixels[height // 8 : height // 3, width // 8 : width // 3] = (230, 30, 30)
    return pixels.astype(np.uint8)


def frames(count=3, side=32, channels=3):
    rng = np.random.default_rng(1)
    coarse = rng.integers(0, 255, (count, 5, 5, 3), dtype=np.uint8)
    smooth = np.stack([Image.fromarray(one).resize((side, side), Image.Resampling.BICUBIC) for one in coarse])
    return smooth[..., :channels].astype(np.float32) / 255


def softmax_of(net, pictures):
    with torch.no_grad():
        return net(torch.tensor(pictures).permute(0, 3, 1, 2)).double().softmax(dim=1).numpy()


def quick_run(model, explainers=("gradcam",), settings=(), **source):
    """Two frames of the scene, unless `source` says otherwise, and no tests of trust."""
    source = source if "series" in source else {"image": scene(32, 32), "variation": "blur", "steps": 1} | source
    settings = {"evidence.deletion": False} | dict(settings)
    return semcont.run(semcont.Experiment(model=model, explainers=explainers, settings=settings, **source))


def codes(trace):
    return [note.code for note in trace.warnings]


def text_of(html):
    """What a reader sees of a page, with its tooltips."""
    shown = re.sub(r"(?s)<(script|style)\b.*?</\1>", " ", html)
    return " ".join([re.sub(r"<[^>]*>", " ", shown), *re.findall(r'title="([^"]*)"', shown)])
