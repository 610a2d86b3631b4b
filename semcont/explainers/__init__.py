"""The explainers, one file a method."""

from semcont.core.explainer import Explainer
from semcont.explainers.attention_gradients import Chefer, LeGrad
from semcont.explainers.gradcam import GradCam, GradCamPlusPlus, HiResCam, LayerCam
from semcont.explainers.gradients import ExpectedGradients, GradientTimesInput, IntegratedGradients, SmoothGrad
from semcont.explainers.kernelshap import KernelShap
from semcont.explainers.lime import Lime
from semcont.explainers.occlusion import Occlusion
from semcont.explainers.rise import Rise
from semcont.explainers.rollout import AttentionRollout

EXPLAINERS: tuple[type[Explainer], ...] = (
    Rise,
    Lime,
    KernelShap,
    GradCam,
    Occlusion,
    GradCamPlusPlus,
    IntegratedGradients,
    SmoothGrad,
    AttentionRollout,
    HiResCam,
    LayerCam,
    GradientTimesInput,
    ExpectedGradients,
    LeGrad,
    Chefer,
)
