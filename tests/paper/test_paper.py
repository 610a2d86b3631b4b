"""The reproductions, and the results that ship."""

import json
import re
from dataclasses import replace

import pytest

import semcont
from semcont.cli import main
from semcont.core.paths import ASSETS
from semcont.modalities.image.drawn.faces import paper_references
from semcont.paper import experiments, figures
from semcont.paper.published import FACES, ROWS, SHAPES
from semcont.questions.study import saved
from semcont.questions.study.ranking import Pair, Ranking, RankingRow
from semcont.report.paper import comparison, drawing
from semcont.report.strips import strips
from semcont.verdict.continuity import Correlation

from helpers import shared
from studies import rows

SHIPPED = ASSETS / "paper"
NO_EVIDENCE = ["--set", "evidence.deletion=false", "--set", "evidence.seeds=0"]


def test_the_published_values_are_the_papers():
    tables = re.findall(r"^Correlation.*\tRISE.*\n(?:.*\t.*\n){6}", shared("paper/paper.txt").read_text("utf-8"), re.M)
    for table, published in zip(tables, (SHAPES | FACES).values(), strict=True):
        head, *lines = (line.split("\t") for line in table.splitlines())
        assert [line[1].lower() for line in lines] == [distance for _, distance in ROWS]
        assert [line[0].lower() for line in lines if line[0]] == [correlation for correlation, _ in ROWS[::2]]
        columns = list(zip(head, *lines, strict=True))[2:]
        assert published.values == {c[0].lower(): tuple(None if v == "-" else float(v) for v in c[1:]) for c in columns}


def test_the_authors_data_give_the_reference_values(tmp_path):
    data = shared("paper")
    command = ["reproduce", "shapes", "--data", str(data), "--explainers", "gradcam", "--out", str(tmp_path)]
    assert main([*command, *NO_EVIDENCE]) == 0
    expected = json.loads((data / "gradcam_expected.json").read_text())
    found = rows(tmp_path / "comparison.csv", setting="defaults")
    assert len(found) == 18
    for row in found:
        reference = expected[row["series"].replace("contrast", "contrast_triangle")]
        assert float(row["value"]) == pytest.approx(reference[row["distance"]][row["correlation"]], abs=0.01)
    # The last frame of the contrast is blank. Its own prediction has an empty map, an outlier that Pearson feels.
    apart = [row for row in rows(tmp_path / "comparison.csv", setting="paper", agrees="no") if row["figure"] != "7"]
    assert [(row["series"], row["correlation"], row["distance"]) for row in apart] == [
        ("contrast", "pearson", "wasserstein")
    ]
    assert not semcont.load(tmp_path / "runs/contrast-paper").maps["gradcam"][-1].any()


def test_the_shapes_stand_beside_the_published_values(tmp_path, capsys):
    cheap = ["--steps", "8", "--explainers", "rise,gradcam,kernelshap", "--set", "rise.masks=30"]
    cheap += ["--set", "kernelshap.samples=30", "--set", "kernelshap.segments=4", *NO_EVIDENCE]
    assert main(["reproduce", "shapes", *cheap, "--out", str(tmp_path)]) == 0
    assert "Figure 7: Circle to triangle" in capsys.readouterr().out
    made, command = figures.load(tmp_path)
    assert "--steps 8" in command and "rise.masks=30" in (tmp_path / "report.html").read_text(encoding="utf-8")
    for setting, estimator in (("paper", "plain"), ("defaults", "regression")):
        trace = semcont.load(tmp_path / "runs" / f"transition-{setting}")
        assert trace.request.settings["rise.estimator"] == estimator
        where = {"figure": "7", "setting": setting, "distance": "msd", "correlation": "kendall"}
        rise, _, shap = rows(tmp_path / "comparison.csv", **where)
        assert (rise["published"], float(rise["value"])) == ("0.947", semcont.score(trace).correlation("rise").value)
        assert (shap["published"], shap["agrees"]) == ("", "")
    # Apart from the pixels, which are rounded, the stored strips are the run's own.
    pixels_or_layout = re.compile(r'<span class="few">.*</span>|(src|class|style)="[^"]*"|\s')
    assert pixels_or_layout.sub("", drawing.strips(made[-1])) == pixels_or_layout.sub("", strips(trace))


def test_the_faces_fall_into_cases_by_the_models_prediction(tmp_path, capsys, monkeypatch):
    references = paper_references()[:8]
    monkeypatch.setattr("semcont.modalities.image.reader.paper_references", lambda: references)
    cheap = ["--steps", "5", "--explainers", "gradcam,rise", "--set", "rise.masks=20", *NO_EVIDENCE]
    assert main(["reproduce", "faces", *cheap, "--out", str(tmp_path)]) == 0
    assert "The paper ranks Grad-CAM, KernelSHAP, RISE, LIME" in capsys.readouterr().out
    results = saved.load(tmp_path)
    for entry, (image, style, wears) in zip(results.finished, references, strict=True):
        sees = entry.confidence[1] > 0.5
        assert (entry.source, entry.settings) == (image, {"glasses.style": style})
        assert entry.case == f"{str(sees == wears).lower()} {'positive' if sees else 'negative'}"
    made = figures.load(tmp_path)[0]
    assert {figure.name for figure in made} == {entry.case for entry in results.finished}
    assert {row["agrees"] for row in rows(tmp_path / "comparison.csv")} == {""}
    assert "Figure 8: True positive" in (tmp_path / "paper.html").read_text(encoding="utf-8")


def test_other_glasses_than_the_planned_ones_have_no_known_truth():
    assert {one.ends_positive for one in experiments.faces().members} == {True, False}
    assert {one.ends_positive for one in experiments.faces(settings={"glasses.end": 0.1}).members} == {None}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("shapes --data .", "lacks rotation.npz"),
        ("shapes --data . --steps 4", "Leave out --steps"),
        ("shapes --scheduler tcp://127.0.0.1:1", "Leave out --scheduler"),
        ("faces --data .", "not public"),
    ],
)
def test_mistakes_are_refused(tmp_path, capsys, words, message):
    assert main(["reproduce", *words.split(), "--out", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err


def test_the_rule_of_agreement():
    # The paper's are 0.383, 0.833, a dash, 0.935, a dash and 0.932.
    ours = [(0.483, 0.01), (0.732, 0.01), (0.3, 0.5), (0.935, 0.5), (0.9, 0.01), (None, None)]
    values = {"rise": [Correlation("rise", "theta", "", "", *one, 16, "") for one in ours]}
    figure = replace(figures.load(SHIPPED / "shapes")[0][0], values=values)
    assert [cell.agrees for cell in comparison.compare(figure)["rise"]] == [True, False, True, False, False, False]
    assert comparison.findings(figure) == "Paper preset: 2 of 6 values agree (RISE 2)."


def test_a_ranking_that_contradicts_the_paper_says_so():
    standings = [RankingRow(name, 1, 1, 1, 0, 0, 0, 0, 9, 0) for name in ("rise", "gradcam", "lime")]
    outcomes = [("rise", "lime", "rise"), ("rise", "gradcam", "rise"), ("lime", "gradcam", None)]
    pairs = [Pair(first, second, 0, 0, 0, 9, better) for first, second, better in outcomes]
    assert comparison.ranking_findings(Ranking(standings, pairs))[1:] == [
        "We find, as the paper does: RISE above LIME.",
        "We find, against the paper: RISE above Grad-CAM.",
        "We cannot tell apart: Grad-CAM and LIME.",
    ]


def test_what_ships_is_small_and_was_made_by_the_plain_commands():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file()) < 3_000_000
    made, command = figures.load(SHIPPED / "shapes")
    assert command == "semcont reproduce shapes --out out"
    assert [(one.name, one.setting, one.request) for one in made] == list(experiments.shapes(None, {}))
    assert figures.load(SHIPPED / "faces")[1] == "semcont reproduce faces --out out"
    planned, results = experiments.faces(), saved.load(SHIPPED / "faces")
    assert [(m.source, m.settings) for m in planned.members] == [(e.source, e.settings) for e in results.finished]
    assert (len(results.finished), results.options.steps) == (48, 20)


@pytest.mark.parametrize("name", ["shapes", "faces"])
def test_what_ships_is_what_the_bundled_models_give_today(name):
    """If a model or a drawing has changed, make assets/paper again: docs/extending.md says how."""
    for figure in figures.load(SHIPPED / name)[0][::2]:
        request = replace(figure.request, explainers=["gradcam"]).adjusted({"evidence.deletion": False})
        scores = semcont.score(semcont.run(request))
        today = [scores.correlation("gradcam", *row, figure.published.driver).value for row in ROWS]
        assert today == pytest.approx([row.value for row in figure.values["gradcam"]], abs=0.02)
