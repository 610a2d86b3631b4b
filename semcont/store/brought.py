"""The model and the data that a visitor last brought, so that every page can offer them."""

import json
import os
from typing import Any

from semcont.store import places
from semcont.store.inputs import is_upload

Part = dict[str, Any]  # fields of a request, with its modality


def _is_there(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_there, value.values() if isinstance(value, dict) else value))
    return not is_upload(value) or os.path.exists(value)


def _stored(visitor: str, part: str) -> Part | None:
    path = places.drafts(visitor) / f"{part}.brought"
    return json.loads(path.read_bytes()) if path.exists() else None


def last(visitor: str, part: str) -> Part | None:
    """None once any of its files is deleted: this record keeps none of them on the server."""
    return found if _is_there(found := _stored(visitor, part)) else None


def keep(visitor: str, part: str, fields: Part) -> None:
    if json.loads(text := json.dumps(fields)) != _stored(visitor, part):
        places.keep({f"{part}.brought": text.encode()}, places.drafts(visitor))
