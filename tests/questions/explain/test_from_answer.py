"""An answer gives the model, the winner and the settings, and holds only for the model that it judged."""

import json
import shutil

import numpy as np
import pytest

import semcont
from semcont.cli import main
from semcont.core.paths import MODELS
from semcont.questions.explain.request import runner_up

from helpers import ROOT, Wrapped, frames, of_unit_pixels, small_cnn, stating_its_scale, to_onnx
from studies import draw_images
from texts import sum_of_words

OLD = ROOT / "tests/saved/answer-format-1"


def judged(**arguments):
    """The first trial is enough for a record of the model."""
    answer = semcont.choose(**arguments, seconds=0.01)
    answer.use = next(iter(answer.explainers))
    return answer


def test_an_answer_of_the_first_format_gives_its_winner(tmp_path):
    assert main(["explain", str(OLD / "answer.json"), "--images", "face", "--out", str(tmp_path / "maps")]) == 0
    (one,) = gallery = semcont.load(tmp_path / "maps")
    job = semcont.Experiment(model="glasses", image="face", variation="blur", steps=1, explainers="gradcam")
    np.testing.assert_allclose(one.map, semcont.run(job).maps["gradcam"][0], rtol=1e-5, atol=1e-9)
    assert gallery.about.is_judged and gallery.about.notes == []


def test_its_settings_are_used_and_a_changed_model_is_refused(tmp_path, capsys):
    model, images = stating_its_scale(shutil.copy(MODELS / "shapes.onnx", tmp_path)), draw_images(tmp_path / "new", 2)
    answer = judged(model=model, images=images, explainers="occlusion", settings={"occluder.places": 4}, target=1)
    semcont.save(answer, tmp_path / "answer")
    gallery = semcont.explain(tmp_path / "answer", images=images, check=False)
    assert gallery.about.explainers["occlusion"].settings["occluder.places"] == 4
    assert [one.target for one in gallery] == [1, 1]
    command = ["explain", str(tmp_path / "answer"), "--images", str(images), "--out", str(tmp_path / "maps")]
    assert main([*command, "--set", "model.scale=imagenet"]) == 2 and "fed or read" in capsys.readouterr().err
    to_onnx(small_cnn(2), model, (1, 3, 64, 64))
    assert main(command) == 2 and "no longer the model that the answer judged" in capsys.readouterr().err
    assert not (tmp_path / "maps").exists()


def test_a_module_is_known_by_its_weights_and_its_code(tmp_path):
    net, pictures = of_unit_pixels(Wrapped(small_cnn())), list(frames(4))
    answer = judged(model=net, images=pictures[:2], explainers="gradcam", settings={"choose.check": False})
    assert len(semcont.explain(answer, images=pictures[2:])) == 2
    semcont.save(answer, tmp_path)
    with pytest.raises(semcont.InputError, match="Give it again"):
        semcont.explain(tmp_path, images=pictures)
    assert len(semcont.explain(tmp_path, model=net, images=pictures, check=False)) == 4
    net.before = lambda batch: batch.flip(3)
    with pytest.raises(semcont.InputError, match="other scores"):
        semcont.explain(answer, images=pictures)
    net.net[0].bias.data += 1e-6
    with pytest.raises(semcont.InputError, match="network differs"):
        semcont.explain(answer, images=pictures)


@pytest.mark.parametrize(
    ("settings", "of_wider"),
    [({"text.column": "english"}, "a good plot"), ({"text.column": "2", "text.header_rows": 1}, "un bon film")],
)
def test_where_the_texts_lay_in_its_file_is_not_forced_on_another(settings, of_wider, tmp_path):
    files = {
        "first.csv": "text,english\nun film lent,a slow plot",
        "plain.txt": "slow, but good\ngood, but slow",
        "wider.csv": "Reviews\ntext;id;English\nun bon film;7;a good plot",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    settings = settings | {"model.returns": "logits"}
    answer = judged(model=sum_of_words, texts=tmp_path / "first.csv", explainers="occlusion", settings=settings)
    semcont.save(answer, tmp_path / "answer")

    def read(name):
        gallery = semcont.explain(tmp_path / "answer", model=sum_of_words, texts=tmp_path / name, check=False)
        return [one.name.partition(" ")[2] for one in gallery]

    assert read("first.csv") == ["a slow plot"]
    assert read("plain.txt") == ["slow, but good", "good, but slow"]
    assert read("wider.csv") == [of_wider]


def test_a_function_is_the_same_model_on_other_inputs():
    def loudness(waves):
        return np.stack([waves.std(axis=1), np.abs(waves).max(axis=1)], axis=1)

    waves = [np.random.default_rng(0).normal(0, 0.2, length) for length in (2000, 3000)]
    settings = {"model.returns": "value", "model.rate": 8000, "occluder.places": 3}
    of_sounds = judged(model=loudness, sounds=waves[:1], explainers="occlusion", settings=settings)
    assert semcont.explain(of_sounds, sounds=waves[1:], check=False)[0].score == pytest.approx(0.2, abs=0.02)
    of_texts = judged(
        model=sum_of_words, texts=["a slow plot"], explainers="lime", settings={"model.returns": "logits"}
    )
    assert semcont.explain(of_texts, texts=["truly good"])[0].words == ["truly", "good"]
    with pytest.raises(semcont.InputError, match="other scores"):
        semcont.explain(of_texts, model=lambda texts: 2 * sum_of_words(texts), texts=["truly good"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{OLD} --texts good", "about pictures"),
        (f"{OLD}", "about pictures"),
        (f"{OLD} --images face --runner-up", "no runner-up"),
        (f"{OLD} --images face --target hats", "no class"),
        ("--images face", "Give an answer"),
        ("--model glasses --images face --explainers gradcam,rise --no-check", "the check is off"),
        ("--model keywords --sounds left --explainers gradcam", "does not explain sounds"),
    ],
)
def test_a_mistake_is_named(words, message, tmp_path, capsys):
    assert main(["explain", *words.split(), "--out", str(tmp_path / "maps")]) == 2
    assert message in capsys.readouterr().err


def test_without_a_winner_she_must_name_an_explainer(tmp_path):
    (tmp_path / "answer.json").write_text(json.dumps(json.loads((OLD / "answer.json").read_text()) | {"use": None}))
    with pytest.raises(semcont.InputError, match="trusts no explainer"):
        semcont.explain(tmp_path, images="face")
    assert semcont.explain(tmp_path, images="face", explainers="hirescam")[0].explainer == "hirescam"


def test_the_runner_up_works_in_another_way_and_was_not_refused():
    answer = semcont.load(OLD)
    merits = {"gradcam": (0.8, True), "hirescam": (0.8, None), "lime": (0.7, False), "rise": (0.6, None)}
    answer.explainers = {
        name: answer.explainers["gradcam"].model_copy(update={"merit": merit, "trusted": trusted})
        for name, (merit, trusted) in merits.items()
    }
    assert runner_up(answer) == "rise"
