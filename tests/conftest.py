import os
import re
import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import semcont  # noqa: F401  it switches telemetry off, before a test imports onnxruntime

from dashboard import PATIENCE, Server, finished

if "PYTEST_XDIST_WORKER" in os.environ:
    # Before torch loads. Threads that spin while they wait would take the other worker's core.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slow files go first, so that neither worker is left with one while the other has nothing to do."""
    slow = {item.path for item in items if "browser" in item.fixturenames or item.path.name == "test_docs.py"}
    items.sort(key=lambda item: item.path not in slow)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's cache or saved runs."""
    monkeypatch.setenv("SEMCONT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def toy(tmp_path):
    """Installs tests/toy, and gives the paths of its model and of a folder of its inputs."""
    from helpers import toy_files, toy_installed

    with toy_installed():
        yield toy_files(tmp_path / "toy")


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "the browser tests need Chromium on PATH or in $CHROMIUM"
        )
    with sync_playwright() as playwright:
        # No other host resolves. Intercepting requests would do too, but turns the browser's cache off.
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        flags = [*offline, "--use-fake-device-for-media-stream", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"))
    yield server
    server.kill()
    assert "Traceback" not in (server.home / "log").read_text()


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor. No page may fail in JavaScript or call out."""
    contexts, problems = [], []

    def visit(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options))
        contexts[-1].set_default_timeout(PATIENCE)
        contexts[-1].on("request", lambda sent: problems.extend(re.findall(r"^https?://(?!127\.0\.0\.1).*", sent.url)))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: problems.extend(re.findall(r".*encountered fatal error.*", said.text)))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(visit, server):
    """A new visitor, on the first example."""
    page = visit(server.url)
    finished(page)
    return page
