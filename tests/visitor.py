"""The dashboard without a browser: Streamlit's AppTest runs the real pages, and their jobs, in this process."""

import html
import json
import re
import secrets
from pathlib import Path
from unittest import mock

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

import semcont
from semcont.store import places
from semcont.store.computing import JOBS

from dashboard import wait_until
from studies import draw_images

ROOT = Path(__file__).resolve().parent.parent
WIDGETS = ("selectbox", "multiselect", "radio", "button_group", "toggle", "checkbox")
WIDGETS += ("number_input", "slider", "text_input", "text_area")
WORDS = ("markdown", "caption", "text", "code", "info", "warning", "error")


def file(name, content):
    return name, content, "application/octet-stream"


def _tidy(text):
    return " ".join(re.sub("[\u2060\u2066-\u2069]", "", text).split())


def _words(markup):
    return _tidy(html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</(p|h\d|li|t[dh]|div|figure)>", " ", markup))))


def _unescaped(markdown):
    return _tidy(re.sub(r"\\(.)", r"\1", markdown))


class Tiles:
    """The picker of variations, as a field. AppTest cannot click on a component, so its choice is written for it."""

    def __init__(self, app, data):
        self._app, self._key, self.value = app, data["name"], app.session_state[data["name"]]
        self.shown = {tile["title"]: tile for tile in data["tiles"]}

    def set_value(self, value):
        self._app.session_state[self._key] = value


class Visitor:
    """Each move reruns the page, which must not raise."""

    def __init__(self, page="app.py", name=None, context=None, **address):
        self.name, self._context = name or secrets.token_hex(16), context or {}
        self.open(page, **address)

    def open(self, page="app.py", **address):
        """In a new session, as after a reload."""
        self.page, self.app = page, AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
        self.app.session_state.visitor = self.name
        self.app.query_params.update(address)
        self.app.context = self._context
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
        # Each AppTest would spend a second reading every package's metadata, for components that we do not use.
        with mock.patch.object(BidiComponentManager, "discover_and_register_components"):
            self.app.run()
        assert not self.app.exception, "\n".join([self.app.exception[0].value, *self.app.exception[0].stack_trace])
        return self

    @property
    def address(self):
        return {key: value[0] if isinstance(value, list) else value for key, value in self.app.query_params.items()}

    @property
    def html(self):
        parts = [one.value for one in self.app.html]
        sent = (json.loads(one.proto.json) for one in self.app.get("bidi_component"))
        return re.sub(
            r"(?s)<(script|style)\b.*?</\1>", " ", " ".join(parts + [one for one in sent if isinstance(one, str)])
        )

    @property
    def text(self):
        """All the words on the page."""
        written = [one.value for kind in WORDS for one in getattr(self.app, kind)]
        written += [one.proto.text for one in self.app.progress] + [one.label for one in self.app.checkbox]
        return _tidy(f"{_words(self.html)} {_unescaped(' '.join(written))}")

    def words_outside(self, fold):
        """Those in HTML, without a fold's."""
        (inside,) = (one.html[0].value for one in self.app.expander if one.label == fold)
        return _words(self.html.replace(inside, ""))

    @property
    def labels(self):
        """Of its buttons and folds."""
        return [_unescaped(one.label) for one in (*self.app.button, *self.app.expander, *self.app.status)]

    def captions(self):
        """Those of the last gallery."""
        return [_words(one) for one in re.findall(r"(?s)<figcaption>(.*?)</", self.html.rpartition('"gallery"')[2])]

    def table(self, label, cells="t[dh]"):
        """Its rows, without those of the controls."""
        body = re.search(rf'(?s)<table[^>]*aria-label="{re.escape(label)}[^"]*">.*?<tbody>(.*?)</tbody>', self.html)[1]
        rows = (row for row in body.split("</tr>")[:-1] if not re.search(r'class="[^"]*\bcontrol\b', row))
        return [[_words(cell) for cell in re.findall(rf"(?s)<{cells}\b[^>]*>(.*?)</{cells}>", row)] for row in rows]

    def sent(self, part):
        """The data of the component that has this part."""
        every = (json.loads(one.proto.json) for one in self.app.get("bidi_component"))
        return next(one for one in every if isinstance(one, dict) and part in one)

    def open_family(self, family):
        next(one for one in self.app.button_group if family in one.options).set_value(family)
        return self.rerun()

    def field(self, label, kinds=WIDGETS):
        if label in ("Variation", "Variations"):
            return Tiles(self.app, self.sent("tiles"))
        widgets = [one for kind in kinds for one in getattr(self.app, kind)]
        found = [one for one in widgets if _unescaped(one.label) == label]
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

    def download(self, label, folder):
        """AppTest cannot fetch a file that is made on the click, so the function that makes it is called here."""
        with mock.patch("streamlit.download_button") as offer:
            self.rerun()
        _, make, name = next(call.args for call in offer.call_args_list if call.args[0] == label)
        (folder / name).write_bytes(content.encode() if isinstance(content := make(), str) else content)
        return folder / name

    def finish(self):
        """Waits for the job in the address. AppTest does not poll, so the page is rerun here."""
        JOBS.wait_for(list(self.address.values()))
        return self.rerun()

    def reach(self, doing):
        """Waits until the job in the address is held there."""
        (job,) = filter(None, map(JOBS.get, self.address.values()))
        wait_until(lambda: job.error or (job.progress and (job.progress.doing == doing or job.progress.share == 1)))
        assert doing in self.rerun().text
        return self

    def folder(self, kind="run"):
        return places.folder(self.address[kind], kind)

    def only_gradcam(self, steps=5):
        """For a test that needs some run, and no wait for it."""
        self.field("Steps").set_value(steps)
        return self.set("Explainers", ["gradcam"])

    def without_evidence(self):
        """For a test that reads no verdict."""
        self.field("Bisection").set_value(False)
        return self.set("Tests of trust", False)

    def with_shapes(self, folder):
        """On the Study page: six small pictures."""
        self.set("Model", "shapes").set("References", "Upload images")
        return self.upload("Image files", *draw_images(folder / "shapes", 6).iterdir())

    def run(self):
        return semcont.load(self.press("Run").finish().folder())
