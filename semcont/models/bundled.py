"""The models that come with semcont, and finding out what else a name or a path stands for."""

import json
from pathlib import Path
from typing import Any

from semcont.core.errors import InputError
from semcont.core.paths import MODELS
from semcont.models.hubs.names import is_hub


def bundled_models(kind: str | None = None) -> dict[str, dict[str, Any]]:
    """Each one's card, by name. With `kind`, only those of that modality."""
    cards = {card.stem: json.loads(card.read_text(encoding="utf-8")) for card in sorted(MODELS.glob("*.json"))}
    return {name: card for name, card in cards.items() if kind in (None, card["modality"])}


def transformers_model(source: str) -> str | Path | None:
    """Its name on the hub, or its folder. Any file of one stands for the folder, as it must for an upload."""
    path = Path(source)
    if source in bundled_models():
        return None
    if is_hub(source):
        return source
    if path.suffix.lower() in (".safetensors", ".json") and path.with_name("config.json").is_file():
        return path.parent
    return path if path.is_dir() else None


def onnx_file(source: str, kind: str) -> Path:
    path, own = Path(source), bundled_models(kind)
    if source in own:
        return MODELS / f"{source}.onnx"
    if source in bundled_models():
        raise InputError(f"The model '{source}' takes no {kind}. Give one that does.", "other_modality")
    if not path.suffix and not path.exists():
        others = f", or one of: {', '.join(own)}" if own else ""
        raise InputError(
            f"There is no model '{path.name}'. Give an ONNX file, a hub model as hf:OWNER/NAME{others}.",
            "no_such_model",
        )
    return path
