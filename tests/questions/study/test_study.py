"""Studies on this machine: their files, their statistics, and how they resume."""

import json
import shutil
import signal
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import semcont
from semcont.cli import main
from semcont.core.errors import Declined, InputError
from semcont.questions.study import running, saved, trust
from semcont.questions.study.bootstrap import intervals
from semcont.questions.study.ranking import rank
from semcont.questions.study.results import Entry, Group, Measure, Results
from semcont.report.study import words
from semcont.report.study.page import report

from dashboard import wait_until
from helpers import EXPLAINERS, ROOT, small_cnn, to_onnx
from studies import CHEAP, arguments, draw_images, finished_files, rows, study

LEAD = {"driver": "theta", "distance": "msd", "correlation": "kendall"}


@pytest.fixture
def images(tmp_path):
    return draw_images(tmp_path / "images", 3)


def test_a_study_holds_what_single_runs_give(tmp_path):
    images, out = draw_images(tmp_path / "images", 6), tmp_path / "out"
    assert study(images, out, "--no-cache", variation="rotation,Contrast") == 0
    one = ["--image", str(images / "shape3.png"), "--variation", "rotation", "--steps", "5", *CHEAP]
    assert main(["run", "--model", "shapes", *one, "--out", str(tmp_path / "run")]) == 0
    name = {"series": "shape3.png (rotation)"}
    alone = [name | row for row in rows(tmp_path / "run" / "correlations.csv") if "control" not in row["explainer"]]
    assert rows(out / "series.csv", **name) == alone

    scores = rows(out / "series.csv", explainer="rise", **LEAD)
    for variation, count in (("all", 12), ("rotation", 6)):
        values = [float(row["value"]) for row in scores if variation in (row["series"][12:-1], "all")]
        (row,) = rows(out / "ranking.csv", variation=variation, explainer="rise", **LEAD)
        assert (float(row["mean"]), int(row["n"])) == (pytest.approx(np.mean(values)), count)
        assert min(values) <= float(row["low"]) < np.mean(values) < float(row["high"]) <= max(values)
    results = saved.load(out)
    verdicts = semcont.score(semcont.load(tmp_path / "run")).verdicts
    entry = next(entry for entry in results.finished if entry.name == name["series"])
    assert entry.verdicts == {explainer: verdict.label for explainer, verdict in verdicts.items()}
    assert results.verdicts(Group(), "rise").total() == 12
    assert "By variation" in (out / "report.html").read_text(encoding="utf-8")


def test_an_unreadable_image_is_reported_and_the_rest_go_on(images, tmp_path, capsys):
    (images / "a-broken.png").write_bytes(b"no picture")
    (images / "empty.png").touch()
    (images / "notes.txt").write_text("x")
    (images / ".DS_Store").write_text("x")
    draw_images(images / "more", 1)
    # This model takes any size, so it needs a picture that can be read.
    model = to_onnx(small_cnn(), tmp_path / "any.onnx", dynamic=(0, 2, 3))
    assert study(images, tmp_path / "out", model=model) == 0
    said = capsys.readouterr().err
    assert "Left out a-broken.png: 'a-broken.png' is damaged" in said and "notes.txt" in said and "DS_" not in said
    results = saved.load(tmp_path / "out")
    assert [entry.name for entry in results.failed] == ["a-broken.png", "empty.png"]
    assert [entry.name for entry in results.finished] == ["more/shape0.png", "shape0.png", "shape1.png", "shape2.png"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_study_resumes_and_recomputes_nothing(tmp_path, stop):
    images, out = draw_images(tmp_path / "images", 4), tmp_path / "out"
    command = [sys.executable, "-m", "semcont", *arguments(images, out, "--no-cache")]
    # A test runner in the background would otherwise hand down an ignored SIGINT.
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        wait_until(lambda: finished_files(out))
        process.send_signal(stop)
        said = process.communicate()[1]
    before = finished_files(out)
    assert len(before) < 4 and not saved.is_saved(out) and b"Traceback" not in said
    assert stop == signal.SIGKILL or (process.returncode, b"picks up" in said) == (130, True)
    assert study(images, out, "--no-cache") == 0
    assert before.items() < finished_files(out).items() and len(saved.load(out).finished) == 4


def test_only_what_has_changed_is_run_again(images, tmp_path):
    out = tmp_path / "out"
    study(images, out)
    first, table = finished_files(out), (out / "series.csv").read_bytes()
    next(out.glob("finished/*")).write_text('{"target": ')
    study(shutil.copytree(images, tmp_path / "moved"), out)
    assert len(first.items() & finished_files(out).items()) == 2 and (out / "series.csv").read_bytes() == table

    shutil.copy(images / "shape1.png", images / "shape0.png")
    study(images, out)
    assert len(finished_files(out)) == 4
    same = [[row["value"] for row in rows(out / "series.csv", series=f"shape{i}.png")] for i in (0, 1)]
    assert same[0] == same[1]
    study(images, out, "--seed", 1)
    assert len(finished_files(out)) == 7


def results_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_refused_or_stopped_study_leaves_the_one_before_whole(images, tmp_path, monkeypatch, error):
    out = shutil.copytree(ROOT / "tests/saved/study-format-1", tmp_path / "out")
    before = results_in(out)
    assert study(images, out, variation="transition") == 2 and results_in(out) == before
    with monkeypatch.context() as patch:
        patch.setattr(saved, "rank", Mock(side_effect=error))
        assert study(images, out) in (2, 130) and results_in(out) == before
    assert study(images, out) == 0 and len(saved.load(out).finished) == 3


def test_an_explainer_that_failed_is_tried_again_but_not_one_that_cannot_run(images, tmp_path, monkeypatch):
    out = tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr(EXPLAINERS["rise"], "prepare_with", Mock(side_effect=MemoryError))
        assert study(images, out) == 0
    assert all("rise" in entry.failures for entry in saved.load(out).finished)
    monkeypatch.setattr(EXPLAINERS["gradcam"], "resolved", Mock(side_effect=Declined("it has no layer")))
    assert study(images, out) == 0
    assert [list(entry.verdicts) for entry in saved.load(out).finished] == [["rise"]] * 3
    before = finished_files(out)
    assert study(images, out) == 0 and finished_files(out) == before


@pytest.mark.parametrize("swapped_back", [False, True])
def test_an_image_swapped_during_the_study_keeps_no_wrong_scores(tmp_path, monkeypatch, swapped_back):
    images, out, compute = draw_images(tmp_path / "images", 2), tmp_path / "out", running.score_series
    circle, triangle = ((images / f"shape{i}.png").read_bytes() for i in (0, 1))

    def swapping(*arguments):
        monkeypatch.setattr(running, "score_series", compute)
        (images / "shape0.png").write_bytes(triangle)
        outcome = yield from compute(*arguments)
        if swapped_back:
            (images / "shape0.png").write_bytes(circle)
        return outcome

    monkeypatch.setattr(running, "score_series", swapping)
    assert study(images, out) == 0 and saved.load(out).finished[0].target == (0 if swapped_back else 1)
    (images / "shape0.png").write_bytes(circle)
    assert study(images, out) == 0 and saved.load(out).finished[0].target == 0


def test_a_study_among_its_own_inputs_repeats(tmp_path):
    folder = draw_images(tmp_path / "series" / "one", 4).parent
    for _ in range(2):
        assert main(["study", "--model", "shapes", "--series", str(folder), "--out", str(folder), *CHEAP]) == 0
        assert (len(saved.load(folder).finished), saved.load(folder).failed) == (1, [])


def test_only_a_setting_that_no_series_uses_is_noted(tmp_path):
    more = ["--set", "blur.end=2", "--set", "rotation.end=9"]
    assert study(draw_images(tmp_path / "images", 1), tmp_path / "out", *more, variation="blur,contrast") == 0
    notes = " ".join(words.notes(saved.load(tmp_path / "out")))
    assert notes.count("rotation.end") == 1 and "blur.end" not in notes


def test_ready_made_series_split_by_case(tmp_path):
    folder = tmp_path / "series"
    circle, triangle = (Image.open(path) for path in sorted(draw_images(tmp_path / "images", 2).iterdir()))

    def fading(first, last):
        return [Image.blend(first, last, share) for share in np.linspace(0, 1, 5)]

    (folder / "tp").mkdir(parents=True)
    for index, frame in enumerate(fading(circle, triangle)):
        frame.save(folder / "tp" / f"{index}.png")
    np.savez(folder / "fp.npz", frames=np.stack(fading(circle, triangle)))
    np.savez(folder / "tn.npz", frames=np.stack(fading(triangle, circle)))
    triangle.save(folder / "fn.tif", save_all=True, append_images=fading(triangle, circle)[1:])
    (tmp_path / "truth.csv").write_text("tp,triangle\nfp,circle\nfn,1\ntn,0\n")
    command = f"study --model shapes --series {folder} --truth {tmp_path}/truth.csv --out {tmp_path}/out".split()
    assert main([*command, *CHEAP]) == 0
    cases = {entry.name: entry.case for entry in saved.load(tmp_path / "out").finished}
    assert cases == {
        "tp": "true positive",
        "fp.npz": "false positive",
        "fn.tif": "false negative",
        "tn.npz": "true negative",
    }
    (by_case,) = rows(tmp_path / "out/ranking.csv", case="false negative", explainer="rise", **LEAD)
    assert by_case["mean"] == rows(tmp_path / "out/series.csv", series="fn.tif", explainer="rise", **LEAD)[0]["value"]
    assert main([*command, *CHEAP, "--target", "circle"]) == 0
    assert saved.load(tmp_path / "out").finished[-1].case == "true negative"


def test_names_stay_text(tmp_path):
    images = draw_images(tmp_path / "images", 3)
    names = ["=1+1.png", "'=1+1.png", "a;=2,<img src=x>.png"]
    for path, name in zip(sorted(images.iterdir()), names, strict=True):
        path.rename(images / name)
    study(images, tmp_path / "out")
    assert {row["series"] for row in rows(tmp_path / "out/series.csv")} == {"'=1+1.png", "''=1+1.png", names[2]}
    assert '\n"a;=2' in (tmp_path / "out/series.csv").read_text()
    assert {entry.name for entry in saved.load(tmp_path / "out").finished} == set(names)
    assert "<img src=x>" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--target", "square"], "no class 'square'"),
        (["--set", "gradcam.layer=nine"], "no feature map 'nine'"),
        (["--variation", "contrast,spin"], "no variation 'spin'"),
        (["--variation", "hue"], "No series could be run. shape0.png: The model sees this picture in grey"),
        (["--images", "/no/such/folder"], "does not exist"),
        (["--series", "."], "Leave out the images"),
        (["--truth", "/no/such.csv"], "does not exist"),
    ],
)
def test_mistakes_are_refused(images, tmp_path, capsys, more, message):
    assert study(images, tmp_path / "out", *more) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_too_many_series_are_refused(images, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("semcont.questions.study.plan.MAX_SERIES", 5)
    assert study(images, tmp_path / "out", variation="blur,noise") == 2
    assert "at most 5 series" in capsys.readouterr().err


def test_a_study_needs_neither_streamlit_nor_dask(tmp_path):
    images = draw_images(tmp_path / "images", 1)
    code = f"""
import sys
sys.modules.update(streamlit=None, distributed=None)
from semcont.cli import main
assert main({arguments(images, tmp_path / "out", "--device", "cpu")}) == 0 and "torch" not in sys.modules
assert main({arguments(images, tmp_path / "out", "--scheduler", "tcp://127.0.0.1:1")}) == 2
"""
    assert b"semcont[cluster]" in subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stderr


def test_the_first_format_still_opens(tmp_path):
    folder = shutil.copytree(ROOT / "tests/saved/study-format-1", tmp_path / "study")
    results = saved.load(folder)
    assert (len(results.finished), [entry.name for entry in results.failed]) == (6, ["broken.png"])
    for one in rank(results, Group(), [results.lead])[results.lead].rows:
        (row,) = rows(folder / "ranking.csv", variation="all", case="all", explainer=one.explainer, **LEAD)
        assert (one.mean, one.rank) == (pytest.approx(float(row["mean"])), int(row["rank"]))
    assert "True positive" in report(results)

    (folder / "series.csv").write_text("series,explainer\n")
    with pytest.raises(InputError, match="damaged"):
        saved.load(folder)
    (folder / "study.json").write_text(json.dumps({"format_version": saved.FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="newer semcont"):
        saved.load(folder)


def test_intervals_agree_with_scipy_on_a_large_sample():
    values = np.random.default_rng(0).beta(5, 1, 300)
    expected = stats.bootstrap((values,), np.mean, method="percentile", random_state=1).confidence_interval
    assert intervals(values[:, None], np.arange(300))[:, 0] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("count", [6, 12, 48])
def test_intervals_cover_the_truth(count):
    low, high = intervals(np.random.default_rng(count).normal(size=(count, 1000)), np.arange(count))
    assert 0.91 <= np.mean((low <= 0) & (high >= 0)) <= 0.98


def test_more_variations_of_the_same_images_add_no_certainty():
    values = np.random.default_rng(0).random((10, 1))
    repeated = intervals(np.tile(values, (4, 1)), np.tile(np.arange(10), 4))
    assert repeated == pytest.approx(intervals(values, np.arange(10)))
    assert np.isnan(intervals(np.tile(values[:5], (4, 1)), np.tile(np.arange(5), 4))).all()


def results_of(**scores):
    values, measure = np.stack(list(scores.values()), axis=1)[:, None], Measure(**LEAD)
    entries = [Entry(str(index), str(index), "", target=0) for index in range(len(values))]
    return Results(None, None, None, [], entries, [], 0, list(scores), [measure], values)


def ranking_of(**scores):
    return rank(results_of(**scores), Group(), [Measure(**LEAD)])[Measure(**LEAD)]


def test_pairing_finds_a_small_steady_lead_and_no_false_one():
    rng = np.random.default_rng(0)
    base, jitter = rng.uniform(0, 0.9, 30), np.tile([0.004, -0.004], 15)
    ranking = ranking_of(lime=base, rise=base + jitter + 1e-4, gradcam=base + 0.02)
    assert ranking.of("gradcam").low < ranking.of("lime").mean  # their own intervals overlap
    assert [(one.explainer, one.rank, words.places(one)) for one in ranking.rows] == [
        ("gradcam", 1, "1"),
        ("rise", 2, "2 to 3"),
        ("lime", 3, "2 to 3"),
    ]
    results = results_of(gradcam=base)
    for entry in results.finished:
        entry.verdicts["gradcam"] = "cannot tell"
    assert words.conclusion(results, Group(), ranking) == [
        "Grad-CAM has the highest correlation, but a favourable verdict on only 0% of the series.",
        "Grad-CAM scores higher than RISE and LIME.",
        "No other difference is clear.",
    ]
    assert "has no merits" in words.most_trusted(results, Group())


def test_a_study_leads_with_the_explainer_to_use_and_agrees_with_its_runs(tmp_path, capsys):
    images, out = draw_images(tmp_path / "images", 4), tmp_path / "out"
    evidence = ["--set", "evidence.deletion=true", "--set", "evidence.bisection=true", "--set", "smoothgrad.samples=2"]
    evidence += ["--set", "rise.masks=384", "--steps", "6"]
    assert study(images, out, "--explainers", "rise,smoothgrad", *evidence, variation="shift") == 0
    results = saved.load(out)
    alone = [semcont.score(semcont.run(results.request(entry)))["rise"] for entry in results.finished]
    told = [one.trusted for one in alone if one.trusted is not None]
    best, blind = rows(out / "trust.csv", variation="all", case="all")
    assert (best["explainer"], float(best["trusted"]), float(blind["trusted"])) == ("rise", np.mean(told), 0)
    assert float(best["low"]) < np.mean(told) <= float(best["high"]) and float(blind["high"]) > 0.3
    said = capsys.readouterr().out
    assert said.index(f"Use RISE. Its merit is {np.mean([one.merit for one in alone]):.2f}") < said.index("Rank")

    # Series that could not tell are no failures.
    for entry in results.finished:
        entry.trusted["rise"] = None
    assert words.trusted_on(trust.shares(results, Group())[0]) == ("unknown", "no series could tell")


def test_equal_explainers_are_seldom_told_apart():
    rng = np.random.default_rng(0)
    studies = (ranking_of(**dict(zip("abcd", rng.random((4, 20)), strict=True))) for _ in range(150))
    assert np.mean([any(pair.better for pair in ranking.pairs) for ranking in studies]) < 0.1


def test_a_mostly_undefined_explainer_is_not_ranked():
    lucky = np.r_[np.ones(8), np.full(12, np.nan)]
    ranking = ranking_of(lime=lucky, rise=np.linspace(0.2, 0.6, 20), gradcam=np.full(20, np.nan))
    assert [(one.explainer, one.rank, one.undefined) for one in ranking.rows] == [
        ("rise", 1, 0),
        ("lime", None, 0.6),
        ("gradcam", None, 1),
    ]
    assert ranking.of("gradcam").mean is None and ranking.pairs[0].n == 8
