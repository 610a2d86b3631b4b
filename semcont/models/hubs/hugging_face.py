"""A transformers image classifier, from the hub or a folder. Only JSON and safetensors are read: nothing can run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from semcont.core.canvas import Canvas
from semcont.core.errors import InputError, Note
from semcont.core.extras import need
from semcont.core.files import MB, check_file, read_file, refusing
from semcont.models.hubs import downloads
from semcont.models.hubs.downloads import Downloading
from semcont.models.hubs.hub import HubModel
from semcont.models.hubs.processor import measured
from semcont.models.hubs.weights import State
from semcont.models.onnx.file import MAX_MODEL_BYTES
from semcont.models.stated import Stated

CONFIG, _PROCESSOR, _WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"
_INDEX = f"{_WEIGHTS}.index.json"
_TIMM = "timm_wrapper"  # its config holds its processor too
_TO_ONNX = "Export it to ONNX."


def from_hub(source: str, downloading: Downloading) -> HubModel:
    need("transformers", "hf", f"{source} is a transformers model")
    repository, _, revision = source.removeprefix("hf:").partition("@")

    def fetch(file: str) -> Path | None:
        return downloads.repository_file(repository, revision or None, file, downloading)

    if (config := fetch(CONFIG)) is None:
        raise InputError(
            f"{source} has no {CONFIG}, so it is no transformers model. Name one that is.", "no_classifier"
        )
    _config(config.parent, source)  # before weights are downloaded for nothing
    fetch(_PROCESSOR)
    if not fetch(_WEIGHTS) and fetch(_INDEX):
        for shard in _shards(config.parent, source):
            fetch(shard.name)
    return from_folder(config.parent, source)


def from_folder(folder: Path, name: str) -> HubModel:
    if not (folder / CONFIG).is_file():
        words = f"{name} is a folder without a {CONFIG}. Give an ONNX file, or the folder that save_pretrained wrote."
        raise InputError(words, "no_such_model")
    need("transformers", "hf", f"{name} is a transformers model")
    config = _config(folder, name)
    module = _network(config, _weights(folder, name), name)
    labels = [str(config.id2label[index]) for index in sorted(config.id2label)]
    channels = getattr(config, "num_channels", 3)
    if not ((folder / _PROCESSOR).is_file() or config.model_type == _TIMM):
        size = getattr(config, "image_size", 224)
        canvas = Canvas((size, size) if isinstance(size, int) else tuple(size), channels)
        words = f"{name} has no {_PROCESSOR}, so pictures are cropped and resized to the size in its {CONFIG}."
        stated = Stated(labels=labels, problem=config.problem_type)
        return HubModel(module, canvas, stated, [Note(words, "preprocessing_assumed")])
    with refusing(f"The image processor of {name} cannot be used", _TO_ONNX, "processor_unusable"), _quietly():
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        processor = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
        canvas, scale, bgr, notes = measured(processor, channels)
    stated = Stated(scale=scale, bgr=bgr, labels=labels, problem=config.problem_type, published=True)
    return HubModel(module, canvas, stated, notes)


@contextmanager
def _quietly() -> Iterator[None]:
    """What transformers would print, semcont says in its own notes and errors."""
    from transformers.utils import logging

    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()


def _config(folder: Path, name: str) -> Any:
    from transformers import CONFIG_MAPPING, MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING

    with refusing(f"The {CONFIG} of {name} cannot be read", "Save or copy it again.", "model_damaged"), _quietly():
        keys = json.loads(read_file(folder / CONFIG, "configuration", 8 * MB))
        kind = keys.get("model_type", _TIMM if "pretrained_cfg" in keys else None)
        if kind not in CONFIG_MAPPING or "AutoModelForImageClassification" in keys.get("auto_map", {}):
            words = f"{name} is no architecture that transformers knows, and a model's own code is never run."
            raise InputError(f"{words} {_TO_ONNX}", "remote_code")
        if keys.get("quantization_config"):
            raise InputError(f"{name} is quantised. Give the float model.", "model_format")
        if kind == _TIMM:
            (keys.get("model_args") or {}).pop("num_classes", None)  # timm saves it there, and transformers adds it
        config = CONFIG_MAPPING[kind].from_dict(_plain(keys))
    if type(config) not in MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING:
        raise InputError(f"{name} is a '{kind}' model, and no image classifier. Name one that is.", "no_classifier")
    return config


def _plain(keys: Any) -> Any:
    """Without the keys that may name a kernel on the hub, or a backbone to fetch."""
    if not isinstance(keys, dict):
        return keys
    unwanted = ("_implementation", "use_pretrained_backbone")
    return {key: _plain(value) for key, value in keys.items() if not any(word in key for word in unwanted)}


def _shards(folder: Path, name: str) -> list[Path]:
    with refusing(f"The {_INDEX} of {name} cannot be read", "Save or copy it again.", "model_damaged"):
        files = json.loads(read_file(folder / _INDEX, "index", 8 * MB))["weight_map"].values()
        return [folder / Path(file).name for file in sorted(set(files))]


def _weights(folder: Path, name: str) -> State:
    from safetensors.torch import load_file

    if (folder / _WEIGHTS).is_file():
        files = [folder / _WEIGHTS]
    elif (folder / _INDEX).is_file():
        files = _shards(folder, name)
    else:
        words = (
            f"{name} has no {_WEIGHTS}. Other weights are pickles, which could run code and are not opened. "
            "Save the model again with save_pretrained."
        )
        raise InputError(words, "weights_missing")
    for file in files:
        check_file(file, "weights file", MAX_MODEL_BYTES)
    if sum(file.stat().st_size for file in files) > MAX_MODEL_BYTES:
        words = f"The weights of {name} are over the limit of {MAX_MODEL_BYTES // MB} MB. Use a smaller model."
        raise InputError(words, "file_too_large")
    with refusing(f"The weights of {name} cannot be read", "Save or download them again.", "weights_damaged"):
        return {key: tensor for file in files for key, tensor in load_file(file).items()}


def _network(config: Any, state: State, name: str) -> torch.nn.Module:
    import transformers

    kinds: Any = transformers.MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING[type(config)]
    kinds = kinds if isinstance(kinds, tuple) else (kinds,)  # DeiT has one with a teacher's head, and one without
    kind = next((one for one in kinds if one.__name__ in (config.architectures or ())), kinds[0])
    misfit = refusing(f"The weights of {name} do not fit its {CONFIG}", "Save the model again.", "weights_misfit")
    with misfit, _quietly(), torch.random.fork_rng(devices=[]):
        module, loaded = kind.from_pretrained(
            None, config=config, state_dict=state, dtype=torch.float32, output_loading_info=True
        )
    # transformers would fill what is missing with random numbers.
    if missing := sorted(key for key in loaded["missing_keys"] if not key.endswith("num_batches_tracked")):
        words = f"{name} has no trained classifier: its weights lack '{missing[0]}'. Name one that was fine-tuned."
        raise InputError(words, "no_classifier")
    return module
