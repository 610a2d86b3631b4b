"""The pages of a run, a study and the paper. Their templates call Python, which no type checker follows."""

import re
from dataclasses import replace

import semcont
from semcont.core.paths import ASSETS
from semcont.paper import figures
from semcont.questions.study import saved as saved_study
from semcont.report import page
from semcont.report.paper import page as paper_page
from semcont.report.study import page as study_page
from semcont.store import saved

from helpers import ROOT

TYPED = "</script><u>mine"
SHOWN = "&lt;/script&gt;&lt;u&gt;mine"


def headings(html):
    return re.findall(r"^<h[23][^>]*>(.*)</h[23]>$", html, re.MULTILINE)


def test_a_runs_page(tmp_path):
    job = semcont.Experiment(model="shapes", image="triangle", variation="rotation", steps=4, explainers=["gradcam"])
    trace = replace(semcont.run(job), labels=[TYPED, TYPED], axis=TYPED, failures={"rise": TYPED}, warnings=[TYPED])
    html = page.report(trace, semcont.score(trace))
    assert {"Fidelity", "The controls", "Aligned with the reference", "Every measure"} <= set(headings(html))
    assert html.count(f"<li>{SHOWN}</li>") == 2 and "<u>mine" not in html
    assert len(html) < 300_000
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    assert saved.FILES["report.html"](tmp_path / "report.html")
    assert not saved_study.FILES["report.html"](tmp_path / "report.html")


def test_a_studys_page(tmp_path):
    results = saved_study.load(ROOT / "tests/saved/study-format-1")
    finished = [replace(entry, name=TYPED) for entry in results.finished]
    failed = [replace(finished[0], error=TYPED)] * 52
    html = study_page.report(replace(results, finished=finished, failed=failed, pending=3, notes=[TYPED]))
    assert headings(html)[-4:] == ["The worst series", "Methods", "Series that could not be run", "Notes"]
    assert "3 series have not been run yet" in html and "and 2 more" in html
    assert html.count(f"<li><b>{SHOWN}</b>: {SHOWN}</li>") == 50 and "<u>mine" not in html
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    assert saved_study.FILES["report.html"](tmp_path / "report.html")
    assert not saved.FILES["report.html"](tmp_path / "report.html")


def test_the_papers_page():
    made = [replace(one, labels=[TYPED, TYPED], notes=[TYPED]) for one in figures.load(ASSETS / "paper/shapes")[0][-2:]]
    html = paper_page.report(TYPED, [TYPED], TYPED, None, made)
    assert headings(html)[0] == "Figure 7: Circle to triangle"
    assert html.count("11 of 100 frames are shown.") == html.count("An underlined number:") == 2
    assert f"Made by: {SHOWN}" in html and "<u>mine" not in html
