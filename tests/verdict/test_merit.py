"""The judge's measures, against literal formulas and on maps whose worth is known."""

import numpy as np
import pytest
from scipy import stats

from semcont.core.probes import smooth_masks
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls
from semcont.engine.judging import Probes, paired
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.side_by_side import side_by_side
from semcont.verdict import merit
from semcont.verdict.merit import Mean

from helpers import classifier, frames, small_cnn, softmax_of


def colours(batch):
    """Class 0 is how red a picture is, class 1 how green, and class 2 how blue."""
    return 40 * batch.mean(axis=(1, 2))


def calls_of(model, **settings):
    return CachedCalls(classifier(model, **settings), PICTURES, False, None)


def with_patch(channel):
    frame = np.full((32, 32, 3), 0.2, np.float32)
    frame[8:24, 8:24, channel] = 1
    return frame


@pytest.mark.parametrize("shape", [(32, 48), (5, 3), (200,), (300, 300)])
def test_a_probe_hides_half(shape):
    masks = smooth_masks(shape, np.random.default_rng(0), 16)
    assert masks.shape == (16, *shape) and masks.dtype == np.float32
    np.testing.assert_allclose((masks > 0.5).reshape(16, -1).mean(axis=1), 0.5, atol=0.04)


def test_fidelity_matches_a_loop_over_the_probes():
    net, frame, values = small_cnn(), frames()[0], np.random.default_rng(0).random((32, 32)) ** 4
    probes = Probes(calls_of(net), frame, [Target(1)], (0, 0))
    signs, rows = probes.signs(), []
    for mask in (signs.reshape(-1, 32, 32, 1) + 1) / 2:
        pair = np.float32([one * frame + (1 - one) * frame.mean(axis=(0, 1)) for one in (mask, 1 - mask)])
        chances = softmax_of(net, pair)[:, 1]
        odds = np.log(chances / (1 - chances))
        rows.append([((2 * mask[..., 0] - 1) * values).sum(), odds[0] - odds[1], (2 * mask - 1).sum()])
    foretold, effects, amounts = np.array(rows).T
    foretold, effects = (one - amounts * (one @ amounts) / (amounts @ amounts) for one in (foretold, effects))
    due = foretold @ effects / np.linalg.norm(foretold) / np.linalg.norm(effects)
    for same in (values, 1e-6 * values, values + 1000):
        assert probes.mark([same], signs).fidelity == pytest.approx(due, abs=1e-3)
    assert probes.mark([-values], signs).fidelity == pytest.approx(-due, abs=1e-3)
    assert probes.mark([0 * values], signs).fidelity == 0


def test_the_exact_maps_get_full_marks_and_only_they_are_specific():
    frame, targets = frames()[0], [Target(0), Target(1)]
    probes = Probes(calls_of(colours, returns="multilabel"), frame, targets, (0, 0))
    red, green = (frame[..., channel] - frame[..., channel].mean() for channel in (0, 1))
    signs, edges = probes.signs(), PICTURES.impostors(frame)[0]
    exact = probes.mark([red, green], signs)
    assert exact.fidelity == pytest.approx(1) and exact.specificity > 0.7
    assert probes.mark([red, red], signs).specificity == 0
    assert probes.mark([red, red + 0.01 * (green - red)], signs).specificity < 0.05
    assert probes.mark([edges, -edges], signs).specificity <= 0
    assert probes.mark([green, red], signs).specificity < -0.7


def test_a_model_that_hiding_does_not_move_gives_no_mark():
    probes = Probes(calls_of(lambda batch: np.tile([2.0, -1], (len(batch), 1))), frames()[0], [Target(0)], (0, 0))
    assert probes.mark([frames()[0][..., 0]], probes.signs()).fidelity is None


@pytest.mark.parametrize("shape", [(8, 12, 3), (7, 5, 1)])
def test_the_first_picture_lies_on_its_side_in_each_layout(shape):
    sides = []
    for layout in range(4):
        both, side = side_by_side(np.ones(shape, np.float32), np.zeros(shape, np.float32), layout)
        assert both.shape == shape and both[side].min() >= 0.5 and both[~side].max() <= 0.5
        sides.append(side.tobytes())
    assert len(set(sides)) == 4


def test_a_pair_needs_two_classes_that_both_count():
    calls, red, green = calls_of(colours), with_patch(0), with_patch(1)
    assert paired(calls, red, 0, [red], 0) is None
    assert paired(calls_of(lambda batch: colours(batch) / 100 - 1, returns="logits"), red, 0, [green], 0) is None
    pair = paired(calls, red, 0, [red, green], 0)
    own, other = pair.frame[..., 0], pair.frame[..., 1]
    assert pair.targets == (Target(0), Target(1))
    found = [pair.specificity(maps) for maps in ([own, other], [other, own], [own, own], [0 * own, 0 * own])]
    assert found == [1, -1, 0, 0] and merit.side_by_side(own, 0 * own, pair.side) == 0.5


@pytest.mark.parametrize(("count", "spread"), [(1, 0.15), (3, 0.15), (8, 0.25), (16, 0.3)])
def test_the_interval_holds_the_true_merit_about_as_often_as_it_says(count, spread):
    means = map(Mean.of, np.random.default_rng(0).normal(0.2, spread, (1000, count)))
    assert np.mean([one.low <= 0.2 <= one.high for one in means]) >= 0.85


def test_with_many_inputs_the_interval_is_students():
    values = np.random.default_rng(0).normal(0.5, 0.1, 500)
    assert Mean.of(values)[1:] == pytest.approx(stats.t.interval(0.9, 499, values.mean(), stats.sem(values)), abs=1e-4)
