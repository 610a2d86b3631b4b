"""A saved run of each modality opens whole, and repeats. Never make these files again: users have ones like them."""

import json
import shutil

import numpy as np
import pytest

import semcont
from semcont.cli import main
from semcont.questions.study.plan import StudyRequest, plan
from semcont.questions.study.results import StudyRecord
from semcont.store import visitors
from semcont.store.computing import RUNS

from dashboard import wait_until
from helpers import ROOT

SAVED = ROOT / "tests/saved"


@pytest.mark.parametrize("name", ["text-format-1", "sound-format-1"])
def test_it_opens_with_its_maps_and_verdicts(name):
    trace, arrays = semcont.load(SAVED / name), np.load(SAVED / name / "trace.npz")
    saved = json.loads((SAVED / name / "run.json").read_text(encoding="utf-8"))["verdicts"]["occlusion"]
    verdict = semcont.score(trace).verdicts["occlusion"]
    assert (verdict.label, verdict.trusted) == (saved["label"], saved["trusted"]) == ("continuous", True)
    np.testing.assert_array_equal(trace.probabilities, arrays["probabilities"])
    parts = [arrays[key] for key in ("map_occlusion", "inserted_occlusion") if key in arrays]
    assert trace.maps["occlusion"].sum() == pytest.approx(sum(part.sum() for part in parts))


@pytest.mark.parametrize("name", ["format-1", "text-format-1", "sound-format-1"])
def test_saved_again_it_loses_no_verdict_and_no_array(name, tmp_path):
    semcont.save(semcont.load(SAVED / name), tmp_path)
    before, after = (json.loads((one / "run.json").read_bytes()) for one in (SAVED / name, tmp_path))
    for part in ("verdicts", "controls"):
        assert all(one.items() <= after[part][key].items() for key, one in before[part].items())
    assert after["answer"] == before.get("answer", after["answer"]) and semcont.load(tmp_path).saved.rule == 1
    assert set(np.load(SAVED / name / "trace.npz")) <= set(np.load(tmp_path / "trace.npz"))


def test_the_sound_run_repeats(tmp_path):
    assert main(["run", str(SAVED / "sound-format-1/run.json"), "--out", str(tmp_path / "out")]) == 0
    before, again = (semcont.load(folder).maps["occlusion"] for folder in (SAVED / "sound-format-1", tmp_path / "out"))
    np.testing.assert_allclose(again, before, atol=1e-4)


def test_a_saved_study_of_the_faces_keeps_which_of_them_end_in_glasses():
    stored = json.loads((ROOT / "assets/paper/faces/study.json").read_text(encoding="utf-8"))
    series = StudyRecord.model_validate(stored).series
    assert [one.ends_positive for one in series] == [one["wears_glasses"] for one in stored["series"]]
    assert {one.ends_positive for one in series} == {True, False}


def test_a_dashboards_runs_and_studies_open_under_their_links(home):
    shutil.copytree(SAVED / "home-format-1", home)
    (run,), (study,) = visitors.runs("visitor"), visitors.runs("visitor", "study")
    assert len(plan(visitors.stored(study, "study", StudyRequest)).members) == 12

    assert semcont.load(RUNS.folder(run)).noted("cancelled")
    RUNS.resume("visitor", run)
    wait_until(lambda: RUNS.is_over(run))
    resumed = semcont.load(RUNS.folder(run))
    assert list(resumed.maps) == ["gradcam"] and not resumed.noted("cancelled")
