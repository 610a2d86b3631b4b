"""The one reader of tables, which class names, true classes and texts share."""

import csv
import io

import openpyxl
import pytest

from semcont import InputError
from semcont.core.table_files import read_rows
from semcont.models.labels.names import read_labels
from semcont.questions.study.plan import Member
from semcont.questions.study.truth import read_truth

ROWS = [["Films, May 2024"], ["id", "text", "score"], ["0", "'Tis fine, isn't it?", "0,5"], ["1", 'A "no"; no', "1,5"]]


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(("encoding", "hint"), [("utf-8", ""), ("utf-8-sig", "sep={}\r\n"), ("utf-16", "\n\n")])
def test_any_separator_gives_the_same_rows(separator, encoding, hint, tmp_path):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([*ROWS[:3], ["", "", ""], *ROWS[3:]])
    (tmp_path / "a.csv").write_bytes((hint.format(separator) + text.getvalue()).encode(encoding))
    assert read_rows(tmp_path / "a.csv", "table", 10**6) == ROWS


def test_a_typed_space_after_a_quoted_cell_does_not_keep_its_quotes(tmp_path):
    (tmp_path / "a.csv").write_text('"cat" ,0\n"dog" ,1\n')
    assert read_rows(tmp_path / "a.csv", "table", 10**6) == [["cat", "0"], ["dog", "1"]]


def test_class_names_and_true_classes_may_be_in_excel(tmp_path):
    labels = workbook(tmp_path / "labels.xlsx", [["Animals"], [], ["name", "id"], ["tench, Tinca", 1], ["cat", 0]])
    assert read_labels(labels, 2) == ["cat", "tench, Tinca"]
    truth = workbook(tmp_path / "truth.xlsx", [["file", "label"], ["a.png", "dog"], ["b.png", 0]])
    members = [Member(name, name, name) for name in ("a.png", "b.png")]
    assert read_truth(truth, members, ["cat", "dog"], 2) == ({"a.png": 1, "b.png": 0}, [])
    with pytest.raises(InputError, match=r"several sheets\. Keep only one"):
        read_labels(workbook(labels, [["cat"], ["dog"]], [["fox"], ["owl"]]), 2)


def test_one_far_cell_does_not_fill_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD100000"] = "cat", "dog"
    book.save(tmp_path / "a.xlsx")
    assert [row[-1] for row in read_rows(tmp_path / "a.xlsx", "table", 10**6)] == ["cat", "dog"]
