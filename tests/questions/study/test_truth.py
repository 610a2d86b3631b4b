import pytest
from PIL import Image

from semcont import InputError
from semcont.cli import main
from semcont.core.tables import TruthSettings
from semcont.questions.study import saved
from semcont.questions.study.plan import Member
from semcont.questions.study.truth import read_truth


def truth_of(
    tmp_path, content, names=("a/one.png", "b/007.jpg", "caf\xe9.png"), labels=("no glasses", "glasses"), **settings
):
    (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    members = [Member(name, name, name) for name in names]
    truth, notes = read_truth(tmp_path / "t.csv", members, labels, len(labels or "ab"), TruthSettings(**settings))
    return [truth.get(name) for name in names], notes


@pytest.mark.parametrize(
    "content",
    [
        "a/one.png,glasses\nb/007.jpg,no glasses\ncaf\xe9.png,glasses",
        "\ufeffsep=;\r\nMy faces;\r\n;\r\nFile;Class\r\nONE;Glasses \r\n7;no_glasses\r\ncafe\u0301;1,0\r\n",
        "file\tlabel\nC:\\data\\a\\one.png\tTRUE\n007.jpg\tno\ncaf\xe9.png\tyes\n".encode("utf-16"),
        ",class,name\n0,1,one.png\n1,0,007.jpg\n2,1,caf\xe9.png\n3,0,other.png\n".encode("cp1252"),
        "image,predicted class,true class\none,0,1\n007,1,0\ncaf\xe9,1,1\n",
        "one.png 1\n007.jpg 0\ncaf\xe9.png 1\n",
    ],
)
def test_truth_files_as_people_save_them(tmp_path, content):
    assert truth_of(tmp_path, content) == ([1, 0, 1], [])


def test_a_row_counter_is_not_taken_for_numbered_files(tmp_path):
    content = ",file,label\n0,1.png,1\n1,0.png,0\n"
    assert truth_of(tmp_path, content, ["0.png", "1.png"])[0] == [0, 1]


def test_series_without_a_truth_are_named(tmp_path):
    classes, notes = truth_of(tmp_path, "one,1\n007,\nelsewhere/caf\xe9.jpg,1")
    assert classes == [1, None, None] and "b/007.jpg, caf\xe9.png" in notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a/x,1\nb/x,2\n", "gives 'b/x' the class '2'"),
        ("a/x,1\na/x.png,0\n", "two different classes"),
        ("x.png,1\n", "fits a/x.png, b/x.png"),
        ("a/x,1,0\nb/x,0,0\n", "several columns"),
        ("y.png,1\n", "names none of the series"),
        ("a/x,\n", "no classes"),
        (b"PK\3\4\0\0", "no plain text"),
    ],
)
def test_doubtful_truth_files_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        truth_of(tmp_path, content, ["a/x.png", "b/x.png"])


def of_two(tmp_path, content, labels, **settings):
    return truth_of(tmp_path, content, ["a.png", "b.png"], labels.split("|") if labels else None, **settings)[0]


@pytest.mark.parametrize(
    ("content", "labels", "expected"),
    [
        ("file,diagnosis,predicted_label\na,cat,dog\nb,dog,dog", "cat|dog", [0, 1]),
        ("file,modelClass,Befund\na,1,0\nb,1,1", "cat|dog", [0, 1]),
        ("file.name,y_pred,y\nz,0,0\na,1,0\nb,1,1", "cat|dog", [0, 1]),
        ("file,fold,label,flipped\na,1,0,1\nb,0,1,1", "cat|dog", [0, 1]),
        ("No,file,class_id,class_name\n1,a,0,cat\n2,b,1,dog", "cat|dog", [0, 1]),
        ("file,glasses\na,yes\nb,no", "glasses|no glasses", [0, 1]),
        ("file,glasses\nz,NA\ny,yes\na,yes\nb,no", "glasses|bare", [0, 1]),
        ("file,HasGlasses?\na,TRUE\nb,FALSE", "glasses|bare", [0, 1]),
        ("file,glasses\na,1\nb,-1", "glasses|bare", [0, 1]),
        ("file,glasses\na,1\nb,0", "bare|glasses", [1, 0]),
        ("file,no_glasses\na,y\nb,n", "no glasses|glasses", [0, 1]),
        ("file,mask\na,yes\nb,no", "with_mask|without_mask", [0, 1]),
        ("file,rust\na,yes\nb,no", "diseased|no rust", [0, 1]),
        ("a,yes\nb,no", "glasses|no glasses", [0, 1]),
        ("file,tumour\na,yes\nb,no", "positive|negative", [0, 1]),
        ("file,tumour\na,yes\nb,no", None, [1, 0]),
        ("file,fox,cat,dog\na,1.0,0.0,0.0\nb,0.0,0.0,1.0", "cat|dog|fox", [2, 1]),
        ("a,NA\nb,dog", "cat|dog", [None, 1]),
        ("a,#N/A\nb,NaN", "cat|dog", [None, None]),
        ("a,none\nb,n/a", "mild|none", [1, None]),
        ("a,1\nb,3", "1|2|3", [0, 2]),
        ("a,0\nb,2", "1|2|3", [0, 2]),
        ("a,fern\nb,0", "moss, common moss|fern, common fern", [1, 0]),
        ("файл;диагноз\na;опухоль\nb;норма", "норма|опухоль", [1, 0]),
    ],
)
def test_the_column_and_its_meaning(tmp_path, content, labels, expected):
    assert of_two(tmp_path, content, labels) == expected


@pytest.mark.parametrize(
    ("content", "labels", "readings"),
    [
        ("file,Ann,label\na,cat,dog\nb,dog,dog", "cat|dog", {"column=Ann": [0, 1], "column=label": [1, 1]}),
        ("file,expert,cnn_label\na,0,1\nb,1,1", "cat|dog", {"column=expert": [0, 1], "column=cnn_label": [1, 1]}),
        ("file,Befund,KI\na,cta,dog\nb,dog,dog", "cat|dog", {"column=KI": [1, 1]}),
        ("a,1,0\nb,0,0", "cat|dog", {"column=2": [1, 0], "column=3": [0, 0]}),
        ("file,prediction\na,cat\nb,dog", "cat|dog", {"column=prediction": [0, 1]}),
        ("a,1\nb,2", "1|2|3", {"values=names": [0, 1], "values=indices": [1, 2]}),
        ("file,glasses\na,1\nb,0", "glasses|bare", {"yes='glasses'": [0, 1], "values=indices": [1, 0]}),
        ("file,fox\na,1\nb,0", "cat|dog|fox", {"values=indices": [1, 0]}),
        ("file,well\na,yes\nb,no", "no rust|rust", {"yes='no rust'": [0, 1], "yes='rust'": [1, 0]}),
    ],
)
def test_a_setting_decides_between_two_readings(tmp_path, content, labels, readings):
    with pytest.raises(InputError) as refusal:
        of_two(tmp_path, content, labels)
    for choice, expected in readings.items():
        setting, value = choice.split("=")
        assert f"truth.{choice}" in str(refusal.value) and f"truth.{setting}" in refusal.value.note.settings
        assert of_two(tmp_path, content, labels, **{setting: value}) == expected


OVERSIZED = {
    "ragged": "a,1\n" * 30_000 + "a," * 30_000,
    "long cell": "a," + "x" * 3_000_000,
    "long class": "a," + "x" * 100_000,
    "long path": "x/" * 60_000 + ",1",
    "many rows": "a\n" * 1_000_001,
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_oversized_tables_get_a_short_message(tmp_path, kind):
    with pytest.raises(InputError) as refusal:
        of_two(tmp_path, OVERSIZED[kind], "cat|dog")
    assert len(str(refusal.value)) < 400 and refusal.value.note.code


def test_another_reading_runs_no_series_again(tmp_path, capsys):
    (tmp_path / "images").mkdir()
    Image.radial_gradient("L").save(tmp_path / "images/a.png")
    (tmp_path / "truth.csv").write_text("file,Ann,Bo\na,circle,triangle\n")
    job = "study --model shapes --variation blur --steps 2 --explainers gradcam"
    paths = [
        "--images",
        str(tmp_path / "images"),
        "--truth",
        str(tmp_path / "truth.csv"),
        "--out",
        str(tmp_path / "out"),
    ]
    for truth, rater in enumerate(["Ann", "Bo"]):
        assert main([*job.split(), *paths, "--set", f"truth.column={rater}"]) == 0
        assert saved.load(tmp_path / "out").finished[0].truth == truth
    assert "1 series were already finished" in capsys.readouterr().err
