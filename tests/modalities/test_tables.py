"""Tables: matching columns, hiding them, varying a row, and files as people save them."""

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.modalities.cells import number

from helpers import shared

BARE = {"evidence.deletion": False}
PENGUINS = "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"
RNG = np.random.default_rng(0)
PEOPLE = pd.DataFrame(
    {
        "age": RNG.integers(18, 80, 60),
        "income (k)": RNG.uniform(900, 5000, 60).round(1),
        "town": RNG.choice(["Bern", "Zürich", "None"], 60),
        "site": RNG.choice([10, 20, 40], 60),
    }
)
OLD_OR_IN_BERN = np.where((PEOPLE.age > 55) | (PEOPLE.town == "Bern"), "yes", "no")


def pipeline(last=None):
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["town"]), (StandardScaler(), ["age", "income (k)", "site"])
    )
    return make_pipeline(steps, LogisticRegression() if last is None else last).fit(PEOPLE, OLD_OR_IN_BERN)


FITTED = pipeline()


def run(model=FITTED, settings=(), **more):
    given = {"table": PEOPLE, "row": 2, "variation": "blend", "steps": 1, "explainers": "kernelshap"} | more
    return semcont.run(semcont.Experiment(model=model, settings=BARE | dict(settings), **given))


@pytest.fixture(scope="module")
def clean():
    return run()


def test_the_penguins_get_their_right_values_and_shaps():
    import shap

    model, file, told = shared("real/penguins.onnx"), shared("real/penguins.csv"), {"table.columns": PENGUINS}
    whole = pd.read_csv(file).dropna(subset=PENGUINS.split(","))
    with pytest.raises(InputError, match="takes 4 columns, and does not say which"):
        run(model, table=file)
    with pytest.raises(InputError, match="Row 3 has no value for 'bill_length_mm'"):
        run(model, told, table=file, row=3)
    trace = run(model, told | {"table.background_rows": 400}, table=file, row=0)
    np.testing.assert_allclose(trace.probabilities[0], [0.7414, 0.1551, 0.1034], atol=1e-4)
    session, rows = onnxruntime.InferenceSession(model), whole[PENGUINS.split(",")].to_numpy()
    exact = shap.explainers.Exact(
        lambda some: session.run(None, {"input_1": some.astype("f4")})[0].astype("f8"),
        shap.maskers.Independent(rows, 400),
    )
    np.testing.assert_allclose(trace.maps["kernelshap"][0], exact(rows[:1]).values[0, :, 0], atol=1e-6)
    every = run(model, told, series=whole, modality="table", table=None, row=None, variation=None, steps=None)
    assert (every.predicted == whole.species.map({"Adelie": 0, "Chinstrap": 1, "Gentoo": 2})).sum() == 233


def test_a_linear_models_values_are_its_weights_times_the_gaps_from_the_mean():
    rows = PEOPLE.drop(columns="town")
    fitted = LinearRegression().fit(rows, rows @ [2, 0.01, -1])
    trace = run(fitted, explainers="kernelshap occlusion", table=PEOPLE.iloc[:, ::-1])
    for maps in trace.maps.values():
        np.testing.assert_allclose(maps[0], (rows.iloc[2] - rows.mean()) * [2, 0.01, -1], atol=1e-6)
    assert trace.columns.tolist() == list(rows) and trace.values[0, 0] == pytest.approx(fitted.predict(rows)[2])


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SHOUTED = PEOPLE.rename(columns=str.upper).assign(TOWN=PEOPLE.town.str.upper() + " ")
IN_GERMAN = PEOPLE.assign(**{"income (k)": PEOPLE["income (k)"].map(german)})
FILES = {
    "plain": PEOPLE.to_csv(index=False).encode(),
    "with_index": PEOPLE.to_csv().encode("utf-8-sig"),
    "of_r": PEOPLE.to_csv(index_label=False, sep="\t").encode("utf-16"),
    "shouted": SHOUTED.iloc[:, ::-1].to_csv(index=False).encode(),
    "excel": (
        "Survey 2024, all towns;;;\r\n;;;\r\n"
        + PEOPLE.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n;;;\r\n")
        + "Source: our own count;;;\r\n"
    ).encode("cp1252"),
    "thousands": IN_GERMAN.assign(day="01.02.2024").to_csv(index=False, sep=";").encode(),
    "quoted": IN_GERMAN.to_csv(index=False).encode(),
    "english": PEOPLE.assign(**{"income (k)": PEOPLE["income (k)"].map("{:,}".format)}).to_csv(index=False).encode(),
    "units": PEOPLE.to_csv(index=False).replace("\n", "\n(years),(CHF),,\n", 1).encode(),
}


@pytest.mark.parametrize("kind", [*FILES, "workbook"])
def test_a_file_as_people_save_it_gives_the_clean_result(kind, clean, tmp_path):
    if kind == "workbook":
        PEOPLE.to_excel(path := tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    else:
        (path := tmp_path / "a.csv").write_bytes(FILES[kind])
    trace = run(table=path)
    np.testing.assert_allclose(trace.maps["kernelshap"], clean.maps["kernelshap"], atol=1e-9)
    np.testing.assert_allclose(trace.probabilities[0], FITTED.predict_proba(PEOPLE)[2])


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        *(("3,750", *one) for one in ((",", 3.75), (".", 3750))),
        *((cell, ".", 1234.5) for cell in ("1.234,5", "1,234.5", "1 234,5", "1'234.5", "1,2345E3")),
        *((cell, ".", np.nan) for cell in ("1.2.2020", "<5", "12%", "1,23,4.5")),
        ("\u22120,125", ".", -0.125),
        ("TRUE", ".", 1),
    ],
)
def test_numbers_as_people_spell_them(cell, decimal, value):
    np.testing.assert_equal(number(cell, decimal), value)


@pytest.mark.parametrize("options", [{}, {"zipmap": False}])
def test_its_export_with_an_input_for_each_column_gives_the_same(options, clean, tmp_path):
    example = PEOPLE.astype({"age": "f4", "site": "f4", "income (k)": "f4", "town": object})
    onnx.save(to_onnx(FITTED, example[:1], options=options or None), tmp_path / "m.onnx")
    trace = run(tmp_path / "m.onnx", table=SHOUTED.iloc[:, ::-1])
    np.testing.assert_allclose(trace.maps["kernelshap"], clean.maps["kernelshap"], atol=1e-5)
    assert trace.labels == ["no", "yes"]


def test_columns_are_never_guessed():
    rows = PEOPLE.drop(columns="town")
    nameless = LogisticRegression(max_iter=1000).fit(rows.to_numpy(), OLD_OR_IN_BERN)
    for told, table, words in (
        (None, rows, "does not say which"),
        ("age,site", rows, "takes 3 columns, and table.columns names 2"),
        ("age,age,site", rows, "twice"),
        ("age,pay,site", rows, "no column 'pay'"),
        ("age,town,site", PEOPLE, "a number for 'town', which holds texts"),
    ):
        with pytest.raises(InputError, match=words):
            run(nameless, {"table.columns": told}, table=table)
    by_name, bare = run(nameless, {"table.columns": ["Age", "2", "site"]}), run(nameless, table=rows.to_numpy())
    np.testing.assert_array_equal(by_name.maps["kernelshap"], bare.maps["kernelshap"])
    with pytest.raises(InputError, match="no column 'town'"):
        run(table=rows)


def test_a_row_with_a_gap_is_named_and_left_out_unless_the_model_takes_it(tmp_path):
    table = PEOPLE.astype({"age": object, "town": "category"})[:12]
    table.loc[1, "age"], table.loc[4, "age"] = np.nan, "<18"
    with pytest.warns(UserWarning, match="row 1"):
        maps = semcont.explain(model=FITTED, table=table, explainers="occlusion")
    assert len(maps) == 10 and "'<18' for 'age'" in maps.left_out["row 4"] and maps[0].columns == list(PEOPLE)
    table = PEOPLE.astype({"town": "category"}).assign(age=PEOPLE.age.mask(PEOPLE.index % 7 == 2))
    boosted = HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=3).fit(table, OLD_OR_IN_BERN)
    np.testing.assert_allclose(run(boosted, table=table).probabilities[0], boosted.predict_proba(table)[2])


def test_every_row_that_the_model_gets_is_one_that_her_data_could_hold():
    seen, selecting = [], make_column_selector(dtype_include="int64")

    def model(rows):
        assert selecting(rows) == ["age", "site"]
        seen.append(rows)
        return FITTED.predict_proba(rows)

    blend = run(model, {"blend.row": 5}, steps=7, explainers="rise lime occlusion")
    assert blend.numbers[-1, 1] == PEOPLE["income (k)"][5] and blend.categories[-1, 2] == PEOPLE.town[5]
    sweep = run(model, {"column.name": "AGE", "column.end": "60"}, variation="column", steps=7)
    assert (sweep.numbers[-1, 0], sweep.thetas[-1]) == (60, 60 - PEOPLE.age[2])
    assert (np.ptp(sweep.numbers[:, [1, 3]], axis=0) == 0).all()
    tour = run(model, {"column.name": "town"}, variation="column", steps=4)
    assert set(tour.categories[:, 2]) == set(PEOPLE.town)
    rows = pd.concat(seen)
    assert set(rows.town) == set(PEOPLE.town) and set(rows.site) == {10, 20, 40} and rows.age.between(18, 79).all()
    with pytest.raises(InputError, match=r"'age' is from 18 to 7\d"):
        run(settings={"column.name": "age", "column.end": 200}, variation="column")


def test_a_map_that_steps_with_a_forest_has_not_jumped_and_one_that_steps_alone_has():
    def alone(predict, row, target):
        return np.array([1.0, 0, 0, 0] if row.age[0] < 35 else [0, 0, 0, 1])

    forest = pipeline(RandomForestClassifier(5, max_features=None, random_state=0))
    row = int(PEOPLE.age.where(PEOPLE.town != "Bern").idxmin())
    trace = run(forest, {"column.name": "age"}, row=row, variation="column", steps=12, explainers=["kernelshap", alone])
    verdicts = semcont.score(trace).verdicts
    assert np.abs(np.diff(trace.outputs)).max() > 0.5 and np.ptp(trace.maps["kernelshap"][:, 0]) > 0.5
    assert (verdicts["kernelshap"].label, verdicts["kernelshap"].jumps) == ("continuous", [])
    assert verdicts["alone"].label == "not continuous"


def test_from_an_answer_to_one_new_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = PEOPLE.rename(columns={"site": "<i>=site"})
    named.to_csv("people.csv", index=False)
    named[2:3].to_csv("new.csv", index=False, sep=";")
    rows = PEOPLE.drop(columns="town").to_numpy("f4")
    onnx.save(to_onnx(RandomForestClassifier(9, random_state=0).fit(rows, PEOPLE.age > 50), rows[:1]), "m.onnx")
    given = ["--model", "m.onnx", "--table", "people.csv", "--set", "table.columns=1,2,4"]
    assert main(["choose", *given, "--out", "answer", "--export"]) == 0
    assert semcont.load("answer").firm
    (one,) = semcont.explain("answer", table="new.csv", out="maps")
    assert one.trusted and one.map.argmax() == 0 and one.columns[2] == "<i>=site"
    with pytest.raises(InputError, match=r"table\.background"):
        semcont.explain(model="m.onnx", table="new.csv", settings={"table.columns": "1,2,4"})
    assert main(["run", *given, "--row", "2", "--variation", "column", "--out", "run"]) == 0
    arrays, report = np.load("run/trace.npz"), (tmp_path / "run/report.html").read_text()
    assert arrays["map_lime"].shape == (11, 3) and arrays["columns"].tolist() == one.columns
    assert "<i>=site" not in report and "weight along the series" in report
    change = semcont.compare(
        models=["m.onnx"] * 2, table=named[:3], explainers="lime", settings={"table.columns": "1,2,4"}
    )
    assert [one.likeness for one in change.changes] == pytest.approx([1] * 3)
