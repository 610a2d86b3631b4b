"""What the files of sentence-transformers state beside an encoder."""

from pathlib import Path

from semcont.core.errors import InputError
from semcont.models.onnx.beside import read_json

MODULES, POOLING, LENGTH = FILES = ("modules.json", "1_Pooling/config.json", "sentence_bert_config.json")
_MODES = {"mean": "mean", "mean_tokens": "mean", "cls": "first", "cls_token": "first", "lasttoken": "last"}


def pooling_beside(model: Path) -> str | None:
    """As model.pooling. `model` is any file in the encoder's folder."""
    keys = read_json(model, POOLING)
    modes = [
        key.removeprefix("pooling_mode_") for key, value in keys.items() if value is True and "pooling_mode_" in key
    ]
    modes += [str(keys["pooling_mode"])] if "pooling_mode" in keys else []
    listed = model.with_name(MODULES)
    if modes[1:] or set(modes) - _MODES.keys() or (modes and listed.is_file() and b"Dense" in listed.read_bytes()):
        words = (
            "The encoder does more to its tokens than take their mean, the first or the last. "
            "Export it to ONNX with those steps, so that it gives its sentence_embedding."
        )
        raise InputError(words, "model_format")
    return _MODES[modes[0]] if modes else None


def longest_beside(model: Path) -> int | None:
    longest = read_json(model, LENGTH).get("max_seq_length")
    return longest if isinstance(longest, int) else None
