"""Text in the dashboard."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from semcont.core.form import InputForm, Menu, Panel, Pick, Switch, Typed, Upload, Vetoes
from semcont.core.request import Request
from semcont.core.sources import ListSettings, Source
from semcont.modalities.text.columns import example, table_in
from semcont.modalities.text.files import sheets_in
from semcont.modalities.text.sentence import TextForm
from semcont.modalities.text.settings import WHOLE_LINE, TextSettings
from semcont.modalities.text.synonyms import Synonyms
from semcont.modalities.text.words import MAX_CHARACTERS

SENTIMENT = "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SENTENCES = [
    "The plot was slow, but the acting is truly wonderful.",
    "A dull story with terrible dialogue.",
    "I loved every minute of this film.",
    "The food was cold and the staff were rude.",
    "It starts badly, yet the ending is beautiful.",
    "Not a good hotel, and far too expensive.",
]


def _where_in(path: Path, answers: Mapping[str, Any]) -> Iterator[Pick | Switch | Panel]:
    sheets = list(sheets_in(path))
    if len(sheets) > 1:
        yield Pick("text.sheet", {sheet: sheet for sheet in sheets}, sheets[0])
    yield Panel(TextSettings, ["header_rows"])
    if not sheets:
        yield Switch("Each line is one text", "text.column", WHOLE_LINE)
    if answers.get("text.column") == WHOLE_LINE:
        return
    columns, _, likeliest = table_in(path, TextSettings.parse(answers))
    if len(columns) > 1:
        titles = [column.key for column in columns]
        keys = {one.number: one.key if titles.count(one.key) == 1 else str(one.number) for one in columns}
        shown = {keys[one.number]: f"{one.title or one.number}: {example(one)}" for one in columns}
        usual = keys[likeliest[0].number] if len(likeliest) == 1 else None
        yield Pick("text.column", shown, usual, "Choose the column that holds the texts.")


_CUT = Panel(TextSettings, ["truncate"], is_tied=False)
_SOME = "Give some sentences. A dozen is good."
_LINES = Typed(
    "Typed", "Your sentences", "A sentence on each line.", _SOME, many=True, panels=[_CUT], longest=50 * MAX_CHARACTERS
)
_FILE = Upload(
    "In a file",
    "Text file",
    "A sentence on each line, or a CSV or Excel file with the texts in one of its columns.",
    _SOME,
    panels=[_CUT],
    asks=_where_in,
)
_AS_SERIES: dict[str, Any] = {
    "is_series": True,
    "missing": "Give the sentences in the sidebar, each an edit of the one before.",
    "panels": [_CUT, Panel(ListSettings)],
}


class TextInputs(InputForm):
    title = "Text"
    one = Menu(
        "Text",
        [
            Typed("One sentence", "Sentence", missing="Type a sentence in the sidebar.", panels=[_CUT]),
            replace(_LINES, title="A series that I type", label="Sentences", **_AS_SERIES),
            replace(_FILE, title="A series in a file", **_AS_SERIES),
        ],
    )
    many = Menu("Sentences", [_LINES, _FILE])
    examples = {"Typos": {"model": SENTIMENT, "input": SENTENCES[0], "variation": "typos"}}
    first_choice = first_study = {"input": SENTENCES}
    published = SENTIMENT, "that of a sentiment classifier"
    model_serves_all, usual_form = True, TextForm()

    def vetoes(self, request: Request, source: Source, model_form: Any) -> Vetoes | None:
        if not isinstance(synonyms := source.variation, Synonyms):
            return None
        reference: Any = self.modality.reference(request.input, model_form, request.settings)
        values = [
            (f"{reference.words[edit.number]} \u2192 {edit.word}", ", ".join(filter(None, [synonyms.veto, edit.word])))
            for edit in synonyms.planned(reference)
        ]
        return Vetoes("synonyms.veto", "**The synonyms.** Press one that changes the meaning, to veto it.", values)
