import shutil

import pytest

from semcont.core.limits import VARIABLE
from semcont.engine.jobs import Jobs
from semcont.store.computing import JOBS

from dashboard import Server
from held_server import step_unless_held
from visitor import Visitor


@pytest.fixture(autouse=True)
def home(home, first_home, monkeypatch):
    """A copy of that one, in which jobs can be held. No job outlives its test."""
    shutil.copytree(first_home, home, ignore=shutil.ignore_patterns("cache"))
    monkeypatch.setenv(VARIABLE, "off")
    monkeypatch.setattr(Jobs, "_step", step_unless_held)
    yield home
    names = list(JOBS._jobs)
    for name in names:
        JOBS.cancel(name)
    JOBS.wait_for(names)


@pytest.fixture(scope="session")
def running_server(first_home, tmp_path_factory):
    with Server(shutil.copytree(first_home, tmp_path_factory.mktemp("server") / "home")) as server:
        yield server
    assert "Traceback" not in (server.home / "log").read_text()


@pytest.fixture
def server(running_server, home, monkeypatch):
    """The test shares its home, so that a `Visitor` can prepare what the browser then opens."""
    monkeypatch.setenv("SEMCONT_HOME", str(running_server.home))
    return running_server


@pytest.fixture
def visitor():
    """A new one, on the first example."""
    return Visitor()
