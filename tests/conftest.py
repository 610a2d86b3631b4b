import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright

import semcont  # noqa: F401  it switches telemetry off, before a test imports onnxruntime

from dashboard import visiting

if "PYTEST_XDIST_WORKER" in os.environ:
    # Before torch loads. Threads that spin while they wait would take the other worker's core.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

# With torch and transformers loaded, each full collection walks millions of objects that will never be freed.
gc.set_threshold(100_000, 20, 20)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slow files go first, so that neither worker is left with one while the other has nothing to do."""
    slow = {item.path for item in items if "browser" in item.fixturenames or item.path.name == "test_docs.py"}
    items.sort(key=lambda item: item.path not in slow)
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's cache or saved runs."""
    monkeypatch.setenv("SEMCONT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def first_home(tmp_path_factory):
    """One in which the example that the dashboard opens on is finished. The workers share it."""
    from semcont.ui import hosting

    from visitor import Visitor

    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "first home"
    with FileLock(f"{home}.lock"), pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEMCONT_HOME", str(home))
        patch.setenv("SEMCONT_LIMITS", "off")
        hosting.begin()
        if not home.exists():
            Visitor().finish()
    return home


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
        # These save a third of the time that a page takes to load.
        flags += ["--disable-software-rasterizer", "--js-flags=--no-opt --no-maglev"]
        flags += ["--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser):
    with visiting(browser) as visit:
        yield visit
