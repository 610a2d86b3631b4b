"""Signals and tables on the pages."""

import numpy as np
import onnx
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.tree import DecisionTreeClassifier

import semcont

from visitor import Visitor, file


@pytest.mark.parametrize(("example", "words"), [("A heartbeat", "raised ST segment"), ("A wine", "proline")])
def test_the_examples(example, words, visitor):
    assert words in visitor.press(example).finish().text
    assert ("weight along the series" in visitor.text) == (example == "A wine")


def test_she_picks_the_columns_chooses_and_explains(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 4)).round(2), columns=["id", "a, b", "c", "d"])
    rows = table[["d", "a, b", "c"]].to_numpy("f4")
    onnx.save(to_onnx(DecisionTreeClassifier(random_state=0).fit(rows, table.d > 0), rows[:1]), tmp_path / "m.onnx")
    visitor = Visitor("pages/choose.py").set("Input", "table").set("Model", "Upload an ONNX model")
    visitor.upload("Model file", tmp_path / "m.onnx").set("Table", "Upload a table")
    visitor.upload("Table file", file("rows.csv", table.to_csv(index=False, sep=";", decimal=",").encode()))
    assert "does not say which" in visitor.text
    visitor.set("Columns", ["d", "2", "c"]).press("Choose an explainer").finish()
    answer = semcont.load(visitor.folder("answer"))
    assert answer.firm and answer.exhibits.marked[answer.use][0].map.names == ["d", "a, b", "c"]
    assert "9 rows" in visitor.press("Explain the rows you chose with").finish().text
