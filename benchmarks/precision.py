"""What 16 bits do to the maps of a trained ResNet-18, beside what another seed does."""

from dataclasses import replace

import numpy as np

from benchmarks.workloads import Workload
from semcont.explainers import KernelShap, Lime, Rise


def main(device: str = "cpu") -> None:
    exact = Workload("", "timm:resnet18.a1_in1k", "cat", 1, 200, device)
    half = replace(exact, precision="bfloat16")
    for kind in (Rise, Lime, KernelShap):
        explainer = kind.parse(exact.experiment.settings)
        due, rough, reseeded = exact.explain(explainer, 1), half.explain(explainer, 1), exact.explain(explainer, 1, 1)
        errors = [f"{np.std(one - due) / due.std():.1%}" for one in (rough, reseeded)]
        print(f"{kind.title}: {half.classifier.settings.precision} {errors[0]} of the spread, another seed {errors[1]}")
