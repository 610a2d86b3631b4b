"""What timm knows of an architecture before it is built."""

import difflib
from typing import Any

from semcont.core.errors import InputError


def timm_repository(name: str) -> str | None:
    """Where on the hub its published weights are. None if they are elsewhere."""
    config = timm_config(name)
    check_published(name, config)
    return config.hf_hub_id or None


def timm_config(name: str) -> Any:
    import timm

    try:
        config = timm.models.get_pretrained_cfg(name) if timm.is_model(name) else None
    except RuntimeError:  # an unknown tag after the dot
        config = None
    if config is None:
        raise no_such_architecture("timm", name, timm.list_models(pretrained=True) + timm.list_models())
    return config


def check_published(name: str, config: Any) -> None:
    import timm

    if not config.has_weights:
        words = f"timm publishes no weights for {name}. Give your own as model.weights."
        raise InputError(words, "no_published_weights", "model.weights")
    if is_encoder(config):
        siblings = timm.list_pretrained(f"{name.partition('.')[0]}.*")
        tuned = [tag for tag in siblings if not is_encoder(timm.models.get_pretrained_cfg(tag))]
        remedy = f"Use a fine-tuned one, such as timm:{tuned[0]}, or give" if tuned else "Give"
        words = (
            f"timm:{name} is an image encoder: it returns an embedding, not a score per class. "
            f"{remedy} your own classifier's weights as model.weights."
        )
        raise InputError(words, "no_classifier", "model.weights")


def no_such_architecture(library: str, name: str, known: list[str]) -> InputError:
    near = ", ".join(difflib.get_close_matches(name, known)) or "resnet18"
    return InputError(f"{library} has no classifier named '{name}'. Try one such as: {near}.", "no_such_model")


def is_encoder(config: Any) -> bool:
    """timm gives an embedding's width as its number of classes. Only widths are multiples of 64."""
    return config.num_classes % 64 == 0
