"""A user's own weights, as training scripts save them, put into a named architecture."""

import pickle
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch

from semcont.core.errors import InputError, Note, brief
from semcont.core.files import check_file, refusing
from semcont.models.onnx.file import MAX_MODEL_BYTES

State = dict[str, torch.Tensor]
_USUAL_KEYS = ("model", "model_state_dict", "state_dict")
_TRAINING_ONLY = ("AuxLogits.", "aux1.", "aux2.")  # Inception's and GoogLeNet's side heads


class _Skipped:
    """Stands in for each object in a checkpoint besides its tensors, so that none is ever built."""

    def __init__(self, *args: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def read_weights(path: Path) -> tuple[State, list[Note]]:
    check_file(path, "weights file", MAX_MODEL_BYTES)
    found = dict(_states(_read(path), ()))
    if not found:
        words = (
            f"'{path.name}' holds no state dict. Save model.state_dict(): "
            "a pickle of a whole model could run code, and is not opened."
        )
        raise InputError(words, "weights_missing")
    # The network is the largest. Of equal ones, such as a running average beside it, that under the usual key.
    best = max(found, key=lambda keys: (len(found[keys]), all(key in _USUAL_KEYS for key in keys)))
    rivals = [".".join(keys) for keys, state in found.items() if keys != best and len(state) == len(found[best])]
    if not rivals:
        return found[best], []
    words = f"Of the weights in '{path.name}', '{'.'.join(best)}' are used, not '{rivals[0]}'."
    return found[best], [Note(words, "weights_chosen")]


def _read(path: Path) -> Any:
    import safetensors.torch

    try:
        if path.suffix.lower() == ".safetensors":
            return safetensors.torch.load_file(path)
        others = torch.serialization.get_unsafe_globals_in_checkpoint(path) if zipfile.is_zipfile(path) else []
        with torch.serialization.safe_globals([(_Skipped, name) for name in others]):
            return torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        words = (
            f"'{path.name}' is damaged, or is a pickle of more than weights, which could run code and is not opened. "
            "Save model.state_dict() alone, or use .safetensors."
        )
    except Exception as error:
        words = f"'{path.name}' is damaged or holds no weights ({brief(error)}). Save it again."
    raise InputError(words, "weights_damaged")


def _states(content: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], State]]:
    """Each mapping from names to tensors, with the keys that lead to it."""
    if not isinstance(content, Mapping) or len(keys) > 3:
        return
    tensors = {str(name): value for name, value in content.items() if isinstance(value, torch.Tensor)}
    if any(name.endswith("weight") for name in tensors):
        yield keys, tensors
    for key, value in content.items():
        yield from _states(value, (*keys, str(key)))


def fill(build: Callable[[int, int], torch.nn.Module], state: State, name: str) -> tuple[torch.nn.Module, list[Note]]:
    """The architecture with its weights. `build` takes the numbers of classes and of channels, which `state` shows."""
    wanted = build(1000, 3).state_dict()
    matrices = [key for key, value in wanted.items() if key.endswith("weight") and value.ndim > 1]
    first, head = matrices[0], matrices[-1]
    state = _without_prefix(state, first)
    state = {key: value for key, value in state.items() if not key.startswith(_TRAINING_ONLY)}
    notes = []
    spare = [key for key, value in state.items() if key not in wanted and value.ndim > 1]
    if head not in state and len(spare) == 1 and state[spare[0]].shape[1:] == wanted[head].shape[1:]:
        state = _with_head(state, spare[0], head)
        words = (
            f"The weights' last layer, '{spare[0].removesuffix('.weight')}', stands in for the architecture's. "
            "Weights do not show an activation around it; if there was one, give the model as ONNX."
        )
        notes.append(Note(words, "head_renamed"))
    classes = len(state[head]) if head in state else 1000
    begins_with_convolution = first in state and state[first].ndim == 4
    module = build(classes, state[first].shape[1] if begins_with_convolution else 3)
    # What a training module keeps beside the network, such as its loss's class weights, holds no matrix.
    parts = {key.partition(".")[0] for key in wanted}
    state = {key: value for key, value in state.items() if value.ndim > 1 or key.partition(".")[0] in parts}
    remedy = "Name their own architecture or, if it was changed, give the model as ONNX."
    with refusing(f"The weights do not fit {name}", remedy, "weights_misfit"):
        module.load_state_dict(state)
    return module, notes


def _without_prefix(state: State, first: str) -> State:
    """DataParallel, torch.compile, Lightning and a user's own wrapper each put their name before the keys."""
    prefixes = [key.removesuffix(first) for key in state if f".{key}".endswith(f".{first}")]
    prefix = min(prefixes, key=len, default="")
    return {key.removeprefix(prefix): value for key, value in state.items()}


def _with_head(state: State, given: str, head: str) -> State:
    """With the last layer under the architecture's name, as when it was put in a Sequential behind a dropout."""
    state = dict(state)
    weight = state.pop(given)
    bias = state.pop(given.removesuffix("weight") + "bias", torch.zeros(len(weight)))
    return state | {head: weight, head.removesuffix("weight") + "bias": bias}
