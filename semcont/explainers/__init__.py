"""The explainers, one file a method."""

from semcont.explainers.explainer import Explainer
from semcont.explainers.gradcam import GradCam
from semcont.explainers.kernelshap import KernelShap
from semcont.explainers.lime import Lime
from semcont.explainers.rise import Rise

EXPLAINERS: dict[str, type[Explainer]] = {kind.name: kind for kind in (Rise, Lime, KernelShap, GradCam)}
