import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's cache or saved runs."""
    monkeypatch.setenv("SEMCONT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
