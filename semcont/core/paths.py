"""Where bundled files lie, and where semcont may write."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the top-level folders inside the package; a checkout has them beside it.
BUNDLE = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
ASSETS = BUNDLE / "assets"
MODELS = BUNDLE / "models"


def cache_dir() -> Path:
    home = os.environ.get("SEMCONT_HOME")
    return Path(home).expanduser() / "cache" if home else platformdirs.user_cache_path("semcont")


def data_dir() -> Path:
    home = os.environ.get("SEMCONT_HOME")
    return Path(home).expanduser().absolute() if home else platformdirs.user_data_path("semcont")
