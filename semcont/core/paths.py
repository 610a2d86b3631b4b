"""Where bundled files lie, where semcont may write, and keeping the user's folders out of messages."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from semcont.core.errors import Note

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


def without_folders(message: str, files: Iterable[object] = ()) -> str:
    """A message that is fit to save: these files have only their names, and the user's home is ~."""
    if not any(slash in message for slash in "/\\"):
        return message
    named = (Path(file) for file in files if isinstance(file, str) and os.path.isabs(file))
    parents = {parent for file in named for parent in file.parents}
    text = str(message)
    for folder in sorted({*parents, Path.home()}, key=lambda parent: -len(parent.parts)):
        short = "" if folder in parents else "~/"
        # Python's own errors double a backslash.
        for spelling in {f"{folder}{os.sep}", repr(f"{folder}{os.sep}")[1:-1]} if folder.parents else ():
            text = re.sub(rf"(?<![\w.~/]){re.escape(spelling)}", short, text)
    return Note(text, message.code, *message.settings) if isinstance(message, Note) else text
