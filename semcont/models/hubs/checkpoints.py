"""A transformers model, from the hub or a folder. Only text and safetensors are read: nothing can run."""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch

from semcont.core.errors import InputError
from semcont.core.extras import need
from semcont.core.files import MB, check_file, read_file, refusing
from semcont.core.runtime import Batch, Runtime
from semcont.models.hubs import downloads
from semcont.models.hubs.downloads import INDEX, WEIGHTS
from semcont.models.hubs.names import is_architecture, name_and_revision
from semcont.models.loading import Downloading, Loading
from semcont.models.onnx.file import MAX_MODEL_BYTES
from semcont.runtimes.torch.runtime import TorchRuntime

State = dict[str, torch.Tensor]
CONFIG, PROCESSOR = "config.json", "preprocessor_config.json"
TOKENIZER = (
    *("tokenizer_config.json", "tokenizer.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.txt", "vocab.json", "merges.txt"),
)
TIMM = "timm_wrapper"  # its config holds its processor too
TO_ONNX = "Export it to ONNX."
LOCALLY = {"trust_remote_code": False, "local_files_only": True}
_UNUSED = ("num_batches_tracked", "masked_spec_embed")  # only training needs these weights

_TASKS = {"ObjectDetection": "boxes", "SemanticSegmentation": "masks", "Model": "embedding"}  # by its class's name


class Heads(NamedTuple):
    what: str  # such as "image classifier"
    heads: tuple[str, ...]  # as in transformers' MODEL_FOR_..._MAPPING
    files: tuple[str, ...]  # that prepare its input
    takes: str = ""  # if a bare encoder serves too: the name of its input
    is_headless: Callable[[Path], bool] = lambda folder: False  # its encoder is wanted, whatever head it was saved with


class Checkpoint(NamedTuple):
    module: Any
    config: Any
    folder: Path
    name: str  # for messages

    @property
    def labels(self) -> list[str]:
        return [str(self.config.id2label[index]) for index in sorted(self.config.id2label)]

    @property
    def gives(self) -> str | None:
        """The task, where it is none of a classifier's."""
        name = type(self.module).__name__
        return next((task for ending, task in _TASKS.items() if name.endswith(ending)), None)

    def digest(self) -> str:
        found = hashlib.sha256(self.config.to_json_string().encode())
        for name, tensor in self.module.state_dict().items():
            if not name.endswith("masked_spec_embed"):  # where the weights lack it, it holds any numbers
                found.update(tensor.cpu().contiguous().numpy().data)
        return found.hexdigest()


def opened(source: str | Path, task: Heads, downloading: Downloading) -> Checkpoint:
    """`source` is hf:NAME or a folder."""
    name = name_and_revision(source)[0] if isinstance(source, str) else f"'{source.name}'"
    if is_architecture(name):
        raise InputError(f"{name} takes pictures, and is no {task.what}. Name one that is.", "no_classifier")
    if isinstance(source, Path) and not (source / CONFIG).is_file():
        words = f"{name} is a folder without a {CONFIG}. Give an ONNX file, or the folder that save_pretrained wrote."
        raise InputError(words, "no_such_model")
    need("transformers", "hf", f"{name} is a transformers model")
    folder = _downloaded(source, task, downloading) if isinstance(source, str) else source
    config = _config(folder, name, task)
    return Checkpoint(_network(config, _weights(folder, name), name, _kind(config, task, folder)), config, folder, name)


def _downloaded(source: str, task: Heads, downloading: Downloading) -> Path:
    name, revision = name_and_revision(source)
    repository = name.removeprefix("hf:")

    def fetch(file: str) -> Path | None:
        return downloads.repository_file(repository, revision, file, downloading)

    if (config := fetch(CONFIG)) is None:
        raise InputError(f"{name} has no {CONFIG}, so it is no transformers model. Name one that is.", "no_classifier")
    read = _config(config.parent, name, task)  # before weights are downloaded for nothing
    # The weights come last. Once they are here, a file that is not was never there, and the hub need not answer.
    was_fetched = downloads.has_weights(repository, revision)
    with suppress(*[InputError] if was_fetched else []):
        for file in (*task.files, *((*TOKENIZER, "spiece.model") if hasattr(read, "text_config") else ())):
            fetch(file)
    if not was_fetched and not fetch(WEIGHTS) and fetch(INDEX):
        for shard in _shards(config.parent, name):
            fetch(shard.name)
    return config.parent


@contextmanager
def quietly() -> Iterator[None]:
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


def _heads(config: Any, task: Heads) -> list[Any]:
    """The classes that can do the task. DeiT has one with a teacher's head, and one without."""
    import transformers

    found = (getattr(transformers, f"MODEL_FOR_{head}_MAPPING").get(type(config), ()) for head in task.heads)
    return [kind for some in found for kind in (some if isinstance(some, tuple) else (some,))]


def _encoders(config: Any, task: Heads) -> list[Any]:
    """The class without a head, if it takes this kind of input. One of pictures and words counts as of pictures."""
    from transformers import MODEL_MAPPING

    kind = MODEL_MAPPING.get(type(config), None)
    takes = inspect.signature(kind.forward).parameters if isinstance(kind, type) else {}  # type: ignore[attr-defined]
    return [kind] if next((name for name in ("pixel_values", "input_ids") if name in takes), None) == task.takes else []


def _kind(config: Any, task: Heads, folder: Path) -> Any:
    kinds = (task.is_headless(folder) and _encoders(config, task)) or [*_heads(config, task), *_encoders(config, task)]
    return next((one for one in kinds if one.__name__ in (config.architectures or ())), kinds[0])


def _config(folder: Path, name: str, task: Heads) -> Any:
    from transformers import CONFIG_MAPPING

    with refusing(f"The {CONFIG} of {name} cannot be read", "Save or copy it again.", "model_damaged"), quietly():
        keys = json.loads(read_file(folder / CONFIG, "configuration", 8 * MB))
        kind = keys.get("model_type", TIMM if "pretrained_cfg" in keys else None)
        if kind not in CONFIG_MAPPING or any(key.startswith("AutoModelFor") for key in keys.get("auto_map", {})):
            words = f"{name} is no architecture that transformers knows, and a model's own code is never run."
            raise InputError(f"{words} {TO_ONNX}", "remote_code")
        if keys.get("quantization_config"):
            raise InputError(f"{name} is quantised. Give the float model.", "model_format")
        if kind == TIMM:
            (keys.get("model_args") or {}).pop("num_classes", None)  # timm saves it there, and transformers adds it
        config = CONFIG_MAPPING[kind].from_dict(_plain(keys))
    if not (_heads(config, task) or _encoders(config, task)):
        raise InputError(f"{name} is a '{kind}' model, and no {task.what}. Name one that is.", "no_classifier")
    return config


def _plain(keys: Any) -> Any:
    """Without the keys that may name a kernel on the hub, or a backbone to fetch."""
    if not isinstance(keys, dict):
        return keys
    unwanted = ("_implementation", "use_pretrained_backbone")
    return {key: _plain(value) for key, value in keys.items() if not any(word in key for word in unwanted)}


def _shards(folder: Path, name: str) -> list[Path]:
    with refusing(f"The {INDEX} of {name} cannot be read", "Save or copy it again.", "model_damaged"):
        files = json.loads(read_file(folder / INDEX, "index", 8 * MB))["weight_map"].values()
        return [folder / Path(file).name for file in sorted(set(files))]


def _weights(folder: Path, name: str) -> State:
    from safetensors.torch import load_file

    if (folder / WEIGHTS).is_file():
        files = [folder / WEIGHTS]
    elif (folder / INDEX).is_file():
        files = _shards(folder, name)
    else:
        words = (
            f"{name} has no {WEIGHTS}. Other weights are pickles, which could run code and are not opened. "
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


def _network(config: Any, state: State, name: str, kind: Any) -> torch.nn.Module:
    misfit = refusing(f"The weights of {name} do not fit its {CONFIG}", "Save the model again.", "weights_misfit")
    with misfit, quietly(), torch.random.fork_rng(devices=[]):
        module, loaded = kind.from_pretrained(
            None, config=config, state_dict=state, dtype=torch.float32, output_loading_info=True
        )
    # transformers would fill what is missing with random numbers.
    missing = sorted(key for key in loaded["missing_keys"] if not key.endswith(_UNUSED))
    if missing and all(key.startswith("pooler.") for key in missing):  # an encoder does without
        module.pooler = None
    elif missing:
        words = (
            f"{name} has no trained classifier: its weights lack '{missing[0]}'. Name one that was fine-tuned or, "
            "to explain its embedding, set model.returns=embedding."
        )
        raise InputError(words, "no_classifier")
    return module


def opened_on(module: Any, sample: Batch, loading: Loading, digest: str) -> Runtime:
    """A runtime for a checkpoint's module, which is ours and so needs no copy."""
    if loading.wanted.output not in (None, "logits") and loading.settings.returns != "embedding":
        words = f"The model has no output '{loading.wanted.output}': it gives only its logits. Leave out model.output."
        raise InputError(words, "several_outputs", "model.output")
    module.to(loading.device).eval().requires_grad_(False)
    with quietly():
        runtime = TorchRuntime(module, sample, loading.device, loading.wanted, digest)
    # Examining a speech model would take many seconds, to find what transformers promises.
    runtime.ending, runtime.batches = "linear", True
    return runtime
