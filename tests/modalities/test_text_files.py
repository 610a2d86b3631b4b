"""Files of texts, as people type them and as spreadsheets save them."""

import csv
import io

import numpy as np
import openpyxl
import pytest

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.core.table_files import read_text
from semcont.modalities.text.columns import texts_in
from semcont.modalities.text.settings import TextSettings
from semcont.questions.study import saved

from texts import sum_of_words, word_counts

REVIEWS = ["It was bad.", 'Slow, but "truly" good; see it', "Il film \u00e8 bello,\nand the plot was good"]
TABLE = [["id", "review", "label"], *zip((1, 2, 3), REVIEWS, ("negative", "positive", "positive"), strict=True)]
LAYOUTS = {
    "plain": TABLE,
    "titles and gaps": [["Reviews", "", ""], ["Exported:", "2024-05-01", ""], [], *TABLE[:2], ["", "", ""], *TABLE[2:]],
    "no header": TABLE[1:],
    "a title and no header": [["# Exported in May"], *TABLE[1:]],
    "remarks": [[*row, "checked" if number else "Remarks"] for number, row in enumerate(TABLE)],
    "other titles": [["Nummer", "Meinung", "Urteil"], *TABLE[1:]],
    "pandas": [["", "text"], *enumerate(REVIEWS)],
    "one column": [row[1:2] for row in TABLE],
    "one column with a title": [["My films"], [], *(row[1:2] for row in TABLE)],
    "one bare column": [row[1:2] for row in TABLE[1:]],
    "two tables joined": [*TABLE[:2], TABLE[0], *TABLE[2:], ["Total", 3, ""]],
    "names": [["name", "review"], *zip(("Ann Lee", "Bo van der Berg", "Cy Young"), REVIEWS, strict=True)],
}


def write(path, content, separator=","):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in (content if isinstance(content, dict) else {"Sheet": content}).items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(list(row))
        book.save(path)
        return path
    if not isinstance(content, str | bytes):
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(content)
        content = text.getvalue()
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path, **settings):
    return texts_in(path, TextSettings(**settings))[0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_gives_its_texts_however_it_is_saved(layout, tmp_path):
    assert read(write(tmp_path / "a.xlsx", LAYOUTS[layout])) == REVIEWS
    for name in ("a.csv", "a.txt"):
        for separator in ",;\t|":
            assert read(write(tmp_path / name, LAYOUTS[layout], separator)) == REVIEWS, (name, separator)


@pytest.mark.parametrize(
    "lines",
    [
        ["Well, it was good", "Well, it was goood", "Well, it was bad"],
        ["It cost 1,000 dollars", "It cost 2,000 dollars"],
        ["We paid 1,000", "We paid 2,000"],
        ["Es gab 3,5 Sterne; gut", "Es gab 3,5 Sterne; schlecht"],
        ["Text, images and sound were good.", "Slow, long, dull.", "Fine."],
        ['"Great" is the word, I think', '"It was good', 'he said"'],
        ["It was good.", "It was bad.", "review", "It was slow."],
        ["good,but slow", "a fine film", "it was long, and dull", "no"],
        ["\u5f88\u597d\uff0c\u6211\u559c\u6b22", "\u5f88\u5dee\uff0c\u6211\u8ba8\u538c"],
    ],
)
def test_sentences_stay_sentences(lines, tmp_path):
    assert read(write(tmp_path / "a.txt", "\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "It was bad.\tnegative\nSlow, but good\tpositive\n"),
        ("a.txt", '1, It was bad.\n2, "Slow, but good"\n'),
        ("a.csv", "It was bad.\nSlow, but good\n"),
        ("a.csv", "review\nIt was bad.\nSlow, but good\n"),
        ("a.csv", "sep=;\nText;;\nIt was bad.;;\n;;\nSlow, but good;;\n"),
        ("a.txt", "| id | review |\n|---|---|\n| 1 | It was bad. |\n| 2 | Slow, but good |\n"),
        ("a.rtf", r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 It was {\b bad}.\par Slow, but good\par}"),
        ("a.txt", r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 It was {\b bad}.\par Slow, but good\par}"),
    ],
)
def test_typed_tables_and_rtf(name, content, tmp_path):
    assert read(write(tmp_path / name, content)) == ["It was bad.", "Slow, but good"]


def test_rtf_keeps_accents_and_emoji(tmp_path):
    content = r"{\rtf1\ansi\ansicpg1252 Il film \'e8 bello \u-10179?\u-9139?\par}"
    assert read(write(tmp_path / "a.rtf", content)) == ["Il film \u00e8 bello \U0001f44d"]


def test_an_unquoted_table_may_begin_a_text_with_a_quotation_mark(tmp_path):
    content = 'text\tlabel\n"Good, she said\t1\nIt was "bad" to me\t0\n'
    assert read(write(tmp_path / "a.tsv", content)) == ['"Good, she said', 'It was "bad" to me']


@pytest.mark.parametrize(
    ("name", "content", "setting", "readings"),
    [
        (
            "a.csv",
            "title,review\nFine film,It was good\n",
            "column",
            {"title": ["Fine film"], "review": ["It was good"]},
        ),
        ("a.txt", "so good,so bad\nso fine,so dull", "column", {"2": ["so bad", "so dull"]}),
        ("a.txt", "so good,so bad\nso fine,so dull", "column", {"all": ["so good,so bad", "so fine,so dull"]}),
        ("a.csv", "Well, it was good\nOh, it was bad", "column", {"all": ["Well, it was good", "Oh, it was bad"]}),
        ("a.csv", "id,text\n1,Slow, but good\n", "column", {"all": ["id,text", "1,Slow, but good"]}),
        ("a.csv", "Wow\nIt was good", "header_rows", {0: ["Wow", "It was good"], 1: ["It was good"]}),
        ("a.csv", "Please describe your stay.\nIt was good.", "header_rows", {1: ["It was good."]}),
        ("a.csv", "Thoughts on the new menu\nSo good.\nSo bad.", "header_rows", {1: ["So good.", "So bad."]}),
        ("a.xlsx", [["How was the film?"], ["It was good"]], "header_rows", {1: ["It was good"]}),
        ("a.xlsx", {"May": [["So good."]], "June": [["So bad."]]}, "sheet", {"june": ["So bad."], 1: ["So good."]}),
    ],
)
def test_what_is_open_is_asked(name, content, setting, readings, tmp_path):
    path = write(tmp_path / name, content)
    with pytest.raises(InputError, match=rf"text\.{setting}") as refusal:
        read(path)
    assert f"text.{setting}" in refusal.value.note.settings
    assert {value: read(path, **{setting: value}) for value in readings} == readings


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (
            "a.txt",
            "Il film \u00e8 bello.\nLa trama \u00e8 lenta.".encode("cp1252"),
            "Line 1 .* 'Il film .*UTF-8",
        ),
        ("a.txt", "Cos\u00ec \u00e8.\r\n".encode() * 2 + "\u00c8 bello.".encode("cp1252"), "Line 3 .*UTF-8"),
        ("a.txt", '{"text": "It was good"}\n', "cannot be read"),
        ("a.txt", "<html><p>It was good</p></html>", "cannot be read"),
        ("a.xls", b"\xd0\xcf\x11\xe0", r"Save it as \.xlsx"),
        ("a.csv", "\n,,\n", "holds no text"),
        ("a.txt", "id,review,label\n", "holds no text"),
        ("a.csv", "id,review,score\n1,,0.5\n2,,1.5\n", "column 'review' is empty"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(name, content, words, tmp_path):
    with pytest.raises(InputError, match=words):
        read(write(tmp_path / name, content))


ENGLISH = """It\u2019s a good film, and the caf\u00e9 scene is the best of the year.
The plot was slow and the acting was poor.
"""
RUSSIAN = """Фильм был очень хороший, но сюжет показался мне слишком длинным.
Актёры играют прекрасно, а музыка только мешает смотреть.
Я бы посоветовал его всем, кто любит спокойное кино."""  # noqa: RUF001


@pytest.mark.parametrize(
    ("text", "encoding"), [(3 * ENGLISH, "cp1252"), (RUSSIAN, "cp1251")], ids=["English", "Russian"]
)
def test_a_longer_file_in_a_code_page_is_read_unless_it_is_mixed(text, encoding, tmp_path):
    path = write(tmp_path / "a.txt", text.encode(encoding))
    assert read_text(path, "file", 10**6) == text
    write(path, path.read_bytes() + f"\n{text}".encode())
    with pytest.raises(InputError, match="UTF-8"):
        read_text(path, "file", 10**6)


def test_a_series_and_a_choice_take_a_column(tmp_path):
    lines = ["the plot was truly good", "slow but truly good", "the plot was bad", "truly slow bad plot"]
    path = write(tmp_path / "a.xlsx", [["title", "review"], *(["A film", line] for line in lines)])
    common = {"model": sum_of_words, "explainers": ["occlusion"]}
    settings = {"text.column": "review", "model.returns": "logits"}
    assert semcont.run(semcont.Experiment(series=path, settings=settings, **common)).texts.tolist() == lines
    answer = semcont.choose(texts=path, settings=settings, **common)
    assert {case.picture[3:] for case in answer.series} <= set(lines) and answer.series
    with pytest.raises(InputError, match=r"text\.column=title or text\.column=review"):
        semcont.choose(texts=path, **common)


def test_a_study_takes_a_column(tmp_path):
    path, out = (
        write(tmp_path / "a.csv", [["title", "review"], *(["A film", one] for one in REVIEWS)]),
        tmp_path / "out",
    )
    flags = ["--variation", "filler", "--steps", "1", "--explainers", "occlusion", "--set", "text.column=2"]
    assert (
        main(["study", "--model", str(word_counts(tmp_path)[0]), "--texts", str(path), *flags, "--out", str(out)]) == 0
    )
    results = saved.load(out)
    assert [results.request(entry).input for entry in results.finished] == REVIEWS


def test_a_text_over_our_own_limit_is_cut_if_she_asks():
    def run(**settings):
        asked = {
            "text": "good " * 999 + "bad slow",
            "variation": "typos",
            "steps": 1,
            "explainers": [lambda predict, frame, target: np.ones(len(frame.words))],
        }
        return semcont.run(
            semcont.Experiment(
                model=sum_of_words, settings=settings | {"model.returns": "value", "evidence.deletion": False}, **asked
            )
        )

    with pytest.raises(InputError, match=r"text\.truncate"):
        run()
    assert run(**{"text.truncate": True}).words.tolist() == ["good"] * 999 + ["bad"]
