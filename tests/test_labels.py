import pytest

from semcont import InputError
from semcont.classifiers.labels import read_labels

from helpers import shared

NAMES = ["cat", "red fox", "éland"]


def read(tmp_path, text, classes=3, encoding="utf-8"):
    (tmp_path / "labels.txt").write_bytes(text.encode(encoding))
    return read_labels(tmp_path / "labels.txt", classes)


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
        ("0,cat\nx,dog\n2,fox\n", "index column"),
        ('["cat", "dog"', "not valid JSON"),
        ("\0\1\2", "no plain text"),
    ],
)
def test_what_is_wrong_is_named(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_the_leaf_labels():
    assert read_labels(shared("leaf/classes.csv"), 30)[3] == "acer_rubrum"
