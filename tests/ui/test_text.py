"""Text on each page."""

import io
import re

import openpyxl
import pytest

import semcont
from semcont.core.paths import ASSETS
from semcont.core.request import Request
from semcont.questions.choose.question import ChoiceRequest
from semcont.questions.study.plan import StudyRequest
from semcont.store import visitors
from semcont.ui.gallery.jobs import GalleryRequest

from texts import as_onnx, tiny_bert, word_counts
from visitor import Visitor, file

ROWS = [["id", "title", "review"], [1, "A fine film", "the plot was truly good"], [2, "A dull film", "slow bad plot"]]
PAGES = {
    "run": ("app.py", Request),
    "study": ("pages/study.py", StudyRequest),
    "answer": ("pages/choose.py", ChoiceRequest),
    "gallery": ("pages/explain.py", GalleryRequest),
}


def with_a_small_model(kind, folder, **given):
    """A page whose form begins with a model that needs no download."""
    (page, shape), name = PAGES[kind], "a" * 32
    model = str(word_counts(folder)[0])
    visitors.keep_draft(name, kind, shape(model=model, modality="text", explainers=["occlusion"], **given))
    if kind != "run":
        return Visitor(page, name)
    return Visitor(page, name, **Visitor().address, edit="1")


def test_the_example_needs_no_download_and_her_own_model_runs(visitor, tmp_path):
    assert "Adding typos to" in visitor.press("Typos").text
    assert str(semcont.load(ASSETS / "examples/typos").texts[-1]) in visitor.text
    assert "Lexicon" in visitor.text and "once a change has loaded the model" in visitor.text

    folder = tiny_bert(tmp_path)
    assert (
        "needs its tokenizer.json"
        in visitor.set("Model", "Upload an ONNX model").upload("Model file", as_onnx(folder)).text
    )
    visitor.upload("Model file", folder / "tokenizer.json", folder / "config.json").set("Explainers", ["lime"])
    visitor.set("Sentence", "a <b>good</b> plot, **but** slow").set("Variation", "Synonyms").press("good \u2192 fine")
    assert "good \u2192 decent" in visitor.labels
    visitor.run()
    assert "a <b>decent</b> storyline, **yet** sluggish" in visitor.text
    last = visitor.html.partition('aria-label="LIME, frame 8"')[2].partition("aria-label")[0]
    assert last.count("<ins") == 4 and not re.search("<b>(<[^>]*>)*decent|<strong", last)

    visitor.press("Next: test on many").set("Your sentences", "the plot was good\ntruly bad but slow")
    assert visitor.html.count('class="sentence wide"') == 2


def test_a_veto_stays_with_its_sentence(tmp_path):
    visitor = with_a_small_model("run", tmp_path, input="the plot was truly good", variation="synonyms")
    visitor.set("Veto", "fine").set("Cut long texts", True).set("Sentence", "the plot was so good")
    assert visitor.field("Veto").value == "fine"
    visitor.set("Sentence", "a slow and bad film")
    assert not visitor.field("Veto").value and visitor.field("Cut long texts").value


def test_a_typed_line_is_no_path(tmp_path):
    (tmp_path / "secret.txt").write_text("hidden words\nmore hidden words")
    visitor = with_a_small_model("run", tmp_path).set("Text", "A series that I type")
    assert "each an edit of the one before" in visitor.set("Sentences", str(tmp_path / "secret.txt")).text
    visitor.set("Sentences", f"{tmp_path / 'secret.txt'}\ngood plot")
    assert visitor.can("Run") and "hidden" not in visitor.text


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Collected in May."])
    sheet = book.create_sheet("Reviews")
    for row in ROWS:
        sheet.append(row)
    book.save(content := io.BytesIO())
    return file("a.xlsx", content.getvalue())


@pytest.mark.parametrize(
    ("kind", "field", "how", "start"),
    [
        ("run", "Text", "A series in a file", "Run"),
        ("answer", "Sentences", "In a file", "Choose an explainer"),
        ("study", "Sentences", "In a file", "Run the study"),
    ],
)
def test_she_picks_the_sheet_and_the_column(kind, field, how, start, tmp_path):
    visitor = with_a_small_model(kind, tmp_path).set(field, how).upload("Text file", workbook()).set("Sheet", "Reviews")
    assert "Choose the column that holds the texts." in visitor.text and not visitor.can(start)
    visitor.set("Column of texts", "review")
    assert visitor.can(start) and "the plot was truly good" in visitor.text and "A fine film" not in visitor.text


def test_each_line_can_be_one_text(tmp_path):
    visitor = with_a_small_model("answer", tmp_path).set("Sentences", "In a file")
    visitor.upload("Text file", file("a.csv", "\n".join(",".join(map(str, row)) for row in ROWS).encode()))
    assert "2,A dull film,slow bad plot" in visitor.set("Each line is one text", True).text
    assert "Column of texts" not in [one.label for one in visitor.app.selectbox]


def test_a_gallery_is_wide(tmp_path):
    typed = ["a <b>good</b> plot", "truly good", "slow and **bad**"]
    visitor = with_a_small_model("gallery", tmp_path, input=typed).press("Explain").finish()
    assert re.search("The words that weigh most.*good.*2 maps", visitor.text) and "<b>good" not in visitor.html
    visitor.press("Open 3. slow and **bad**")
    visitor.press(next(label for label in visitor.labels if label.startswith("What speaks for"))).finish()
    first, (other,) = semcont.load(visitor.folder("gallery"))[2], semcont.load(visitor.folder("question"))
    assert other.words == first.words and other.map == pytest.approx(-first.map, abs=1e-4) and first.map.any()
