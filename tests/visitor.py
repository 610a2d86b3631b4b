"""The dashboard without a browser: Streamlit's AppTest runs the real pages, and their jobs, in this process."""

import html
import re
import secrets
from pathlib import Path

from streamlit.testing.v1 import AppTest

import semcont
from semcont.store import places
from semcont.store.computing import JOBS

ROOT = Path(__file__).resolve().parent.parent
WIDGETS = ("selectbox", "multiselect", "radio", "button_group", "toggle", "checkbox")
WIDGETS += ("number_input", "slider", "text_input", "text_area")
WORDS = ("markdown", "caption", "text", "code", "info", "warning", "error")


def file(name, content):
    return name, content, "application/octet-stream"


class Visitor:
    """Each move reruns the page, which must not raise."""

    def __init__(self, page="app.py", name=None, **address):
        self.name = name or secrets.token_hex(16)
        self.open(page, **address)

    def open(self, page="app.py", **address):
        """In a new session, as after a reload."""
        self.page, self.app = page, AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
        self.app.session_state.visitor = self.name
        self.app.query_params.update(address)
        self.app.switch_page(page)
        return self.rerun()

    def reload(self):
        return self.open(self.page, **self.address)

    def go_to(self, page):
        """By a link of the dashboard's own."""
        self.page, self.app.query_params = page, {}
        self.app.switch_page(page)
        return self.rerun()

    def rerun(self):
        self.app.run()
        assert not self.app.exception, "\n".join([self.app.exception[0].value, *self.app.exception[0].stack_trace])
        return self

    @property
    def address(self):
        return {key: value[0] if isinstance(value, list) else value for key, value in self.app.query_params.items()}

    @property
    def text(self):
        """All the words on the page, with those in pictures' alt texts."""
        markup = re.sub(r"(?s)<(script|style)\b.*?</\1>", " ", " ".join(one.value for one in self.app.html))
        drawn = html.unescape(re.sub(r'<(?:[^>]*? alt="([^"]*)")?[^>]*>', r" \1 ", markup))
        written = [one.value for kind in WORDS for one in getattr(self.app, kind)]
        written = re.sub(r"\\(.)", r"\1", " ".join([*written, *(one.proto.text for one in self.app.progress)]))
        return " ".join(re.sub("[\u2060\u2066-\u2069]", "", f"{drawn} {written}").split())

    def field(self, label, kinds=WIDGETS):
        widgets = [one for kind in kinds for one in getattr(self.app, kind)]
        found = [one for one in widgets if re.sub(r"\\(.)", r"\1", one.label) == label]
        assert found, f"No {label!r} among {[one.label for one in widgets]}, on a page that says: {self.text}"
        return found[0]

    def button(self, label):
        return self.field(label, ["button"])

    def can(self, label):
        return not self.button(label).disabled

    def press(self, label):
        assert self.can(label), self.text
        self.button(label).click()
        return self.rerun()

    def set(self, label, value):
        self.field(label).set_value(value)
        return self.rerun()

    def upload(self, label, *files):
        """Each is a path, or a `file`."""
        sent = [one if isinstance(one, tuple) else file(Path(one).name, Path(one).read_bytes()) for one in files]
        uploader = self.field(label, ["file_uploader"])
        uploader.set_value(sent if uploader.accept_multiple_files else sent[0])
        return self.rerun()

    def finish(self):
        """Waits for the job in the address. AppTest does not poll, so the page is rerun here."""
        JOBS.wait_for(list(self.address.values()))
        return self.rerun()

    def folder(self, kind="run"):
        return places.folder(self.address[kind], kind)

    def run(self):
        return semcont.load(self.press("Run").finish().folder())
