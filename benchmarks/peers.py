"""The other libraries, with a ready onnxruntime session, and semcont's samples, segments and fill."""

import io
from contextlib import redirect_stderr
from functools import cache
from typing import Any

import numpy as np
import torch
from scipy.special import expit, softmax

from benchmarks.workloads import Workload
from semcont.explainers import Lime
from semcont.modalities.planes import segment


def _segments(frame: np.ndarray) -> np.ndarray:
    return segment(frame, Lime().segments, Lime().segmentation)


def _probabilities(work: Workload, batch: np.ndarray) -> np.ndarray:
    raw = work.forward(np.ascontiguousarray(work.scaled(batch), np.float32))
    return softmax(raw, axis=1) if raw.shape[1] > 1 else expit(np.hstack([-raw, raw]))


def _model(work: Workload) -> Any:
    return lambda batch: _probabilities(work, np.moveaxis(np.asarray(batch), -1, 1))[:, [work.target]]


def dianna_rise(work: Workload, frame: np.ndarray, samples: int, batch: int, seed: int = 0) -> np.ndarray:
    from dianna.methods.rise_image import RISEImage

    np.random.seed(seed)
    with redirect_stderr(io.StringIO()):
        return RISEImage(samples, 8, 0.5, {2: "channels"}).explain(_model(work), frame, [0], batch)[0]


def dianna_lime(work: Workload, frame: np.ndarray, samples: int, batch: int, seed: int = 0) -> np.ndarray:
    from dianna.methods.lime_image import LIMEImage

    lime = LIMEImage(random_state=seed, axis_labels={2: "channels"}, feature_selection="none")
    options = {"segmentation_fn": _segments, "hide_color": frame.mean(), "batch_size": batch}
    with redirect_stderr(io.StringIO()):
        return lime.explain(_model(work), frame, [0], num_samples=samples, return_masks=False, **options)[0]


def captum_kernelshap(work: Workload, frame: np.ndarray, samples: int, batch: int, seed: int = 0) -> np.ndarray:
    from captum.attr import KernelShap

    torch.manual_seed(seed)
    picture = torch.tensor(frame).permute(2, 0, 1)[None]
    values = KernelShap(lambda x: torch.from_numpy(_probabilities(work, x.numpy()))).attribute(
        picture,
        baselines=picture.mean(dim=(2, 3), keepdim=True).expand_as(picture),
        target=work.target,
        feature_mask=torch.tensor(_segments(frame))[None, None],
        n_samples=samples,
        perturbations_per_eval=batch,
    )
    return values[0, 0].numpy()


@cache
def _shapes_module() -> torch.nn.Module:
    from semcont.paper.training.shapes import network

    return network().eval()


def pytorch_grad_cam(work: Workload, module: torch.nn.Module | None) -> np.ndarray:
    """The whole series as one batch, on a torch module with the model's layers."""
    from pytorch_grad_cam import GradCAM
    from pytorch_grad_cam.utils.model_targets import ClassifierOutputTarget

    module = module or _shapes_module()
    layer = [child for child in module.children() if isinstance(child, torch.nn.MaxPool2d | torch.nn.Sequential)][-1]
    with GradCAM(module, [layer]) as cam:
        return cam(torch.tensor(work.frames).permute(0, 3, 1, 2), [ClassifierOutputTarget(1)] * len(work.frames))
