"""No verdict is owed to running samples in 16 bits."""

import numpy as np
import pytest
import torch
from PIL import Image

from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.engine.rounding import label_is_near
from semcont.engine.running import Run
from semcont.engine.scoring import verdicts_of
from semcont.verdict.label import Reading
from semcont.verdict.trust import BARS

from helpers import classifier


class Fussy(torch.nn.Module):
    """A slight step in colour between its two halves moves the score, as on a plain background."""

    def forward(self, x):
        top, bottom = x[:, :, :8].mean(dim=(1, 2, 3)), x[:, :, 8:, :8].mean(dim=(1, 2, 3))
        return torch.stack([300 * (top - bottom), torch.zeros_like(top)], dim=1)


def run(tmp_path, rounds, **more):
    """The rounding is done here, so that it needs no hardware."""
    levels = np.kron([[179, 180], [181, 180]], np.ones((8, 8)))
    Image.fromarray(levels.astype(np.uint8)).convert("RGB").save(tmp_path / "flat.png")
    settings = {"lime.segmentation": "grid", "lime.segments": 4, "lime.samples": 64, "evidence.deletion": False}
    settings |= {"occlusion.end": 0.4, "occlusion.grey": 0.75, "occlusion.x": 0.75, "occlusion.y": 0.25} | more
    asked = request_of(
        Request, model="shapes", image=tmp_path / "flat.png", variation="occlusion", steps=6, explainers=["lime"]
    )
    model = classifier(Fussy(), size="16")
    if rounds:
        model = model.adjusted(precision="bfloat16")
        model.runtime.forward_samples = lambda batch: model.runtime.forward(batch.bfloat16().float())
    *_, last = Run(plan(asked.adjusted(settings)), model, cache=False).steps()
    return last.result


def test_maps_that_jump_by_rounding_are_made_again_in_float32(tmp_path, monkeypatch):
    exact, mended = run(tmp_path, rounds=False), run(tmp_path, rounds=True)
    assert not verdicts_of(mended)["lime"].jumps and mended.noted("rounding_jumped")
    np.testing.assert_array_equal(mended.maps["lime"], exact.maps["lime"])

    monkeypatch.setattr("semcont.engine.explaining.jump_is_rounding", lambda *_: False)
    monkeypatch.setattr("semcont.engine.explaining.label_is_near", lambda *_: False)
    monkeypatch.setattr("semcont.engine.explaining.trust_is_near", lambda *_: False)
    assert verdicts_of(run(tmp_path, rounds=True))["lime"].jumps


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_jump_of_its_own_stays(precision):
    asked = request_of(Request, model="shapes", image="triangle", variation="rotation", steps=6, explainers=["lime"])
    model = classifier("shapes")
    model = model.adjusted(precision=precision)
    *_, last = Run(plan(asked.adjusted({"lime.samples": 192, "evidence.deletion": False})), model, False).steps()
    assert verdicts_of(last.result)["lime"].jumps and not last.result.noted("rounding_jumped")


def turned(rounds):
    """RISE on a triangle. Rounding the pictures to 16 bits moves every figure a little."""
    settings = {"rise.masks": 384, "rotation.end": 50}
    asked = request_of(Request, model="shapes", image="triangle", variation="rotation", steps=5, explainers=["rise"])
    model = classifier("shapes")
    if rounds:
        model = model.adjusted(precision="bfloat16")
        forward = model.runtime.forward
        model.runtime.forward_samples = lambda batch: forward(torch.as_tensor(batch).bfloat16().float().numpy())
    *_, last = Run(plan(asked.adjusted(settings)), model, False, controls=False).steps()
    return last.result


def test_a_verdict_near_a_threshold_is_that_of_float32(monkeypatch):
    exact, rounded = turned(rounds=False), turned(rounds=True)
    assert not rounded.noted("rounding_near") and not np.array_equal(rounded.maps["rise"], exact.maps["rise"])

    # With a bar between the two figures, rounding alone would decide.
    figures = [verdicts_of(one)["rise"].tests["repeatable"]["value"] for one in (exact, rounded)]
    monkeypatch.setitem(BARS, "repeatable", np.mean(figures))
    assert verdicts_of(exact)["rise"].trusted != verdicts_of(rounded)["rise"].trusted
    mended = turned(rounds=True)
    assert mended.noted("rounding_near") and verdicts_of(mended) == verdicts_of(exact)


@pytest.mark.parametrize(
    ("fall_back", "is_near"), [(0.1, False), (0.17, True), (0.3, False), (0.43, True), (0.6, False)]
)
def test_a_label_is_near_within_five_points(fall_back, is_near):
    assert label_is_near(Reading("continuous", "", fall_back=fall_back)) == is_near
