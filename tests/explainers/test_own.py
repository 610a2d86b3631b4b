"""Anyone's explainer: a function, or maps computed elsewhere."""

import numpy as np
import pytest
import torch

import semcont
from semcont import InputError
from semcont.cli import main

from helpers import frames, text_of


def run(*explainers):
    return semcont.run(
        semcont.Experiment(model="shapes", image="triangle", variation="blur", steps=2, explainers=explainers)
    )


def test_a_function_gets_the_model_and_is_scored_like_the_rest(tmp_path, capsys):
    def halves(predict, frame, target):
        left, right = frame.copy(), frame.copy()
        left[:, :32], right[:, 32:] = 1, 1
        frame[:] = 0  # must not reach the series
        return np.repeat(predict([left, right])[:, target], 32) * np.ones((64, 1))

    trace = run("gradcam", halves)
    hidden = trace.frames[:1].copy()
    hidden[0, :, :32] = 1
    expected = semcont.run(semcont.Experiment(model="shapes", series=np.repeat(hidden, 2, 0), explainers=["gradcam"]))
    assert trace.maps["halves"][0, 0, 0] == pytest.approx(expected.probabilities[0, 1], rel=1e-4)
    semcont.save(trace, tmp_path)
    assert list(semcont.score(semcont.load(tmp_path)).verdicts) == ["gradcam", "halves"]
    assert main(["run", str(tmp_path / "run.json"), "--out", str(tmp_path)]) == 2
    assert "from Python" in capsys.readouterr().err


def test_a_function_is_never_cached_and_gets_seeds_for_its_noise_floor():
    for offset in (0, 5):

        def rise(predict, frame, target, seed, offset=offset):
            return torch.full((3, 8, 8), float(seed + offset), requires_grad=True)

        trace = run(rise)
        assert (trace.maps["own_rise"].mean(), trace.repeats["own_rise"][0].mean()) == (3 * offset, 3 * (1 + offset))


def test_a_bad_function_is_named_and_the_rest_run():
    trace = run(lambda p, f, t: np.ones(5), lambda p, f, t: 1 / 0, lambda p, f, t: f * np.nan, "gradcam")
    assert list(trace.maps) == ["gradcam"]
    for text, cause in zip(trace.failures.values(), ("shape (5,)", "division", "NaN"), strict=True):
        assert cause in text
    with pytest.raises(InputError, match="predict, frame, target"):
        run(lambda frame: frame)


@pytest.mark.parametrize("fit", ["crop", "pad", "stretch"])
@pytest.mark.parametrize("shrink", [1, 2])
def test_given_maps_are_cropped_as_their_frames_are(fit, shrink, tmp_path):
    wide = frames(3, 128, 1)[:, :96, :, 0]
    coarse = wide.reshape(3, 96 // shrink, shrink, -1, shrink).mean(axis=(2, 4))
    np.savez(tmp_path / "s.npz", frames=wide, **{"map_My <b>Map": 1000 + coarse.astype(float)})
    job = semcont.Experiment(model="shapes", series=tmp_path / "s.npz", explainers=[], settings={"image.fit": fit})
    trace = semcont.run(job)
    inner = np.s_[:, 8:56] if fit == "pad" else np.s_[:]
    np.testing.assert_allclose(trace.maps["my_b_map"][inner] - 1000, trace.frames[..., 0][inner], atol=0.03)
    assert trace.findings["my_b_map"].as_marks()


def test_maps_in_a_file_of_their_own_and_a_destination(tmp_path, capsys):
    maps = np.random.default_rng(0).random((3, 1, 64, 64))
    np.savez(tmp_path / "s.npz", frames=frames(3, 80)[:, :60], destination="Triangle")
    np.save(tmp_path / "lime.npy", maps)
    job = [
        "run",
        "--model",
        "shapes",
        "--series",
        str(tmp_path / "s.npz"),
        "--out",
        str(tmp_path),
        "--explainers",
        "none",
    ]
    assert main([*job, "--set", f"series.maps={tmp_path / 'lime.npy'}"]) == 0
    trace = semcont.load(tmp_path)
    np.testing.assert_array_equal(trace.maps["own_lime"], maps[:, 0])
    assert (trace.changes_class, trace.target) == (True, 1)
    assert "cover what the model sees" in capsys.readouterr().err

    for bad, cause in ((maps[:2], "(3, height, width)"), (maps[..., :20], "proportions"), (maps * np.inf, "NaN")):
        np.save(tmp_path / "lime.npy", bad)
        assert main([*job, "--set", f"series.maps={tmp_path / 'lime.npy'}"]) == 2
        assert cause in capsys.readouterr().err
    assert main(job) == 2
    assert "brings no maps" in capsys.readouterr().err


def test_the_names_of_maps_survive_as_text(tmp_path, capsys):
    names = {"猫": "猫", "Größe": "Größe", "पत्ता": "पत्ता", "A": "A", "a": "a", "Mine": "mine", "=1+1": "own_1_1"}
    maps = {name: np.random.default_rng(seed).random((3, 64, 64)) for seed, name in enumerate(names)}
    np.savez(tmp_path / "s.npz", frames=frames(3, 64), **{f"map_{name}": values for name, values in maps.items()})
    out = tmp_path / "out"
    assert main(["run", "--model=shapes", f"--series={tmp_path / 's.npz'}", "--explainers=none", f"--out={out}"]) == 0
    printed, trace = capsys.readouterr(), semcont.load(out)
    table, report = ((out / name).read_text(encoding="utf-8") for name in ("correlations.csv", "report.html"))
    for given, name in names.items():
        np.testing.assert_array_equal(trace.maps[name], maps[given])
        assert f"\n{name}: " in printed.out and f"\n{name},theta," in table and f" {name} " in text_of(report)
    assert "'=1+1' are called own_1_1" in printed.err


def test_maps_of_one_name_in_two_files_are_both_kept(tmp_path):
    first, second = np.random.default_rng(0).random((2, 3, 64, 64))
    np.savez(tmp_path / "s.npz", frames=frames(3, 64), map_mine=first)
    np.save(tmp_path / "mine.npy", second)
    settings = {"series.maps": tmp_path / "mine.npy"}
    trace = semcont.run(semcont.Experiment(model="shapes", series=tmp_path / "s.npz", explainers=[], settings=settings))
    np.testing.assert_equal(trace.maps, {"mine": second, "own_mine": first})


def test_the_names_of_functions_survive_as_text(tmp_path):
    functions = [lambda predict, frame, target: frame for _ in range(3)]
    for function, name in zip(functions, ("猫", "犬", "Mine"), strict=True):
        function.__name__ = name
    semcont.save(run(*functions), tmp_path)
    assert list(semcont.load(tmp_path).maps) == ["猫", "犬", "mine"]


def test_arrays_are_scored_in_their_own_type_and_within_limits():
    along = np.linspace(*np.random.default_rng(0).integers(-128, 128, (2, 12)), 9).astype(np.int8)
    for maps in (along, along > 0, along.astype(np.float16)):
        assert semcont.score_arrays({"a": maps}).verdicts == semcont.score_arrays({"a": maps.astype(float)}).verdicts
    for shape in ((3, 40_000, 40_000), (10**9, 8)):
        with pytest.raises(InputError, match="at most 10,000,000 values"):
            semcont.score_arrays({"a": np.broadcast_to(np.uint8(1), shape)})
