"""The modality and the task of tests/toy pass through everything, though the package knows neither."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import semcont
from semcont import explainers
from semcont.cli import main
from semcont.core.explainer import Perturbing
from semcont.questions.choose import saved as answers
from semcont.questions.study import saved as studies
from semcont.report import figures
from semcont.report.view import USUAL
from semcont.store import saved

from helpers import QUICK, ROOT, TOY_WEIGHTS, text_of, toy_files, toy_installed

HIDING = [kind.name for kind in explainers.EXPLAINERS if issubclass(kind, Perturbing)]
FEW = [f"--set={key}={value}" for key, value in QUICK.items()]
REACH = {"model.returns": "reach"}


def command(name, toy, *more):
    return main([name, "--model", toy[0], "--set", "model.returns=reach", *map(str, more)])


def report_in(folder):
    text = text_of((folder / "report.html").read_text())
    assert "reach" in text and not re.search(r"\b(picture|image|confidence)s?\b", text.partition("Words used")[0], re.I)
    return text


def test_no_line_of_the_package_names_them():
    files = [path for path in (ROOT / "semcont").rglob("*") if path.suffix in (".py", ".html")]
    assert len(files) > 100
    assert [path for path in files if re.search(r"""\bbeads?\b|["']reach["']|toy_plugin""", path.read_text())] == []


def test_each_hiding_explainer_finds_the_weights_of_a_linear_model(toy):
    assert {"rise", "lime", "kernelshap", "occlusion"} <= set(HIDING)
    job = semcont.Experiment(
        model=lambda rows: np.outer(rows @ TOY_WEIGHTS, [0, 1]),
        bead=np.ones(24),
        variation="fade",
        steps=8,
        explainers=HIDING,
        target=1,
        settings={"model.returns": "value", "evidence.deletion": False},
    )
    trace = semcont.run(job)
    for name in HIDING:
        assert trace.maps[name].shape == (9, 24)
        assert np.corrcoef(trace.maps[name][0], TOY_WEIGHTS)[0, 1] > 0.98
    assert {verdict.label for verdict in semcont.score(trace).verdicts.values()} == {"continuous"}


def test_a_run_is_saved_reported_opened_and_repeated(toy, tmp_path, capsys):
    row, out = f"{toy[1]}/0.row", tmp_path / "out"
    assert command("run", toy, "--bead", row, "--variation", "fade", "--steps", 6, *FEW, "--out", out) == 0
    assert "Fading 0.row in 6 steps" in capsys.readouterr().out and "Fading 0.row" in report_in(out)
    assert json.loads((out / "run.json").read_text())["experiment"]["bead"] == "../toy/rows/0.row"
    trace = semcont.load(out)
    outputs = np.loadtxt(row) @ np.stack([TOY_WEIGHTS, np.abs(TOY_WEIGHTS)], axis=1)
    assert trace.values[0] == pytest.approx([np.hypot(*outputs)]) and not trace.failures
    assert semcont.score(trace).verdicts["occlusion"].trusted
    assert figures.slide(trace, semcont.score(trace), "png", USUAL).startswith(b"\x89PNG")
    assert main(["run", str(out / "run.json"), "--no-cache", "--out", str(tmp_path / "again")]) == 0
    np.testing.assert_equal(semcont.load(tmp_path / "again").maps, trace.maps)


def test_a_folder_is_a_ready_made_series(toy, tmp_path):
    trace = semcont.run(semcont.Experiment(model=toy[0], series=toy[1], explainers="occlusion", settings=REACH))
    semcont.save(trace, tmp_path / "out")
    np.testing.assert_allclose(semcont.load(tmp_path / "out").frames[5], np.loadtxt(f"{toy[1]}/5.row"), rtol=1e-6)


@pytest.mark.parametrize(("content", "words"), [("one two", "cannot be read"), ("1 nan", "NaN"), ("", "is empty")])
def test_a_bad_file_is_refused_by_its_name(content, words, toy, tmp_path):
    (tmp_path / "bad.row").write_text(content)
    with pytest.raises(semcont.InputError, match=f"'bad.row'.*{words}"):
        semcont.run(semcont.Experiment(model=toy[0], bead=tmp_path / "bad.row", variation="fade", settings=REACH))


def test_a_study(toy, tmp_path):
    Path(toy[1], "short.row").write_text("1 2 3")
    flags = ("--variation", "fade", "--steps", 6, "--explainers", "lime,occlusion", "--set", "lime.samples=80")
    assert command("study", toy, "--beads", toy[1], *flags, "--out", tmp_path / "out") == 0
    results = studies.load(tmp_path / "out")
    assert [entry.source for entry in results.finished] == [f"{toy[1]}/{number}.row" for number in range(6)]
    assert "the model takes (24,)" in results.failed[0].error
    assert "Fading 6 bead strings" in report_in(tmp_path / "out")


def test_a_choice_is_saved_reported_and_repeated(toy, tmp_path):
    out = tmp_path / "out"
    assert command("choose", toy, "--beads", toy[1], "--explainers", "occlusion", "--out", out) == 0
    assert answers.load(out).use == "occlusion"
    assert "explain answer.json --beads new --out maps" in report_in(out)
    assert main(["explain", str(out), "--beads", toy[1], "--out", str(tmp_path / "maps")]) == 0
    first, *others = semcont.load(tmp_path / "maps")
    assert len(others) == 5 and first.trusted and first.map.shape == (24,) and first.map.argmax() in (6, 7, 8)
    assert "Occlusion on 6 bead strings" in report_in(tmp_path / "maps")
    assert main(["choose", str(out / "answer.json"), "--out", str(tmp_path / "again")]) == 0
    assert answers.load(tmp_path / "again").series == answers.load(out).series


def test_a_choice_among_arrays(toy):
    rows = np.random.default_rng(0).uniform(0.5, 1, (6, 24))
    answer = semcont.choose(model=toy[0], beads=rows, explainers="lime", settings=REACH | {"lime.samples": 200})
    assert answer.use == "lime" and "bead string" in answer.sentence


@pytest.mark.parametrize("name", ["run", "study", "choose"])
def test_inputs_that_it_calls_private_are_never_named(name, toy, tmp_path, monkeypatch):
    monkeypatch.setattr("toy_plugin.Beads.is_private", lambda self, start, name: name.endswith(".row"))
    for row in list(Path(toy[1]).iterdir()):
        secret = row.rename(row.with_stem(f"Quillfeather{row.stem}"))
    given = ("--bead", secret) if name == "run" else ("--beads", toy[1])
    flags = ("--variation", "fade", "--steps", 6, "--explainers", "occlusion", "--out", tmp_path / "out")
    assert command(name, toy, *given, *flags) == 0
    files = b"".join(path.read_bytes() for path in (tmp_path / "out").glob("*.*"))
    assert b"scan:" in files and b"Quillfeather" not in files


def test_without_the_plug_in_its_saved_work_says_what_is_missing(tmp_path):
    with toy_installed():
        model, rows = toy_files(tmp_path)
        job = semcont.Experiment(model=model, series=rows, explainers="occlusion", settings=REACH)
        saved.save(semcont.run(job), tmp_path / "out", None)
    with pytest.raises(semcont.InputError, match=r"no modality 'bead' here\. Install its plug-in"):
        semcont.load(tmp_path / "out")


def test_the_help_and_the_list_show_it(toy, capsys):
    for name, flag in (("run", "--bead "), ("study", "--beads "), ("choose", "--beads ")):
        with pytest.raises(SystemExit):
            main([name, "--help"])
        assert flag in capsys.readouterr().out
    assert main(["list"]) == 0
    assert "Dim the first half of the beads." in capsys.readouterr().out
