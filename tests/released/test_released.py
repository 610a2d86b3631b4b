"""Today's code gives what the first release gave, and opens what its dashboard stored."""

import json
import shutil

import numpy as np
import pytest

import semcont
from semcont.core.request import Request
from semcont.questions.study.plan import StudyRequest, plan
from semcont.store import computing, visitors
from semcont.store.record import to_repeat
from semcont.ui import examples

from cases import COMMANDS, HERE, RUNS, SAMPLING, arrays, record, save_run, table
from dashboard import wait_until

RECORDS = json.loads((HERE / "records.json").read_text())


def repeat(name, folder):
    text = json.dumps({"format_version": 1} | RECORDS[name]).replace("{HERE}", HERE.as_posix())
    (folder / "then.json").write_text(text)
    semcont.save(semcont.run(to_repeat(folder / "then.json"), device="cpu"), folder)


@pytest.mark.parametrize("name", [*RUNS, *COMMANDS])
def test_a_run_gives_the_same_arrays_and_record(name, tmp_path):
    asked = RECORDS[name]["experiment"]
    if asked["preset"] or not any(one in asked["explainers"] for one in SAMPLING):
        save_run(name, tmp_path)
    else:  # their defaults have changed, so it is the release's record that must give the same maps
        repeat(name, tmp_path)
    then = {
        key.partition(".")[2]: values
        for key, values in np.load(HERE / "arrays.npz").items()
        if key.startswith(f"{name}.")
    }
    now = arrays(semcont.load(tmp_path))
    assert now.keys() == then.keys()
    for key, values in then.items():
        np.testing.assert_allclose(now[key], values, rtol=1e-6, atol=2e-3 * np.ptp(values), err_msg=key)

    written, expected = record(tmp_path), RECORDS[name]
    settings, old_settings = (one["experiment"].pop("settings") for one in (written, expected))
    assert written == expected
    # Three was the default, before a sampled map gave its own error.
    if (old_settings["evidence.seeds"], settings["evidence.seeds"]) == (3, None):
        old_settings["evidence.seeds"] = None
    assert {key: settings[key] for key in old_settings} == old_settings

    if name == "scored":
        for row, old_row in zip(table(tmp_path / "correlations.csv"), table(HERE / "correlations.csv"), strict=True):
            assert list(row.values())[:4] == list(old_row.values())[:4]
            assert float(row["value"] or "nan") == pytest.approx(
                float(old_row["value"] or "nan"), abs=0.01, nan_ok=True
            )


def test_a_dashboards_runs_and_studies_open_under_their_links(home):
    shutil.copytree(HERE / "home", home)
    (run,), (study,) = visitors.runs("visitor"), visitors.runs("visitor", "study")
    assert visitors.create("visitor", examples.first(Request)) != run
    assert visitors.create("visitor", visitors.request(run)) == run
    assert visitors.create("visitor", examples.first(StudyRequest), "study") == study
    assert len(plan(visitors.stored(study, "study", StudyRequest)).members) == 12

    assert semcont.load(visitors.folder(run)).noted("cancelled")
    computing.RUNS.start(run)
    wait_until(lambda: not computing.JOBS.get(run))
    resumed = semcont.load(visitors.folder(run))
    assert list(resumed.maps) == ["gradcam"] and not resumed.noted("cancelled")
