"""Picking the texts of an uploaded spreadsheet, on each page."""

import io

import openpyxl
import pytest
from streamlit.testing.v1 import AppTest

from semcont.engine.requests import request_of
from semcont.ui import text_form

from texts import word_counts

ROWS = [["id", "title", "review"], [1, "A fine film", "the plot was truly good"], [2, "A dull film", "slow bad plot"]]


def page(name, model):
    """One page's form, begun with a model that needs no download."""
    import streamlit as st

    from semcont.core.request import Request
    from semcont.questions.choose.question import ChoiceRequest
    from semcont.questions.study.plan import StudyRequest
    from semcont.ui import choose_form, explore, study_form
    from semcont.ui.fields import Fields

    common = {"model": model, "modality": "text", "explainers": ["occlusion"]}
    show, first = {
        "explore": (explore._form, request_of(Request, **common)),
        "choose": (choose_form.show, request_of(ChoiceRequest, **common)),
        "study": (study_form.show, request_of(StudyRequest, variations=["typos"], **common)),
    }[name]
    if "form" not in st.session_state:
        st.session_state.form = Fields(first)
    st.session_state.draft = show(st.session_state.form)


def labelled(elements, label):
    return next(one for one in elements if one.label == label)


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Collected in May."])
    sheet = book.create_sheet("Reviews")
    for row in ROWS:
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "field", "how"),
    [("explore", "Text", text_form.FILE), ("choose", "Sentences", "In a file"), ("study", "Sentences", "In a file")],
)
def test_she_picks_the_sheet_and_the_column(name, field, how, tmp_path):
    app = AppTest.from_function(page, args=(name, str(word_counts(tmp_path)[0])), default_timeout=300).run()
    labelled(app.selectbox, field).select(how).run()
    labelled(app.file_uploader, "Text file").set_value(("a.xlsx", workbook(), "application/octet-stream")).run()
    labelled(app.selectbox, "Sheet").select("Reviews").run()
    assert app.session_state.draft.missing == "Choose the column that holds the texts."

    labelled(app.selectbox, "Column of texts").select("review").run()
    draft = app.session_state.draft
    assert not app.exception and draft.is_ready and draft.first.source.hint() == "the plot was truly good"
