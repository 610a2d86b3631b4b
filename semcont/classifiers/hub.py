"""Named timm and torchvision architectures, with their published weights or the user's own."""

import difflib
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from semcont.classifiers.onnx_file import MAX_MODEL_BYTES
from semcont.errors import InputError, brief
from semcont.files import check_file
from semcont.series.fitting import Canvas

Downloading = Callable[[float], object]  # told the share that has arrived
State = dict[str, torch.Tensor]


@dataclass(frozen=True)
class HubModel:
    module: torch.nn.Module
    canvas: Canvas
    mean: tuple[float, ...]
    std: tuple[float, ...]
    labels: list[str] | None


def load_hub(source: str, weights: str | None, downloading: Downloading | None) -> HubModel:
    library, name = source.split(":", 1)
    state = read_weights(Path(weights)) if weights else None
    build = _timm if library.lower() == "timm" else _torchvision
    with torch.random.fork_rng(devices=[]):  # building a network draws from the caller's generator
        return build(name.strip(), state, _bar(downloading))


def read_weights(path: Path) -> State:
    import safetensors.torch

    check_file(path, "weights file", MAX_MODEL_BYTES)
    try:
        if path.suffix.lower() == ".safetensors":
            return safetensors.torch.load_file(path)
        state = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise InputError(
            f"'{path.name}' is damaged, or is a pickle of more than weights, which could run code and is not opened. "
            "Save model.state_dict() alone, or use .safetensors."
        ) from None
    except Exception as error:
        raise InputError(f"'{path.name}' is damaged or holds no weights ({brief(error)}). Save it again.") from None
    for key in ("state_dict", "model_state_dict", "model"):
        if isinstance(state, Mapping) and isinstance(state.get(key), Mapping):
            state = state[key]
    if not (isinstance(state, Mapping) and state and all(isinstance(v, torch.Tensor) for v in state.values())):
        raise InputError(f"'{path.name}' holds no state dict. Save model.state_dict() alone.")
    return dict(state)


def _fill(build: Callable[..., torch.nn.Module], state: State, name: str) -> torch.nn.Module:
    """The architecture with as many classes as `state` has, and its weights."""
    # DataParallel, torch.compile and Lightning each put a prefix before every key.
    for prefix in ("module.", "_orig_mod.", "model.", "module."):
        if all(key.startswith(prefix) for key in state):
            state = {key.removeprefix(prefix): value for key, value in state.items()}
    module = build()
    head = [key for key, value in module.state_dict().items() if key.endswith("weight") and value.ndim > 1][-1]
    if head in state and len(state[head]) != len(module.state_dict()[head]):
        module = build(num_classes=len(state[head]))
    try:
        module.load_state_dict(state)
    except RuntimeError as error:
        raise InputError(f"The weights do not fit {name} ({brief(error)}). Name their own architecture.") from None
    return module


def _bar(downloading: Downloading | None) -> type[tqdm]:
    class Bar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            self._arrived = kwargs.get("initial", 0)
            super().__init__(*args, **kwargs | {"disable": downloading is not None, "unit": "B", "unit_scale": True})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            self._arrived += n or 0
            if downloading and self.total:
                downloading(min(1.0, self._arrived / self.total))

    return Bar


def _unknown(library: str, name: str, known: list[str]) -> InputError:
    near = ", ".join(difflib.get_close_matches(name, known)) or "resnet18"
    return InputError(f"{library} has no classifier named '{name}'. Try one such as: {near}.")


def _offline(name: str) -> InputError:
    return InputError(
        f"The weights of {name} could not be downloaded: this computer is offline or the download was refused. "
        "Connect once to fetch them, or give a weights file as model.weights."
    )


def _timm(name: str, state: State | None, bar: type[tqdm]) -> HubModel:
    import timm
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from timm.data import ImageNetInfo, infer_imagenet_subset

    name = name.lower().removeprefix("timm/")
    try:
        config = timm.models.get_pretrained_cfg(name) if timm.is_model(name) else None
    except RuntimeError:  # an unknown tag after the dot
        config = None
    if config is None:
        raise _unknown("timm", name, timm.list_models(pretrained=True) + timm.list_models())
    channels = config.input_size[0]
    labels = None
    if state is None:
        if not config.hf_hub_id or not config.num_classes:
            raise InputError(f"timm publishes no trained classifier for {name}. Give your own as model.weights.")
        cached = try_to_load_from_cache(config.hf_hub_id, "model.safetensors")
        try:
            file = (
                cached
                if isinstance(cached, str)
                else hf_hub_download(config.hf_hub_id, "model.safetensors", tqdm_class=bar)
            )
        except Exception:
            raise _offline(f"timm:{name}") from None
        # timm's own loader knows how each architecture's published weights are laid out.
        module = timm.create_model(name, pretrained=True, pretrained_cfg_overlay={"file": file, "custom_load": False})
        if subset := infer_imagenet_subset(module):
            info = ImageNetInfo(subset)
            labels = [info.index_to_description(index).split(",")[0] for index in range(info.num_classes())]
    else:
        first = next((value for key, value in state.items() if key.endswith(f"{config.first_conv}.weight")), None)
        channels = 1 if first is not None and first.ndim == 4 and first.shape[1] == 1 else channels
        module = _fill(lambda **head: timm.create_model(name, in_chans=channels, **head), state, f"timm:{name}")
    canvas = Canvas(config.input_size[1:], channels, min(1.0, config.crop_pct), config.interpolation)
    return HubModel(module, canvas, config.mean, config.std, labels)


def _torchvision(name: str, state: State | None, bar: type[tqdm]) -> HubModel:
    import pooch
    from torchvision import models

    name = name.lower()
    if name not in models.list_models(models):
        raise _unknown("torchvision", name, models.list_models(models))
    published = models.get_model_weights(name)["DEFAULT"]
    labels = None
    if state is None:
        folder, file = Path(torch.hub.get_dir()) / "checkpoints", published.url.rsplit("/", 1)[1]
        if not (folder / file).exists():
            pooch.get_logger().setLevel("WARNING")
            try:
                pooch.retrieve(published.url, None, file, folder, progressbar=bar(total=1, desc=file))
            except Exception:
                raise _offline(f"torchvision:{name}") from None
        module, labels = models.get_model(name, weights=published), published.meta["categories"]
    else:
        module = _fill(lambda **head: models.get_model(name, **head), state, f"torchvision:{name}")
    steps = published.transforms()
    side = steps.crop_size[0]
    canvas = Canvas((side, side), 3, min(1.0, side / steps.resize_size[0]), steps.interpolation.value)
    return HubModel(module, canvas, tuple(steps.mean), tuple(steps.std), labels)
