"""Whatever is done to a key of a saved record, it opens, is computed again, or gives a message."""

import json
import shutil
from contextlib import suppress

import pytest

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.engine.scoring import scoring_for
from semcont.questions.study import saved as saved_study
from semcont.questions.study.results import Group
from semcont.report import aligning, summary
from semcont.report.study import tables, words
from semcont.report.templating import part
from semcont.store import saved
from semcont.store.record import Repeatable, read_record, to_repeat
from semcont.store.trials import read_trial

from helpers import ROOT
from studies import draw_images, study

WRONG = (None, "garbled", "", -7, 10**6, float("nan"), True, [], [None], {}, {"x": [1]})


def mutations(value):
    """Copies with one value wrong, or one key misspelt. Of a list, the first item stands for all."""
    keys = list(value) if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    for key in keys:
        for inner in (*WRONG, *mutations(value[key])):
            changed = value.copy()
            changed[key] = inner
            yield changed
        if isinstance(value, dict):
            yield {f"{name}x" if name == key else name: part for name, part in value.items()}


def test_every_key_of_run_json(tmp_path):
    options = {"variation": "rotation", "steps": 1, "explainers": "gradcam", "settings": {"evidence.deletion": False}}
    saved.save(semcont.run(semcont.Experiment(model="shapes", image="triangle", **options)), tmp_path, None)
    record = json.loads((tmp_path / "run.json").read_text())
    for unread in ("model_behaviour", "sensitivity", "flat_frames", "checks"):
        record[unread] = None
    record["controls"] = {}
    needed = ("label", "sentence", "tau", "jump", "jump_frame", "over_noise", "faithfulness")
    record["verdicts"]["gradcam"] = {key: record["verdicts"]["gradcam"][key] for key in needed}
    opened = 0
    for changed in mutations(record):
        (tmp_path / "run.json").write_text(json.dumps(changed))
        with suppress(InputError):
            to_repeat(tmp_path), read_record(tmp_path, Repeatable).fingerprints.items()
        try:
            trace = semcont.load(tmp_path)
        except InputError:
            continue
        summary.headline(trace.request), summary.prediction(trace), scoring_for(trace), aligning.can_align(trace)
        assert trace.target == record["experiment"]["target"] and trace.device.upper() == changed["device"].upper()
        opened += 1
    assert opened


def test_null_fingerprints_are_named(tmp_path, capsys):
    record = json.loads((ROOT / "tests/saved/format-1/run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(record | {"fingerprints": None}))
    assert main(["run", str(tmp_path / "run.json"), "--out", str(tmp_path / "out")]) == 2
    assert "fingerprints" in capsys.readouterr().err


def test_every_key_of_study_json(tmp_path):
    folder = shutil.copytree(ROOT / "tests/saved/study-format-1", tmp_path / "study")
    lines = (folder / "series.csv").read_text().splitlines(keepends=True)
    (folder / "series.csv").write_text(lines[0] + "".join(line for line in lines if '"msd","kendall"' in line))
    opened = 0
    for changed in mutations(json.loads((folder / "study.json").read_text())):
        (folder / "study.json").write_text(json.dumps(changed))
        try:
            results = saved_study.load(folder)
        except InputError:
            continue
        words.headline(results), words.notes(results), words.positive(results), results.request(results.finished[0])
        words.control(results, Group(), results.lead), tables.verdicts(results, Group()).html()
        part("failures", results.failed)
        assert len(results.finished) == 6
        opened += 1
    assert opened


@pytest.mark.parametrize(("old", "new"), [('"theta"', '"garbled"'), (",0.99", ",99"), (',5,""', ""), ("msd", "x")])
def test_a_garbled_table_is_named(tmp_path, old, new):
    folder = shutil.copytree(ROOT / "tests/saved/study-format-1", tmp_path / "study")
    (folder / "series.csv").write_text((folder / "series.csv").read_text().replace(old, new))
    with pytest.raises(InputError, match="damaged"):
        saved_study.load(folder)


def test_every_key_of_a_finished_series(tmp_path):
    images, out = draw_images(tmp_path / "images", 1), tmp_path / "out"
    assert study(images, out) == 0
    (path,) = out.glob("finished/*.json")
    whole, table = json.loads(path.read_text()), (out / "series.csv").read_bytes()
    for changed in mutations(whole):
        path.write_text(json.dumps(changed))
        assert changed == whole or read_trial(out, path.stem) is None
    assert study(images, out) == 0
    assert json.loads(path.read_text()) == whole and (out / "series.csv").read_bytes() == table
