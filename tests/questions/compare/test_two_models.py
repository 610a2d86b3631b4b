"""Two models on the same inputs. Those of sentences weigh known words, so what changed is known."""

import csv
import shutil

import numpy as np
import pytest
from PIL import Image
from torch import nn

import semcont
from semcont.cli import main
from semcont.core.doubts import Unstated

from helpers import frames, small_cnn, text_of

OLD = {"good": 3, "fine": 1, "bad": -3, "dull": -1, "plot": 1}
NEW = OLD | {"dull": 2, "fine": 0, "cast": 3}
TEXTS = ["a good old film", "a fine old cast", "a dull old film", "a bad old film"]
PICTURES = {f"picture {number}": one for number, one in enumerate(frames(3))}
QUICK = {"explainers": "occlusion", "cache": False}


def weighing(weights, columns=(-1, 1)):
    def model(texts):
        return np.outer([sum(weights.get(word, 0) for word in text.split()) for text in texts], columns) / 2

    return model


def of_texts(first, second, settings=None, texts=TEXTS, **more):
    settings = {"model.returns": "logits", **(settings or {})}
    return semcont.compare(models=[first, second], texts=texts, settings=settings, **QUICK | more)


def test_it_tells_a_changed_prediction_from_a_changed_map_the_most_changed_first():
    found = of_texts(weighing(OLD), weighing(NEW), labels=["<b>sad", "glad"])
    assert [one.changed for one in found.changes] == ["prediction", "map", "nothing", "nothing"]
    flipped, moved, *_ = found.changes
    assert (flipped.before.label, flipped.after.label, flipped.likeness) == ("<b>sad", "glad", None)
    assert flipped.after.score == pytest.approx(1 / (1 + np.exp(-2))) and moved.likeness == pytest.approx(0, abs=1e-3)
    assert found.summary == "The prediction changed on 1 of 4 sentences, and only the map on 1."
    assert found.holds is None and "cannot tell" in found.sentence
    assert found.summary in text_of(shown := found._repr_html_()) and "<b>sad" not in shown


def test_the_same_model_twice_changes_nothing_though_the_explainer_samples():
    net = small_cnn()
    found = semcont.compare(
        model=[net, net], images=PICTURES, explainers="rise", settings={"rise.masks": 20}, check=False, cache=False
    )
    assert found.summary.startswith("Nothing changed") and not found.notes
    assert [one.likeness for one in found.changes] == [1, 1, 1]


def test_classes_go_by_their_names_and_so_does_the_target():
    labels = {"before": ["sad", "glad"], "after": ["Glad", "odd", "sad"]}
    found = of_texts(weighing(OLD), weighing(OLD, (1, 0, -1)), labels=labels, target=1)
    assert {(one.changed, one.after.explained) for one in found.changes} == {("nothing", "Glad")}
    assert "1 only in the second, such as 'odd'" in found.notes[0]


def test_classes_without_names_are_never_matched_in_silence():
    lent = of_texts(weighing(OLD), weighing(NEW), labels={"before": ["sad", "glad"]}, check=False)
    assert "by position" in lent.notes[0] and lent.changes[0].after.label == "glad"
    more = of_texts(weighing(OLD), weighing(OLD, (1, 0, -1)), check=False)
    assert {one.changed for one in more.changes} == {"unknown"} and "2 and 3 outputs" in more.notes[0]


def test_a_value_must_move_by_a_tenth_of_its_spread_and_is_found_by_its_name():
    texts, nudged = [*TEXTS, "a plot"], OLD | {"good": 3.1, "bad": -4}
    labels = {"before": ["mood", "none"], "after": ["none", "mood"]}
    found = of_texts(weighing(OLD, (2, 0)), weighing(nudged, (0, 2)), {"model.returns": "value"}, texts, labels=labels)
    assert [(one.before.score, one.after.score) for one in found.changes if one.prediction_changed] == [(-3, -4)]
    assert f"more than {0.1 * np.std([3, 1, -1, -3, 1]):.4g}" in found.rules[1]


def test_maps_are_compared_where_both_models_see_the_picture():
    def reading(row, column):
        """The red of one place of the picture, wherever its crop has put that."""
        return lambda batch: np.outer(batch[:, row, column, 0].mean(axis=(1, 2)), [9, 0])

    picture = np.tile(frames(1)[0], (1, 2, 1))  # twice as wide as high
    picture[8:16, 24:32, 0] = 1
    settings = {"model.scale": "unit", "model.returns": "logits", "model.size": "32x32", "after:image.fit": "stretch"}
    cropped = reading(slice(8, 16), slice(8, 16))

    def likeness(columns):
        models = [cropped, reading(slice(8, 16), columns)]
        more = {"before:image.fit": "crop", "occluder.size": 0.15}
        found = semcont.compare(models=models, images=[picture], settings=settings | more, check=False, **QUICK)
        return found.changes[0].likeness

    assert likeness(slice(12, 16)) > 0.8 > likeness(slice(20, 24))


def test_a_question_about_one_model_is_answered_for_it_alone():
    stated, unstated = small_cnn(), small_cnn()
    del unstated.stated
    arguments = {"models": [stated, unstated], "images": PICTURES, "explainers": "gradcam", "check": False}
    with pytest.raises(Unstated, match=r"(?s)The second model: .*--set after:model\.scale="):
        semcont.compare(**arguments)
    assert semcont.compare(**arguments, settings={"after:model.scale": "unit"}).summary.startswith("Nothing changed")


def test_a_layer_that_the_second_model_lacks_gives_way_to_its_own():
    first, renamed = small_cnn(), nn.Sequential(small_cnn()).eval()
    arguments = {"models": [first, renamed], "images": PICTURES, "explainers": "gradcam", "check": False}
    scale = {"model.scale": "unit"}
    assert semcont.compare(**arguments, settings=scale).summary.startswith("Nothing changed")
    found = semcont.compare(**arguments, settings=scale | {"gradcam.layer": "1"})
    assert "no layer '1'" in found.notes[0] and "after:gradcam.layer" in found.notes[0]
    assert {(one.changed, one.reason) for one in found.changes} == {
        ("not the prediction", "The maps differ in gradcam.layer.")
    }
    with pytest.raises(semcont.InputError, match=r"The second model: .* such as: .*0\.5"):
        semcont.compare(**arguments, settings=scale | {"after:gradcam.layer": "1"})


def test_an_answer_gives_the_first_model_and_the_winner():
    arguments = {"texts": TEXTS, "settings": {"model.returns": "logits"}, "cache": False}
    answer = semcont.choose(model=weighing(OLD), explainers="occlusion", seconds=0.01, **arguments)
    answer.use = "occlusion"
    found = semcont.compare(answer, model=weighing(NEW), texts=TEXTS, cache=False)
    assert found.winner == "occlusion" and found.changes[0].changed == "prediction"
    with pytest.raises(semcont.InputError, match="The first model: This is no longer the model"):
        semcont.compare(answer, models=[weighing(OLD, (1, 0, 2)), weighing(NEW)], texts=TEXTS)


def test_the_command_chooses_keeps_all_and_knows_no_modality(toy, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("semcont.cli.explain.pages", lambda gallery: {})  # they are tested with `explain`
    model, rows = toy
    out = tmp_path / "out"
    shutil.copy(f"{rows}/0.row", f"{rows}/=1.row")
    (tmp_path / "toy/rows/broken.row").write_text("no numbers")
    words = ["compare", "--model", model, "--model", model, "--beads", rows, "--set", "model.returns=reach"]
    assert main([*words, "--seconds", "0.01", "--out", str(out)]) == 0
    said, found, answer = capsys.readouterr(), semcont.load(out), semcont.load(out / "answer")
    assert "Nothing changed: the predictions and the maps are alike on 7 bead strings." in said.out
    assert "Left out broken.row" in said.err and answer.use is None and "as the quickest" in found.notes[0]
    assert found.explainers[found.winner].merit.difference.value == 0 and len(semcont.load(out / "after")) == 7
    with (out / "comparison.csv").open() as file:
        assert {row["input"]: row["changed"] for row in csv.DictReader(file)}["'=1.row"] == "nothing"
    assert Image.open(out / "figure.png").width > 1000 and "7 bead strings" in (out / "methods.txt").read_text()
    assert not {"picture", "image", "confidence"} & set(text_of((out / "report.html").read_text()).lower().split())

    (out / "report.html").write_text("hers")
    assert main([*words, "--out", str(out)]) == 2 and (out / "report.html").read_text() == "hers"
