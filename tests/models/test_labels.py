import json

import numpy as np
import pytest

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.core.series import Series
from semcont.core.tables import LabelSettings
from semcont.engine.target import choose_target
from semcont.models.labels.names import check_count, names_in, parse_labels, problem_type, read_labels

from helpers import classifier, shared

NAMES = ["cat", "red fox", "éland"]


def read(tmp_path, text, classes=3, encoding="utf-8", **settings):
    (tmp_path / "labels.txt").write_bytes(text.encode(encoding))
    return read_labels(tmp_path / "labels.txt", classes, LabelSettings(**settings))


@pytest.mark.parametrize(
    "text",
    [
        "cat\nred fox\néland",
        "\r\n cat \r\n\r\nred fox\r\néland\r\n\r\n",
        "cat\rred fox\réland\r",
        "Label\ncat\nred fox\néland\n",
        "# my classes\ncat\nred fox\néland\n",
        '"cat",\n"red fox",\n"éland",\n',
        "cat, red fox, éland",
        "cat,0\nred fox,1\néland,2\n",
        "2;éland\n0;cat\n1;red fox\n",
        "1\tcat\n2\tred fox\n3\téland\n",
        "0 cat\n1 red fox\n2 éland\n",
        "0: cat\n1: red fox\n2: éland\n",
        "0.0,cat\n1.0,red fox\n2.0,éland\n",
        "0.000e+00,cat\n1.000e+00,red fox\n2E+00,éland\n",
        "sep=;\nAnimals of 2024;\n;\nINDEX;Name\n0;cat\n;\n1;red fox\n2;éland\n",
        "Tier,Nummer\ncat,0\nred fox,1\néland,2\n",
        ",name,index\n0,éland,2\n1,cat,0\n2,red fox,1\n",
        "count,wnid,name,id\n70,n01,cat,0\n20,n02,red fox,1\n50,n03,éland,2\n",
        "name,photos\ncat,70\nred fox,20\néland,50\n",
        "name,colour\ncat,black\nred fox,red\néland,tan\n",
        '["cat", "red fox", "éland"]',
        '{"2": "éland", "0": "cat", "1": "red fox"}',
        '{"éland": 2, "cat": 0, "red fox": 1}',
        '{"0": ["n1", "cat"], "1": ["n2", "red fox"], "2": ["n3", "éland"]}',
        '{"size": 3, "id2label": {"0": "cat", "1": "red fox", "2": "éland"}}',
        '[{"id": 1, "name": "red fox"}, {"id": 0, "name": "cat"}, {"id": 2, "name": "éland"}]',
        "cat,120\nred fox,80\néland,95\n",
        "cat,0.5\nred fox,0.25\néland,0.25\n",
        "cat,120\nred fox,NA\néland,95\n",
        "Tier,Anzahl\ncat,120\nred fox,80\néland,95\n",
        "name,photos\ncat,70\nred fox,20\néland,50\nTotal,140\n",
        "id,name,size\n,,cm\n0,cat,40\n1,red fox,70\n2,éland,300\n",
        "2=red fox\n1=cat\n3=éland\n",
        '// mine\n["cat", "red fox", "éland"]',
        "Klasse\ncat\nred fox\néland\n",
        "#,name,colour\n1,cat,black\n2,red fox,red\n3,éland,tan\n",
        "id,name\n101,cat\n102,red fox\n105,éland\n",
        "| id | name |\n|---|---|\n| 0 | cat |\n| 1 | red fox |\n| 2 | éland |\n",
        "1 cat\n2 red fox\n3 éland\n",
        "2. red fox\n1. cat\n3. éland\n",
        "éland 2\ncat 0\nred fox 1\n",
        "cat: 1\nred fox: 2\néland: 3\n",
        "- cat\n- red fox\n- éland\n",
        "n01000001 cat\nn01000002 red fox\nn01000003 éland\n",
        "['cat', 'red fox', 'éland']",
        "['cat' 'red fox'\n 'éland']",
        "[cat, red fox, éland]",
        "# mine\nCLASSES = ('cat', \"red fox\", 'éland',)",
        "{0: 'cat',\n 2: 'éland',\n 1: 'red fox'}",
        "path: zoo\nnames:\n  1: red fox  # common\n  0: cat\n  2: éland\n",
        "nc: 3\nnames: ['cat', 'red fox', 'éland']\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_layouts(text, encoding, tmp_path):
    assert read(tmp_path, text, encoding=encoding) == NAMES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "tench, Tinca tinca\ngoldfish\nshark, white, great\n",
            ["tench, Tinca tinca", "goldfish", "shark, white, great"],
        ),
        ("7\n8\n9\n", ["7", "8", "9"]),
        ("0,7\n1,8\n2,9\n", ["7", "8", "9"]),
        ("10 euro\n20 euro\n50 euro\n", ["10 euro", "20 euro", "50 euro"]),
        ("label\nbox\ntape\n", ["label", "box", "tape"]),
        ("1 star\n2 stars\n3 stars\n", ["1 star", "2 stars", "3 stars"]),
        ("2 weeks\n1 week\n3 weeks\n", ["2 weeks", "1 week", "3 weeks"]),
        ("0 mg\n2 mg\n1 mg\n", ["0 mg", "2 mg", "1 mg"]),
        ("1-year\n2-year\n3-year\n", ["1-year", "2-year", "3-year"]),
        ("0,5 mm\n1,5 mm\n2,5 mm\n", ["0,5 mm", "1,5 mm", "2,5 mm"]),
        ("grade 2\ngrade 0\ngrade 1\n", ["grade 2", "grade 0", "grade 1"]),
        ("0 Class 1\n1 Class 2\n2 Class 3\n", ["Class 1", "Class 2", "Class 3"]),
        ("0,1\n1,2\n2,+\n", ["1", "2", "+"]),
        ("name\ntench, Tinca\ncat\nshark, white\n", ["tench, Tinca", "cat", "shark, white"]),
        ("0,cat\n1,cat\n2,dog\n", ["cat", "cat", "dog"]),
        ("[none]\ncat\n[other]\n", ["[none]", "cat", "[other]"]),
        ("names: [no, yes, 007]", ["no", "yes", "007"]),
        ('{"1": 0, "2": 1, "3": 2}', ["1", "2", "3"]),
        ("class,photos\n3,70\n7,20\n9,50\n", ["3", "7", "9"]),
        ("劫缉决蛊\nred fox\néland\n", ["劫缉决蛊", "red fox", "éland"]),
    ],
)
def test_names_that_look_like_something_else(text, expected, tmp_path):
    assert read(tmp_path, text) == expected


def test_one_name_for_a_single_sigmoid(tmp_path):
    assert read(tmp_path, "glasses", 2) == ["not glasses", "glasses"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat\ndog\n", "2 labels.*3 classes"),
        ("background\ncat\ndog\nfox\n", "4 labels, the first being 'background'.*3 classes"),
        ("0,cat\n1,dog\n2,fox\n3,owl\n", "4 labels"),
        ("0,cat\n1,dog\n3,fox\n", "lacks the index 2"),
        ("0,cat\n1,dog\n1,fox\n", "index 1 twice"),
        ("0,cat\n1,\n2,fox\n", "no name for the index 1"),
        ("id,name,colour\n0,,red\n1,,tan\n2,,black\n", "no name for the index 0"),
        ("0,cat\nx,dog\n2,fox\n", "index column"),
        ('["cat", "dog"', "not valid JSON"),
        ("\0\1\2", "no plain text"),
    ],
)
def test_what_is_wrong_is_named(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["кошка", "собака", "лиса"], "cp1251"),
        (["ねこ", "いぬ", "とり"], "shift_jis"),
        (["苹果", "香蕉", "葡萄"], "gbk"),
        (["Bär", "Löwe", "Möwe"], "cp1252"),
        (["żółw", "pies", "łoś"], "cp1250"),
    ],
)
def test_a_short_list_in_a_code_page_is_read_rightly_or_not_at_all(names, encoding, tmp_path):
    try:
        assert read(tmp_path, "\r\n".join(names), encoding=encoding) == names
    except InputError as error:
        assert encoding != "cp1252" and "Line 1 of 'labels.txt'" in str(error) and "UTF-8" in str(error)


@pytest.mark.parametrize(
    ("text", "setting", "readings"),
    [
        ("2 weeks\n1 day\n3 months", "column", {"all": "2 weeks|1 day|3 months", "2": "day|weeks|months"}),
        ("1 day\n2 weeks\n3 months", "column", {"all": "1 day|2 weeks|3 months", "2": "day|weeks|months"}),
        ("0,1\n1,2\n2,0", "column", {"1": "2|0|1", "2": "1|2|0"}),
        ("30,dog\n10,cat\n20,fox", "order", {"1": "cat|fox|dog", "rows": "dog|cat|fox"}),
        ("name,rank\ndog,3\ncat,1\nfox,2", "order", {"rank": "cat|fox|dog", "rows": "dog|cat|fox"}),
        ("id,label,name\n0,2,dog\n1,0,cat\n2,1,fox", "order", {"id": "dog|cat|fox", "label": "cat|fox|dog"}),
        ("cat,3\ndog,1\nfox,1", "order", {"rows": "cat|dog|fox"}),
        ("Tier\nKatze\nHund\nFuchs", "header_rows", {"1": "Katze|Hund|Fuchs"}),
    ],
)
def test_a_setting_decides_between_two_readings(text, setting, readings, tmp_path):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, text)
    assert refusal.value.note.settings == (f"labels.{setting}",)
    for value, names in readings.items():
        assert f"labels.{setting}={value}" in str(refusal.value)
        assert read(tmp_path, text, **{setting: value}) == names.split("|")


def alias_bomb():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join(["a0: &a0 [x]", *levels, "names: [*a29, *a29, *a29]"])


OVERSIZED = {
    "ragged": lambda: "a\n" * 30_000 + "a," * 30_000,
    "wide": lambda: "a\nb\n" + "a," * 500_000,
    "long line": lambda: "a\nb\n" + "x" * 3_000_000,
    "long name": lambda: json.dumps(["a", "b", "x" * 3_000_000]),
    "long index": lambda: json.dumps([{"id": index, "name": "a"} for index in (0, 1, "x" * 100_000)]),
    "huge number": lambda: "[1, 2, 0x" + "f" * 10_000 + "]",
    "ragged records": lambda: json.dumps([dict.fromkeys(map(str, range(20_000)), 0)] + [{}] * 20_000),
    "deep": lambda: "[" * 5000,
    "long YAML": lambda: "names: [" + "a," * 500_000 + "]",
    "aliases": alias_bomb,
    "circular": lambda: "names: &a {names: *a}",
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_oversized_labels_get_a_short_message(kind):
    with pytest.raises(InputError) as refusal:
        parse_labels(OVERSIZED[kind](), 3, "The metadata")
    assert len(str(refusal.value)) < 400 and refusal.value.note.code


def test_labels_from_python():
    assert names_in({1: "dog", 0: "cat"}, "It") == names_in({"dog": 1, "cat": 0}, "It") == ["cat", "dog"]
    with pytest.raises(InputError, match="3,000,000 characters"):
        check_count(["x" * 3_000_000], 2, "The list")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"problem_type": "multi_label_classification"}', True),
        ('{"problem_type": "single_label_classification"}', False),
        ('["multi_label_classification"]', False),
        ("cat\ndog", False),
        ("\0\1", False),
    ],
)
def test_a_config_may_say_multilabel(text, expected, tmp_path):
    (tmp_path / "config.json").write_text(text, encoding="utf-8-sig" if expected else "utf-8")
    assert (problem_type(tmp_path / "config.json") == "multi_label_classification") is expected


def target(wanted, labels, destination=None):
    series = Series(np.empty(0), np.empty(0), "", destination=destination)
    return choose_target(wanted, classifier("shapes", labels), series, np.zeros((1, 2)))


def test_a_number_may_be_a_name_or_an_index():
    with pytest.raises(InputError, match=r"class '2'.*name:1 or as index:1"):
        target("1", ["1", "2"])
    assert [target(wanted, ["1", "2"]) for wanted in ("name:1", "index:1", 1, "0", "2")] == [0, 1, 1, 0, 1]
    assert target("1", ["0", "1"]) == 1
    assert [target(None, ["2", "0"], destination) for destination in ("0", "1", "index:0")] == [1, 1, 0]


def test_a_class_is_found_by_any_of_its_names():
    assert target("Common_Fern", ["moss, common moss", "fern, common fern"]) == 1
    assert target("fern", ["C01 moss", "C02 fern"]) == 1
    assert target("crane", ["crane, bird", "crane"]) == 1
    assert target("a", ["A", "a"]) == 1
    with pytest.raises(InputError, match="index:0 or index:1"):
        target("crane", ["crane", "crane"])


def test_a_saved_run_keeps_its_reading_of_the_labels(tmp_path):
    (tmp_path / "labels.txt").write_text("Stufe\n1\n2\n")
    job = "run --model shapes --image circle --variation blur --steps 1 --explainers gradcam --target name:2"
    labels = ["--labels", str(tmp_path / "labels.txt"), "--set", "labels.header_rows=1"]
    assert main([*job.split(), *labels, "--out", str(tmp_path / "first")]) == 0
    assert main(["run", str(tmp_path / "first/run.json"), "--out", str(tmp_path / "again")]) == 0
    again = semcont.load(tmp_path / "again")
    assert (list(again.labels), again.target) == (["1", "2"], 1)
    assert not any("labels." in warning for warning in again.warnings)


@pytest.mark.parametrize("name", ["dict_labels.txt", "data.yaml", "multilabel_config.json", "synset.txt"])
def test_the_reported_label_files(name):
    assert [label.split(",")[0] for label in read_labels(shared(f"cases/{name}"), 3)] == ["moss", "fern", "lichen"]


def test_the_leaf_labels():
    assert read_labels(shared("leaf/classes.csv"), 30)[3] == "acer_rubrum"


def test_a_header_with_no_rows_below_it_names_no_classes():
    with pytest.raises(InputError, match="has 1 labels"):
        parse_labels("id,name,photos\n", 3, "The file")
    assert parse_labels("name,address,phone\n", 3, "The file") == ["name", "address", "phone"]
