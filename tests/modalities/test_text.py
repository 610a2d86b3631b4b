"""Words, edits, and the verdict on a series of sentences."""

from itertools import combinations, pairwise
from math import factorial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import semcont
from semcont import InputError
from semcont.modalities.text.variations import Blend, Typos
from semcont.modalities.text.words import TextReference, split
from semcont.report import figures, page
from semcont.report.view import View
from semcont.verdict.aligning import columns_of

from texts import SENTENCE, WEIGHTS, sum_of_words

HIDING = ("rise", "lime", "kernelshap", "occlusion")
LOGITS = {"model.returns": "logits"}
LOG_ODDS = {f"{name}.score": "log_odds" for name in ("rise", "lime", "kernelshap", "occluder")}


def run(explainers=("occlusion",), model=sum_of_words, **more):
    asked = {} if "series" in more else {"text": SENTENCE, "variation": "typos"}
    more["settings"] = LOGITS | more.get("settings", {})
    return semcont.run(semcont.Experiment(model=model, explainers=explainers, **asked | more))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It isn't half-bad, at $3.50!", ["It", "isn't", "half-bad", "at", "3.50"]),
        ("\u8fd9\u90e8film\u5f88\u597d\u3002", ["\u8fd9", "\u90e8", "film", "\u5f88", "\u597d"]),
        ("\u05e1\u05e8\u05d8 \u05d8\u05d5\u05b9\u05d1", ["\u05e1\u05e8\u05d8", "\u05d8\u05d5\u05b9\u05d1"]),
        ("\u0905\u091a\u094d\u091b\u0940 \u0939\u0948", ["\u0905\u091a\u094d\u091b\u0940", "\u0939\u0948"]),
        (
            "ok\U0001f44d\U0001f3fd\U0001f469\u200d\U0001f52c",
            ["ok", "\U0001f44d\U0001f3fd", "\U0001f469\u200d\U0001f52c"],
        ),
    ],
)
@pytest.mark.parametrize("variation", ["typos", "filler"])
def test_the_words_are_the_readers_in_any_script(text, words, variation):
    trace = run(text=text, variation=variation, model=lambda texts: np.array([len(one) - 5.0 for one in texts]))
    assert (trace.words.tolist(), trace.texts[0], len(set(trace.texts))) == (words, text, 9)


@given(st.text())
def test_no_character_is_lost_in_cutting(text):
    assert "".join("".join(place[:3]) for place in split(text)) == text


@given(st.lists(st.lists(st.sampled_from(["a", "b", "ab", "cd"]), max_size=6), min_size=1, max_size=5))
def test_aligning_keeps_each_sentences_order(sentences):
    columns, count = columns_of(sentences)
    assert [len(one) for one in columns] == [len(one) for one in sentences]
    assert all(one == sorted(set(one)) for one in columns) and {n for one in columns for n in one} == set(range(count))


def test_a_replaced_word_keeps_its_column_and_an_inserted_one_gets_its_own():
    lines = ["a good film", "a very goood film", "a bad film", "a very bad film"]
    assert columns_of([line.split() for line in lines])[0] == [[0, 2, 3], [0, 1, 2, 3], [0, 2, 3], [0, 1, 2, 3]]


def test_kernelshap_is_the_shapley_value():
    def model(texts):
        return np.sin(sum_of_words(texts)) + 2 * np.array([("but" in text) * ("good" in text) for text in texts])

    words = SENTENCE.split()

    def worth(members):
        return expit(model([" ".join(words[n] for n in sorted(members))])[0])

    def value(own):
        others, count = set(range(len(words))) - {own}, len(words)
        return sum(
            factorial(size) * factorial(count - size - 1) / factorial(count) * (worth({*some, own}) - worth(some))
            for size in range(count)
            for some in combinations(others, size)
        )

    trace = run(["kernelshap"], model, steps=1, target=1)
    np.testing.assert_allclose(trace.maps["kernelshap"][0], [value(own) for own in range(len(words))], atol=1e-7)


@pytest.mark.parametrize("count", [7, 24])
def test_every_explainer_ranks_the_words_of_a_sum_as_its_weights(count):
    weights = dict(
        zip((f"w{n}" for n in range(count)), np.random.default_rng(0).permutation(count) / 4 - 2, strict=True)
    )

    def model(texts):
        return np.array([sum(weights.get(word, 0) for word in text.split()) for text in texts], float)

    trace = run(HIDING, model, text=" ".join(weights), steps=1, target=1, settings=LOG_ODDS)
    for name in HIDING:
        assert np.argsort(trace.maps[name][0]).tolist() == np.argsort(list(weights.values())).tolist(), name


@pytest.mark.parametrize("variation", ["typos", "filler", "synonyms"])
def test_edits_are_cumulative_and_seeded_whatever_the_steps(variation):
    def texts(steps, seed=0):
        return run(
            variation=variation, steps=steps, settings={f"{variation}.end": 4, f"{variation}.seed": seed}
        ).texts.tolist()

    assert texts(4)[::2] == texts(2) != texts(2, seed=1)
    words = run(variation=variation, steps=4, settings={f"{variation}.end": 4}).frames["word"]
    assert [(first != second).sum() for first, second in pairwise(words)] == [1] * 4


def test_a_synonym_can_be_vetoed_or_given(tmp_path):
    def last(**settings):
        return run(
            text="A GOOD Film.",
            variation="synonyms",
            settings={f"synonyms.{key}": value for key, value in settings.items()},
        ).texts[-1]

    (tmp_path / "mine.csv").write_text("film;flick\r\n\r\n", encoding="utf-16")
    assert last() == "A DECENT Movie."  # once every word has had its first, each takes its next
    assert [last(end=2), last(veto="Fine; film"), last(lexicon=tmp_path / "mine.csv")] == [
        "A FINE Movie.",
        "A DECENT Film.",
        "A GOOD Flick.",
    ]
    with pytest.raises(InputError, match="No synonym is known"):
        last(veto="good film")


def test_weight_on_an_inserted_word_counts_as_change_and_is_saved(tmp_path):
    def on_filler(predict, frame, target):
        return [WEIGHTS.get(word, 1.0) for word in frame.words]

    trace = run(
        [on_filler, "rise"], variation="filler", settings=LOG_ODDS | {"rise.estimator": "plain", "rise.masks": 4000}
    )
    distances = semcont.score(trace).distances
    assert (np.diff(distances["on_filler"]["msd"]) > 0).all()
    assert distances["rise"]["msd"].max() < 0.02  # whose weightless words lie far from zero
    semcont.save(trace, tmp_path)
    arrays = np.load(tmp_path / "trace.npz")
    assert arrays["words"].tolist() == SENTENCE.split() and arrays["texts"].shape == (9,)
    np.testing.assert_array_equal(arrays["map_on_filler"], [[WEIGHTS[word] for word in SENTENCE.split()]] * 9)
    np.testing.assert_equal(semcont.load(tmp_path).maps, trace.maps)


def test_a_step_is_judged_against_the_model():
    def jumpy(predict, frame, target):
        weights = np.array([WEIGHTS.get(word, 0) for word in frame.split()]) * (2 * target - 1)
        return weights + 3 * ("filmm" in frame) * (np.arange(len(weights)) == 0)

    endings = ["good film", "good flm", "good filmm", "good filmm .", "bad filmm", "bad filmm!"]
    scores = semcont.score(
        run([*HIDING, jumpy], series=[f"the plot was truly {one}" for one in endings], settings=LOG_ODDS)
    )
    for name in HIDING:
        verdict = scores.verdicts[name]
        assert (verdict.label, verdict.excused[0]["frame"]) == ("continuous", 4), name
        assert "the model's own evidence changes in the same way" in verdict.sentence
    # At frame 4 the map's range changes, so once it is scaled, its false weight moves again.
    assert [jump["frame"] for jump in scores.verdicts["jumpy"].jumps] == [2, 4]
    assert list(scores.controls) == ["control_length", "control_position", "control_lexicon"]
    assert not any(one.trusted for one in scores.controls.values())


def test_ragged_maps_are_scored_by_their_tokens():
    tokens = [["a", "good", "film"], ["a", "good", "old", "film"], *[["a", "bad", "old", "film"]] * 4]
    maps = {"mine": [[0, 1, 0.5], [0, 1, 0.2, 0.5], *[[0, -1, 0.2, 0.5]] * 4]}

    def scores(chances):
        return semcont.score_arrays(
            maps, tokens=tokens, probabilities=[[1 - one, one] for one in chances], normalisation="raw"
        )

    following = scores([0.9, 0.9, 0.1, 0.1, 0.1, 0.1])
    np.testing.assert_allclose(following.distances["mine"]["msd"][:3], [0, 0.04 / 4, 4.04 / 4])
    assert (following.verdicts["mine"].label, scores([0.9] * 6).verdicts["mine"].label) == (
        "cannot tell",
        "not continuous",
    )
    with pytest.raises(InputError, match="input 1, which has 4 tokens"):
        semcont.score_arrays({"mine": [[0, 1, 2]] * 6}, tokens=tokens)


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-le", "\r")]
)
def test_a_file_is_wide_as_people_save_it(encoding, end, tmp_path):
    lines = ["Le caf\u00e9 \u00e9tait tr\u00e8s bon, good;", "Le caf\u00e9 \u00e9tait d\u00e9j\u00e0 froid, bad"]
    (tmp_path / "S.TXT").write_bytes(end.join(["", f" {lines[0]} ", "", lines[1], ""]).encode(encoding))
    assert run(series=tmp_path / "S.TXT").texts.tolist() == lines


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"text": " \n"}, "is empty"),
        ({"text": "?!"}, "no words"),
        ({"text": "word " * 1001}, "limit of 1,000 words"),
        ({"variation": "blend"}, "this model shows none"),
        ({"variation": "rotation"}, "Choose from: typos"),
        ({"image": "cat"}, "only one of"),
        ({"model": "shapes"}, "takes no text"),
        ({"settings": {"model.hide": "mask"}}, "no mask token"),
    ],
)
def test_a_mistake_is_named(more, words):
    with pytest.raises(InputError, match=words):
        run(**more)


def test_markup_stays_text_and_every_export_draws_any_script():
    text = "<img src=x onerror=alert(1)> </script> $good$ \u05d8\u05d5\u05d1 \u597d"
    trace = run(text=text, steps=2)
    scores = semcont.score(trace)
    html = page.report(trace, scores)
    assert (
        "<img src=x" not in html and html.count("</script>") == html.count("<script") and '<ins class="changed"' in html
    )
    assert figures.slide(trace, scores, "png", View()).startswith(b"\x89PNG") and figures.animation(
        trace, View()
    ).startswith(b"GIF")


def test_choose_tells_an_honest_explainer_from_an_impostor():
    def length(predict, frame, target):
        return [len(word) for word in frame.words]

    texts = [
        "the plot was truly good",
        "slow but truly good",
        "the plot was bad",
        "truly slow bad plot",
        "/but the good was good",
    ]
    answer = semcont.choose(
        model=sum_of_words,
        texts=texts,
        explainers=["occlusion", length],
        seconds=60,
        settings=LOGITS | {"occluder.score": "log_odds"},
    )
    assert (answer.use, answer.explainers["length"].trusted) == ("occlusion", False)
    assert answer.explainers["occlusion"].merit > 0.9 and {case.variation for case in answer.series} == {"typos"}
    assert "sentences" in answer.sentence and "picture" not in str(answer)


def test_an_edit_changes_no_number_and_a_blend_keeps_its_capital():
    reference = TextReference(split("Good film of 2024"))
    assert {frame["word"][3] for frame in Typos(end=12).series(reference, 12).frames} == {"2024"}
    assert Blend().pair(reference) == (0, "Bad")
