"""A real server on loopback, and the moves that a visitor makes."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

PATIENCE = 1000 * float(os.environ.get("PATIENCE", 180))  # how long a page may take, in ms
expect.set_options(timeout=PATIENCE)
HELD_SERVER = (sys.executable, Path(__file__).with_name("held_server.py"), "--port")


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)


class Server:
    def __init__(self, home, command=HELD_SERVER, environment=None, folder=None):
        """`command` ends in the flag that takes the port."""
        self.home, self._command, self._folder = home, command, folder or home
        self._environment = {"SEMCONT_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"} | (environment or {})
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        with (self.home / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, str(self.port)],
                cwd=self._folder,
                env=os.environ | self._environment,
                stdout=log,
                stderr=log,
            )
        wait_until(self._listens)

    def _listens(self):
        assert self.process.poll() is None, (self.home / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def cached(self):
        """Each finished map, and the file it was written to."""
        return {path.name: path.stat().st_ino for path in self.home.glob("cache/estimates/**/*.val")}


@contextmanager
def visiting(browser):
    """Gives a function that opens a URL as a new visitor. No page may fail in JavaScript or call out."""
    contexts, problems = [], []

    def visit(url, visitor=None, **options):
        usual = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
        contexts.append(context := browser.new_context(**usual | options))
        context.set_default_timeout(PATIENCE)
        context.on("request", lambda sent: problems.extend(re.findall(r"^https?://(?!127\.0\.0\.1).*", sent.url)))
        if visitor:
            context.add_cookies([{"name": "semcont_visitor", "value": visitor, "domain": "127.0.0.1", "path": "/"}])
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: problems.extend(re.findall(r".*encountered fatal error.*", said.text)))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []


def button(page, name):
    return page.get_by_role("button", name=name).filter(visible=True).first


def settle(page):
    page.wait_for_timeout(150)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def finished(page):
    expect(button(page, "Download")).to_be_enabled()
    settle(page)


def in_the_list(page, label, action):
    """A list closes again if it opens while the page still scrolls or reruns, so it is opened until that works."""
    box = page.get_by_role("combobox", name=label).first
    for tries_left in reversed(range(20)):
        box.scroll_into_view_if_needed()
        settle(page)
        if box.get_attribute("aria-expanded") != "true":
            box.click()
        with suppress(*[PlaywrightTimeout] if tries_left else []):
            return action()


def pick(page, label, option):
    in_the_list(page, label, lambda: page.get_by_role("option", name=option, exact=True).click(timeout=5000))
    settle(page)


def unfold(page, label):
    """What is in a fold moves while it opens, so a click would miss it."""
    page.get_by_text(label).click()
    settle(page)
    page.wait_for_function("[...document.querySelectorAll('details')].every((fold) => !fold.getAnimations().length)")


def upload(page, label, files):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(files)
    settle(page)


def fill(page, label, value):
    page.get_by_role("spinbutton", name=label, exact=True).fill(str(value))
    page.keyboard.press("Enter")
    settle(page)


def only_gradcam(page):
    """For a test that needs some run, and no wait for it."""
    for name in ("RISE", "LIME", "KernelSHAP"):
        page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def folder_of(page, server):
    return server.home / "runs" / re.search("run=([0-9a-f]+)", page.url)[1]


def run(page):
    button(page, re.compile("^Run$")).click()
    expect(page.get_by_text("Check, then run")).to_have_count(0)
    expect(page).not_to_have_url(re.compile("edit="))


def table(page):
    """The correlation table's cells, a list per explainer."""
    rows = page.get_by_role("table", name="Correlations").first.locator("tbody tr:not(:has(.control))")
    expect(rows.first).to_be_visible()
    return [row.locator("td").all_inner_texts() for row in rows.all()]


def download(page, label, folder):
    if not button(page, label).is_visible():
        button(page, "Download").click()
    with page.expect_download() as event:
        button(page, label).click()
    event.value.save_as(folder / event.value.suggested_filename)
    return folder / event.value.suggested_filename
