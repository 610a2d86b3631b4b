"""What every explainer promises, for every modality and task, those of a plug-in too."""

import numpy as np
import pytest

import semcont
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls
from semcont.engine.planning import plan
from semcont.engine.running import Run
from semcont.modalities.built_in import MODALITIES
from semcont.store import saved
from semcont.tasks.known import known_tasks

from helpers import EXPLAINERS, QUICK, QUICK_MORE, toy_installed
from tiny_runs import (
    alike,
    beads,
    large_pictures,
    objects,
    onnx_pictures,
    onnx_signal,
    patches,
    pictures,
    regions,
    signal,
    sound,
    speech,
    table,
    text,
)

SETTINGS = QUICK | QUICK_MORE | {"evidence.seeds": 0, "evidence.deletion": False}
TASKS = ("logits", "multilabel", "value", "reach")
GRADIENTS = {"integrated_gradients", "smoothgrad", "gradient_x_input", "expected_gradients"}
LAYERS = {"gradcam", "gradcam_plus_plus", "hirescam", "layercam"}
HIDING = {"rise", "lime", "kernelshap", "occlusion"}
# DIANNA's are kept as they are, with their faults. They are slow, and serve one case.
DIANNAS = {name for name, kind in EXPLAINERS.items() if name.startswith("dianna") and not kind.missing()}


# The input, the task, and the explainers that must serve them. A reach is no output, and so has no gradient.
CASES = [
    *((pictures, task, HIDING | (GRADIENTS | LAYERS if task != "reach" else set())) for task in TASKS),
    *((text, task, HIDING | (GRADIENTS if task != "reach" else set())) for task in TASKS),
    *((make, task, HIDING) for make in (sound, table, beads) for task in TASKS),
    (onnx_pictures, "logits", HIDING | GRADIENTS | LAYERS),
    (signal, "multilabel", HIDING | GRADIENTS | LAYERS),
    (onnx_signal, "logits", HIDING | GRADIENTS | LAYERS),
    (patches, "logits", HIDING | GRADIENTS | LAYERS | {"attention_rollout", "legrad", "chefer"}),
    (large_pictures, "logits", DIANNAS),
    (speech, "transcript", HIDING),
    *((*case, HIDING | GRADIENTS | LAYERS) for case in ((objects, "boxes"), (regions, "masks"), (alike, "embedding"))),
]
each_explainer = pytest.mark.parametrize(
    ("case", "name"),
    [(number, name) for number, (*_, names) in enumerate(CASES) for name in sorted(names)],
    ids=lambda one: one if isinstance(one, str) else f"{CASES[one][0].__name__}-{CASES[one][1]}",
)
each_case = pytest.mark.parametrize(
    "case", range(len(CASES)), ids=[f"{make.__name__}-{task}" for make, task, _ in CASES]
)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """From a case's number to its plan and its model."""
    made = {}

    def load(case):
        if case not in made:
            make, task, names = CASES[case]
            asked = names if names is DIANNAS else [name for name in EXPLAINERS if not name.startswith("dianna")]
            given = make(tmp_path_factory.mktemp("case")) | {"steps": 2, "explainers": sorted(asked)}
            given["settings"] = SETTINGS | given.get("settings", {}) | {"model.returns": task}
            planned = plan(semcont.Experiment(**given))
            made[case] = planned, planned.load_model()
        return made[case]

    with toy_installed():
        yield load


def test_the_cases_leave_nothing_out(loaded):
    assert {loaded(case)[0].modality.name for case in range(len(CASES))} == {"bead", *(one.name for one in MODALITIES)}
    assert {known_tasks()[task] for _, task, _ in CASES} == set(known_tasks().values())
    missing = {name for name, kind in EXPLAINERS.items() if kind.missing()}
    assert set(EXPLAINERS) - missing == set().union(*(names for *_, names in CASES))


@each_explainer
def test_a_map_depends_on_its_frame_its_target_and_its_seed_alone(loaded, case, name, monkeypatch):
    planned, model = loaded(case)
    first, *_, last = planned.source.series(model.form).frames
    model = model.about(first).uncached()
    explainer = planned.explainers[name].resolved(model)
    scores = model.scores(first[None])
    own = Target(model.task.usual(scores[0]))
    rival = model.task.rivals(scores[0], own.output)[-1]

    def maps(*frames, targets=(own,), seed=0):
        explain = explainer.prepare(model, planned.modality, seed)
        return np.array([[estimate.map for estimate in explain(frame, targets)] for frame in frames])

    forward = maps(first, last)
    usual, rounding = forward[0, 0], 1e-3 * np.ptp(forward[0, 0])
    assert usual.shape == planned.modality.map_shape(first) and usual.dtype == np.float64 and rounding > 0
    np.testing.assert_array_equal(maps(last, first)[::-1], forward)

    if not explainer.random:
        np.testing.assert_array_equal(maps(first, seed=1)[0, 0], usual)
    elif usual.size > 24:  # a few parts have so few subsets that every seed draws them all
        assert not np.array_equal(maps(first, last, seed=1), forward)

    if name not in DIANNAS:
        of_the_rival, beside_it = maps(first, targets=(rival, own))[0]
        np.testing.assert_allclose(beside_it, usual, rtol=1e-9)
        # SmoothGrad keeps only a gradient's size, and rollout has one map for every class.
        assert not np.array_equal(of_the_rival, usual) or name in ("smoothgrad", "attention_rollout")

    for size in (1, 500):
        monkeypatch.setattr(model.preprocessor, "batch_size", size)
        np.testing.assert_allclose(maps(first)[0, 0], usual, atol=rounding)


@each_case
def test_a_run_serves_or_declines_each_and_is_cached_and_saved_whole(loaded, case, monkeypatch, tmp_path):
    planned, model = loaded(case)

    def run(cache):
        return list(Run(planned, model, cache).steps())[-1].result

    fresh, _ = run(cache=False), run(cache=True)
    assert set(fresh.maps) == CASES[case][2]
    assert {note.code for note in fresh.failures.values()} <= {"explainer_declined"}
    assert set(fresh.failures) == set(planned.explainers) - set(fresh.maps)

    monkeypatch.setattr(CachedCalls, "_prepare", lambda *_: 1 / 0)  # so only the cache can answer
    np.testing.assert_equal(run(cache=True).maps, fresh.maps)

    saved.save(fresh, tmp_path, report=None)
    opened = semcont.load(tmp_path)
    np.testing.assert_equal((opened.maps, opened.outputs), (fresh.maps, fresh.outputs))
    assert opened.terms == model.task.terms and opened.label(opened.target) == fresh.label(fresh.target)
