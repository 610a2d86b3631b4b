"""What a visitor has told of each model, such as its scaling, so that no page asks her twice."""

import json
from pathlib import Path
from typing import Any

from semcont.store import places


def _file(visitor: str, model: str) -> Path:
    return places.drafts(visitor) / f"{places.name_of(model)}.settings"


def told(visitor: str, model: str) -> dict[str, Any]:
    path = _file(visitor, model)
    return json.loads(path.read_bytes()) if path.exists() else {}


def keep(visitor: str, model: str, settings: dict[str, Any]) -> None:
    if settings != told(visitor, model):
        path = _file(visitor, model)
        places.keep({path.name: json.dumps(settings).encode()}, path.parent)
