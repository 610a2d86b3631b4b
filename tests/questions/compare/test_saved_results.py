"""Two saved results. Never make tests/saved/comparison-format-1 again: users have folders like it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import semcont
from semcont.cli import main
from semcont.questions.compare import pairing
from semcont.questions.compare.classes import Matching, Outputs
from semcont.report.comparison.page import report
from semcont.verdict.merit import Mark

from helpers import ROOT, frames, text_of

SAVED = ROOT / "tests/saved"


@pytest.fixture(scope="module")
def gallery():
    """Of one sentence, to be copied."""
    settings = {"model.returns": "logits"}
    model = lambda texts: np.outer([one.count("good") for one in texts], [0, 1])  # noqa: E731
    return semcont.explain(model=model, texts=["a good film"], explainers="occlusion", settings=settings, cache=False)


def with_checks(gallery, checks):
    changed = [{"name": str(n), "content": str(n), "trusted": one, "merit": 0.4 * one} for n, one in enumerate(checks)]
    return type(gallery)([gallery[0].model_copy(update=one) for one in changed], gallery.about, gallery.home)


@pytest.mark.parametrize(
    ("held", "hold", "inputs", "holds", "words"),
    [
        (
            20,
            20,
            20,
            True,
            "still holds: 100% of its maps held before and 100% do now, a difference of +0 points (-11 to +11)",
        ),
        (20, 4, 20, False, "no longer holds: 100% of its maps held before and 20% do now"),
        (40, 28, 40, False, "holds less often"),
        (2, 2, 20, False, "holds with neither model"),
        (20, 18, 20, None, "cannot tell"),
        (6, 6, 6, None, "6 sentences are too few"),
        (4, 0, 4, None, "cannot tell"),
    ],
)
def test_whether_the_winner_holds(gallery, held, hold, inputs, holds, words):
    found = semcont.compare(*(with_checks(gallery, [n < some for n in range(inputs)]) for some in (held, hold)))
    assert found.holds is holds and words in found.sentence
    merit = found.explainers["occlusion"].merit
    assert merit.difference.low < merit.difference.value == pytest.approx(0.4 * (hold - held) / inputs)


def test_only_the_most_changed_keep_their_pictures(gallery, monkeypatch):
    monkeypatch.setattr(pairing, "SHOWN", 2)
    found = semcont.compare(with_checks(gallery, [True] * 4), with_checks(gallery, [True] * 3 + [False]))
    assert [one.name for one in found.changes if one.after.panel] == ["3", "0"]


def test_galleries_are_paired_by_content(tmp_path):
    galleries = []
    for side, names in {"old": ("a", "b", "c"), "new": ("renamed", "b", None, "c")}.items():
        (tmp_path / side).mkdir()
        for name, frame in zip(names, frames(4), strict=False):
            if name:
                Image.fromarray((255 * frame).astype(np.uint8)).save(tmp_path / side / f"{name}.png")
        galleries.append(semcont.explain(model="glasses", images=tmp_path / side, explainers="gradcam", check=False))
    found = semcont.compare(*galleries)
    assert {one.name: one.after.name for one in found.changes} == {"a.png": "renamed.png", "b.png": "b.png"}
    assert found.only_before == found.only_after == ["c.png"]


def test_maps_by_other_settings_are_not_compared(gallery):
    about = gallery.about.model_copy(deep=True)
    about.explainers["occlusion"].settings["occluder.size"] = 0.9
    about.options.settings["occluder.size"] = 0.9
    (change,) = semcont.compare(gallery, type(gallery)([gallery[0].model_copy()], about, gallery.home)).changes
    assert (change.likeness, change.reason) == (None, "The maps differ in occluder.size.")


def test_names_are_matched_only_where_that_is_clear():
    ours, theirs = (
        ["crane", "tench, Tinca tinca", "dog", "crane"],
        ["dog, big", "dog, small", "crane", "crane", "Tench"],
    )
    matching = Matching(Outputs(ours), Outputs(theirs), "class")
    assert [matching.place(one) for one in range(4)] == [2, 4, None, 3] and "alike but not the same" in matching.note
    assert not Matching(Outputs(["cat"]), Outputs(["Katze"]), "class").is_possible


def test_two_runs_are_compared_frame_by_frame():
    trace = semcont.load(SAVED / "sound-format-1")
    maps = trace.maps["occlusion"].copy()
    maps[1] *= -1
    found = semcont.compare(trace, replace(trace, maps={"occlusion": maps}))
    assert [one.changed for one in found.changes] == ["map", *["nothing"] * (len(maps) - 1)]
    assert found.changes[0].name.startswith("frame 1,") and found.changes[0].likeness < -0.99
    assert "no paired interval" in found.notes[-1] and found.explainers["occlusion"].merit is None


def test_two_answers_are_compared_by_their_verdicts():
    answer = semcont.load(SAVED / "answer-format-1")
    worse = answer.model_copy(deep=True, update={"use": None})
    worse.explainers[answer.use].trusted = False
    found = semcont.compare(answer, worse)
    assert found.holds is False and "no longer holds" in found.sentence and "no paired interval" in found.notes[-1]
    assert semcont.compare(SAVED / "answer-format-1", answer).holds is True


def test_two_studies_are_paired_by_series_and_counted_by_input():
    study = semcont.load(SAVED / "study-format-1")

    def marked(fidelity, entries):
        marks = {"gradcam": Mark(fidelity, fidelity, [0.0])}
        return replace(study, finished=[replace(one, marks=marks, trusted={"gradcam": True}) for one in entries])

    found = semcont.compare(marked(0.8, study.finished), marked(0.5, study.finished[:0:-1]))
    merit = found.explainers["gradcam"].merit
    assert merit.difference.value == pytest.approx(-0.3) and found.only_before == [study.finished[0].name]
    assert merit.inputs == len({one.reference for one in study.finished[1:]})
    assert {one.changed for one in found.changes} == {"not the prediction"}


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("format-1 answer-format-1", "The first is a run, and the second an answer."),
        ("format-1 text-format-1", "about pictures, and the second about sentences"),
        ("format-1", "Give two models"),
        ("format-1 format-1 --explainers rise", "two saved results alone"),
        ("--model shapes --images faces", "Give two models"),
        ("--model shapes --model shapes --images faces --set new:model.scale=unit", "after:model.scale"),
    ],
)
def test_what_cannot_be_compared_is_refused(words, error, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(SAVED)
    assert main(["compare", *words.split(), "--out", str(tmp_path / "out")]) == 2
    assert error in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_results_with_nothing_in_common_are_refused(gallery):
    with pytest.raises(semcont.InputError, match="no sentence in common"):
        semcont.compare(gallery, with_checks(gallery, [True]))


def test_a_saved_comparison_opens_and_is_saved_again(tmp_path):
    found = semcont.load(SAVED / "comparison-format-1")
    assert [one.changed for one in found.changes] == ["prediction", "map", "nothing"]
    assert "Only the map changed" in text_of(report(found))
    semcont.save(found, tmp_path)
    assert semcont.load(tmp_path) == found and (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")

    record = json.loads((tmp_path / "comparison.json").read_text())
    record["changes"][0]["after"]["panel"] |= {"words": [], "values": [], "map": "AAAA"}
    (tmp_path / "comparison.json").write_text(json.dumps(record))
    with pytest.raises(semcont.InputError, match="damaged"):
        semcont.load(tmp_path)
