"""The files that Optimum and the hub keep beside an ONNX model."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from semcont.core.files import MB, read_file, refusing
from semcont.models.stated import Stated

CONFIG, PROCESSOR = "config.json", "preprocessor_config.json"


def beside(model: Path, name: str) -> Path | None:
    """The hub keeps its ONNX files in a subfolder."""
    places = [model.parent / name, *([model.parent.parent / name] if model.parent.name == "onnx" else [])]
    return next(filter(Path.is_file, places), None)


def read_json(model: Path, name: str) -> dict[str, Any]:
    """Empty if there is no such file."""
    if (file := beside(model, name)) is None:
        return {}
    with refusing(f"The {name} beside '{model.name}' cannot be read", "Save it again, or move it.", "model_damaged"):
        keys = json.loads(read_file(file, "configuration", 8 * MB))
    return keys if isinstance(keys, dict) else {}


def with_config(stated: Stated, model: Path) -> Stated:
    """What the graph's own metadata states goes first."""
    config = read_json(model, CONFIG)
    has_names = config.get("id2label") or config.get("label_names")
    names = json.dumps(has_names) if has_names else None
    return replace(stated, labels=stated.labels or names, problem=stated.problem or config.get("problem_type"))
