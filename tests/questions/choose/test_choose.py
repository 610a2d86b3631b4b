"""`choose`, from the command line and from Python."""

import html
import json
import re
import shlex
import shutil
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import semcont
from benchmarks.gauntlet.arena import arenas
from benchmarks.gauntlet.impostors import impostors
from semcont.cli import main
from semcont.core.paths import ASSETS, MODELS
from semcont.core.task import Target
from semcont.engine.requests import request_of
from semcont.modalities.image.drawn import faces
from semcont.modalities.image.drawn.looks import Looks
from semcont.questions.choose import saved
from semcont.questions.choose.choosing import Choice
from semcont.questions.choose.clock import Clock, OutOfTime
from semcont.questions.choose.marking import MarkingTrial
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.report.answer.page import report

from helpers import ROOT, UNIT, classifier, shared, text_of, to_onnx
from studies import draw_images

AMPLE = 3600  # so that every explainer gets a verdict
FACES = [f"face:{number}" for number in range(6)]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for number in range(6):
        Image.fromarray((255 * faces.draw(Looks.of(number), (64, 64))).astype(np.uint8)).save(folder / f"{number}.png")
    return folder


def choose(images, out, *more, model="glasses", explainers="gradcam"):
    line = ["choose", "--model", model, "--images", images, "--out", out, "--explainers", explainers, *more]
    return main([str(word) for word in line])


def record(out):
    return json.loads((out / "answer.json").read_text(encoding="utf-8"))


def outcomes(out):
    return {path.name: json.loads(path.read_text()) for path in out.glob("finished/*.json")}


def test_it_names_the_winner_leaves_out_a_bad_picture_and_its_lines_run(photos, tmp_path, capsys, monkeypatch):
    images, out = shutil.copytree(photos, tmp_path / "images"), tmp_path / "images/answer"
    (images / "<b>cut.png").write_bytes((images / "0.png").read_bytes()[:200])
    assert choose(images, out, "--require", "Grad-CAM", "--set", "image.fit=pad") == 0
    said, answer = capsys.readouterr(), record(out)
    assert re.search(r"^Use Grad-CAM\. Its merit is 0\.\d\d \(.*\) on 6 pictures", said.out, re.MULTILINE)
    assert re.search(r"^Grad-CAM .* use this$", said.out, re.MULTILINE) and "90% interval" in said.err
    assert "Provisional" in said.err and "Left out <b>cut.png" in said.err and "varied by " in said.out
    assert (answer["use"], answer["firm"], answer["settings"]) == ("gradcam", True, {"image.fit": "pad"})
    found = answer["explainers"]["gradcam"]
    assert (found["trusted"], found["label"], found["remedy"]) == (True, "continuous", None)
    assert found["seconds_per_input"] > 0 and found["passed"] >= 3
    assert answer["impostors"] < found["merit_interval"][0] < found["merit"] < found["merit_interval"][1] <= 1

    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;cut.png" in page and "<b>cut" not in page and page.count('alt="Grad-CAM on ') == 3
    command, code = (html.unescape(text) for text in re.findall(r"<code[^>]*>(.*?)</code>", page, re.DOTALL))
    monkeypatch.chdir(out)
    (out / "new").mkdir()
    shutil.copy(images / "1.png", "new")
    assert main(shlex.split(command)[1:]) == 0
    exec(code, names := {})
    np.testing.assert_array_equal(names["one"].map, semcont.load("maps")[0].map)


def test_every_series_keeps_the_class_and_an_end_that_is_set_is_obeyed():
    answer = semcont.choose(model="glasses", images=FACES, explainers="gradcam", variation="shift", seconds=AMPLE)
    assert {case.variation for case in answer.series} == {"shift"}
    for case in answer.series:
        job = {"image": case.picture, "variation": "shift", "steps": 6, "explainers": ["gradcam"]}
        settings = case.settings | {"evidence.deletion": False, "evidence.bisection": False}
        assert not semcont.run(semcont.Experiment(model="glasses", **job, settings=settings)).noted("prediction_flips")
    settings = {"blur.end": np.float32(3)}
    answer = semcont.choose(
        model="glasses", images="face", explainers="gradcam", variation="blur", settings=settings, seconds=AMPLE
    )
    assert [case.settings for case in answer.series] == [settings]
    assert "One picture shows little" in answer.sentence


class Mirrors(torch.nn.Module):
    """Each class is a colour. It turns its input round first, so a layer's map lies on the wrong side."""

    def __init__(self, mirrors):
        super().__init__()
        self.mirrors, self.find, self.pool = mirrors, torch.nn.Conv2d(3, 3, 4, 4), torch.nn.AdaptiveAvgPool2d(1)
        self.find.weight.data = (2 * torch.eye(3) - 1)[..., None, None].repeat(1, 1, 4, 4) * 8
        self.find.bias.data[:] = 0

    def forward(self, x):
        return self.pool(self.find(x.flip(2, 3) if self.mirrors else x).relu()).flatten(1)


def spots(count=8):
    """A spot of its class's colour, and a white one that draws the eye."""
    rng, (y, x) = np.random.default_rng(0), np.indices((32, 32))

    def spot():
        row, column = rng.choice([7, 25], 2) + rng.uniform(-1, 1, 2)
        return np.exp(-((y - row) ** 2 + (x - column) ** 2) / 40)[..., None]

    return [(0.8 * spot() * np.eye(3)[number % 3] + 0.2 * spot()).astype(np.float32) for number in range(count)]


@pytest.mark.parametrize("mirrors", [False, True])
def test_the_whole_field_is_ranked_and_a_cam_wins_only_where_it_is_true(mirrors, tmp_path):
    answer = semcont.choose(model=Mirrors(mirrors), images=spots(), settings=UNIT | {"model.size": 32})
    ranked = {name: one.merit for name, one in answer.explainers.items() if one.merit is not None}
    assert answer.firm and len(ranked) >= 10 and next(iter(ranked)) == answer.use
    assert ranked[answer.use] > 0.7 and answer.explainers["gradcam"].trusted is not mirrors
    assert not (mirrors and "cam" in answer.use) and (ranked["gradcam"] < 0) == mirrors
    semcont.save(answer, tmp_path)
    page = text_of(report(saved.load(tmp_path)))
    assert (
        "land on its own side" in page and bool(re.search(r"Grad-CAM\s+class \d\s+class \d\s+swapped", page)) == mirrors
    )


def test_other_settings_are_named_and_a_setting_of_the_users_stays(tmp_path, capsys):
    images, out = draw_images(tmp_path / "images", 6), tmp_path / "out"
    assert choose(images, out, "--require", "lime", model="shapes", explainers="lime") == 3
    assert re.search(r"other settings\. Set .*lime\.segmentation=soft", capsys.readouterr().err)
    answer = saved.load(out)
    lime = answer.explainers["lime"]
    assert lime.trusted and not lime.trusted_as_given and answer.settings == lime.settings
    assert {} in [one.settings for one in lime.attempts]

    fixed = ["--set", "lime.segmentation=slic", "--set", "lime.samples=128", "--set", "lime.score=log_odds"]
    fixed += ["--set", "lime.segments=36"]
    assert choose(images, out, *fixed, "--require", "lime", model="shapes", explainers="lime") == 3
    answer = saved.load(out)
    assert (answer.use, answer.firm, answer.explainers["lime"].trusted) == (None, True, False)
    assert answer.explainers["lime"].settings == {} and answer.sentence.startswith("Use none")


def test_ctrl_c_keeps_it_and_it_goes_on_and_repeats_sample_for_sample(photos, tmp_path, monkeypatch, capsys):
    out, mark, made = tmp_path / "out", MarkingTrial.__call__, []
    more = ["--no-cache", "--seed", 3]

    def stopping(self, request, model, cache):
        made.append((self.explainers[0].name, self.number))
        if len(made) in (4, 7):
            raise KeyboardInterrupt
        return mark(self, request, model, cache)

    monkeypatch.setattr(MarkingTrial, "__call__", stopping)
    assert choose(photos, out, *more, explainers="lime,gradcam") == 130
    assert record(out)["trials"] == 3 and "goes on from here" in capsys.readouterr().err
    assert choose(photos, out, *more, explainers="lime,gradcam") == 130
    assert made[4] == made[3] and len(set(made)) == 6
    stopped = record(out)
    assert (stopped["trials"], stopped["leader"], stopped["explainers"]["lime"]["merit"]) == (5, "gradcam", None)

    assert main(["choose", str(out / "answer.json"), "--out", str(tmp_path / "again"), "--no-cache"]) == 0
    assert outcomes(tmp_path / "again") == outcomes(out) and len(outcomes(out)) == 5
    assert main(["choose", str(out), "--out", str(tmp_path / "again"), "--seed", "1"]) == 2


def test_a_changed_picture_is_tried_again(photos, tmp_path, capsys):
    images, out = shutil.copytree(photos, tmp_path / "images"), tmp_path / "out"
    choose(images, out)
    before = record(out)
    choose(images, out)
    assert f"went on from {before['trials']} finished trials" in capsys.readouterr().err
    Image.open(images / "2.png").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(images / "2.png")
    choose(images, out)
    assert record(out)["explainers"]["gradcam"]["merit"] != before["explainers"]["gradcam"]["merit"]


def test_what_it_had_no_time_for_is_unknown(photos, tmp_path):
    assert choose(photos, tmp_path, "--seconds", 0.001, "--require", "rise") == 3
    answer = record(tmp_path)
    assert (answer["use"], answer["firm"], answer["trials"]) == (None, False, 0)
    for one in answer["explainers"].values():
        assert (one["trusted"], one["merit"], one["reason"]) == (None, None, "not tried yet.")


def test_time_runs_out_inside_a_stream_and_not_while_another_job_has_its_turn(monkeypatch):
    now = [0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    clock = Clock(10)
    with clock.stopped():
        now[0] += 100
    model = classifier("shapes").watched(clock.check)
    model.runtime.workers = 1

    def batch(rows):
        now[0] += 4
        return np.zeros((rows.stop - rows.start, 1, 64, 64), np.float32)

    with pytest.raises(OutOfTime):
        model.stream(batch, 100 * model.batch_size, [Target(0)])
    assert clock.spent == 12


def test_no_impostor_is_trusted_and_an_honest_function_is(tmp_path):
    arena = next(one for one in arenas() if one.name == "glasses")

    def honest(predict, frame, target):
        return arena.cam(frame, target)

    def broken(predict, frame, target):
        raise RuntimeError("no")

    candidates = [*impostors(arena), broken, honest]
    answer = semcont.choose(model="glasses", images=FACES, explainers=candidates, seconds=AMPLE)
    trusted = {name: one.trusted for name, one in answer.explainers.items()}
    assert (answer.use, trusted.pop("honest"), trusted.pop("broken")) == ("honest", True, None)
    assert not any(trusted.values()) and trusted["class_blind"] is trusted["blob_for_the_winner"] is False
    semcont.save(answer, tmp_path)
    assert "explainers=[honest]" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert main(["choose", str(tmp_path), "--out", str(tmp_path / "again")]) == 2


class WantsBytes(torch.nn.Module):
    """Left against right, for pixels in 0..255. With a `lean`, it is sure of one class in anything darker."""

    def __init__(self, lean):
        super().__init__()
        self.lean = lean

    def forward(self, x):
        score = (x[..., :16].mean(dim=(1, 2, 3)) - x[..., 16:].mean(dim=(1, 2, 3))) / 20 + self.lean
        return torch.stack([score, -score], dim=1)


@pytest.mark.parametrize(("lean", "symptom"), [(0, "unsure of all 4"), (2, "sees class 0 in all 4")])
def test_a_wrongly_fed_model_stops_it(tmp_path, lean, symptom):
    halves = np.tile(np.repeat([0.9, 0.1], 16), (32, 1))
    asked = {"model": to_onnx(WantsBytes(lean), tmp_path / "m.onnx"), "images": [halves, 1 - halves] * 2}
    with pytest.raises(semcont.InputError, match=f"{symptom}.* another scale than 'unit': set model.scale=byte"):
        semcont.choose(**asked, settings=UNIT)
    for settings in ({"model.scale": "byte"}, UNIT | {"choose.check": False}):
        answer = semcont.choose(**asked, settings=settings, seconds=0.001)
        assert (symptom in " ".join(answer.notes)) == ("choose.check" in settings)


def test_the_leaf_is_stopped_only_under_a_wrong_scaling():
    leaf = np.asarray(Image.open(shared("leaf/acer_rubrum.jpg")))
    asked = {"model": shared("leaf/leaf.onnx"), "images": [np.rot90(leaf, turns) for turns in range(4)]}
    asked |= {"explainers": "gradcam", "seconds": 0.001}
    assert not [note for note in semcont.choose(**asked, settings=UNIT).notes if "sees" in note]
    with pytest.raises(semcont.InputError, match="another scale than 'byte'"):
        semcont.choose(**asked, settings={"model.scale": "byte"})


@pytest.mark.parametrize(
    ("images", "more", "words"),
    [
        ("empty", [], "holds no images"),
        ("missing", [], "does not exist"),
        ("broken", [], "No picture could be read. a.png"),
        ("broken/a.png", [], "No picture could be read. a.png"),
        ("face", ["--seconds", "0"], "seconds cannot be"),
        ("face", ["--seconds", "nan"], "seconds cannot be"),
        ("face", ["--steps", "2"], "at least 5 steps"),
        ("face", ["--require", "magic"], "no explainer 'magic'"),
        ("face", ["--variation", "blend"], "needs a second picture"),
        ("face", ["--target", "hat"], "no class"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, monkeypatch, capsys, images, more, words):
    monkeypatch.chdir(tmp_path)
    for name in ("empty", "broken"):
        (tmp_path / name).mkdir()
    (tmp_path / "broken/a.png").write_bytes(b"no picture")
    assert choose(images, "out", *more) == 2
    assert words in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_a_model_that_no_explainer_fits_is_refused_and_one_that_fits_goes_on(tmp_path):
    asked = {"model": to_onnx(WantsBytes(0), tmp_path / "m.onnx"), "images": "cat", "settings": {"choose.check": False}}
    with pytest.raises(semcont.InputError, match=r"No explainer fits this model\. Grad-CAM cannot run"):
        semcont.choose(**asked, explainers="gradcam")
    found = semcont.choose(**asked, explainers="gradcam,occlusion", seconds=0.001).explainers["gradcam"]
    assert found.trusted is None and "cannot run" in found.reason


def test_a_file_of_someone_elses_is_not_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert choose("face", tmp_path) == 2 and (tmp_path / "report.html").read_text() == "mine"


def test_pictures_may_be_given_in_any_usual_way(photos):
    stack = np.zeros((3, 20, 20, 3))
    forms = [
        stack,
        list(stack),
        stack[0],
        {"a": stack[0], 2: "cat"},
        photos,
        photos / "0.png",
        sorted(photos.iterdir()),
    ]
    forms += [[Image.open(photos / "0.png"), "cat"], (path for path in photos.iterdir()), "faces"]
    counts = [len(question(request_of(ChoiceRequest, model="glasses", images=images)).inputs) for images in forms]
    assert counts == [3, 3, 1, 2, 6, 1, 6, 2, 6, 48]


def test_an_answer_from_before_merit_opens_as_it_was_saved_and_is_asked_again_by_todays_rules():
    answer = saved.load(folder := ROOT / "tests/saved/answer-format-1")
    stored, page = record(folder), report(answer)
    assert (answer.use, answer.sentence) == ("gradcam", stored["sentence"]) and "LIME, witness map 2" in page
    assert all(one["reason"] == answer.explainers[name].reason for name, one in stored["explainers"].items())
    assert page.count('alt="Grad-CAM on ') == 6 and "before merit was measured" in page
    request = replace(saved.to_repeat(answer, folder), explainers=["gradcam"])
    again = [*Choice(question(request), repeat=answer).steps()][-1].result
    assert again.explainers["gradcam"].merit > again.impostors and "earlier rules" in " ".join(again.notes)


def test_the_finished_example_is_what_its_question_gives():
    answer = saved.load(folder := ASSETS / "answer")
    request = saved.to_repeat(answer, folder)
    assert (MODELS / f"{request.model}.onnx").exists()
    again = [*Choice(question(request), repeat=answer.model_copy(update={"trials": 1})).steps()][-1].result
    (then, *_), (now,) = (one.exhibits.marked["gradient_x_input"] for one in (answer, again))
    assert now.mark[:2] == pytest.approx(then.mark[:2], abs=0.01)
    assert not [note for note in again.notes if "saved answer" in note]
