"""The part of a form that asks for the model, its labels and how it is fed."""

from pathlib import Path
from typing import Any

import streamlit as st

from semcont.core.tables import LabelSettings
from semcont.models.bundled import bundled_models
from semcont.models.hubs.names import is_architecture, is_hub, name_or_path, published
from semcont.store import model_settings
from semcont.ui import like_form, shell
from semcont.ui.form import Draft, file_setting
from semcont.ui.typed import typed_in

OWN_MODEL, HUB_MODEL = "Upload an ONNX model", "A published model"
_COMPANIONS = (".data", ".onnx_data", ".json", ".txt")


def show(draft: Draft, where: str = " in the sidebar") -> None:
    fields, start = draft.fields, draft.fields.initial.model
    options = [*bundled_models(draft.request.modality), *([HUB_MODEL] if draft.inputs.published else []), OWN_MODEL]
    first = HUB_MODEL if is_hub(start) else OWN_MODEL
    kind = fields.choice("Model", "model", options, start if start in options else first)
    draft.choose(model=kind)
    if kind == HUB_MODEL and draft.inputs.published:
        _published(draft, start, *draft.inputs.published)
    elif kind == OWN_MODEL:
        _uploaded(draft, start, where)
    model = draft.request.model

    def is_a_retry(last: str) -> bool:
        """What she gave before the file, or for one that would not load, is meant for this one."""
        return (
            Path(model).is_absolute()
            and (last == OWN_MODEL or Path(last).is_absolute())
            and last not in fields.loaded_models
        )

    scope = fields.tie("model", model, is_a_retry)
    with st.expander("Labels and preprocessing"):
        memory = None if model == OWN_MODEL else f"labels of {model}"
        files = fields.upload_field("labels", fields.initial.labels, scope, memory)
        if labels := files.show("Class names", help="Text, CSV, JSON or YAML."):
            draft.choose(labels=labels[0])
            draft.ask(LabelSettings, scope=labels[0])
        if is_architecture(model):
            file_setting(draft, "Your own weights", "model.weights", scope)
        draft.adjust(_settings(draft, scope))
        for group in draft.inputs.with_model:
            draft.ask(group, scope=scope)
    like_form.show(draft)


def _settings(draft: Draft, scope: str) -> dict[str, Any]:
    """They start from what she last gave this model on any page, unless the form began with its own."""
    fields, model, visitor = draft.fields, draft.request.model, shell.visitor()
    group, name = draft.modality.loader.settings, f"{draft.modality.name} {model}"
    is_remembered = model != OWN_MODEL and model not in bundled_models()
    if is_remembered and model not in fields.recalled and model != fields.initial.model:
        told = model_settings.told(visitor, name)
        st.session_state.update({fields.key(key, scope): value for key, value in told.items()})
    fields.recalled.add(model)
    settings = fields.group(group, scope=scope, without=() if is_hub(model) else ["revision"])
    if is_remembered and not fields.is_unchanged:
        model_settings.keep(visitor, name, {key: one for key, one in settings.items() if key != "model.revision"})
    return settings


def _published(draft: Draft, start: str, usual: str, others: str) -> None:
    hint = f"A Hugging Face address or name, such as {others}. Its weights are downloaded on first use."
    typed = typed_in(st.text_input, draft.fields, "Name", start if is_hub(start) else usual, help=hint)
    name = published(typed.strip()) or f"timm:{typed.strip()}"
    # What a visitor types is never read as a path on the server.
    draft.choose(model=name if name_or_path(name) == name else "timm:")


def _kept(paths: list[str], names: list[str]) -> list[str]:
    """A new model takes the place of the last, with all that came with it."""
    are_models = [any(not name.lower().endswith(_COMPANIONS) for name in some) for some in (paths, names)]
    return [] if all(are_models) else [path for path in paths if Path(path).name not in names]


def _uploaded(draft: Draft, start: str, where: str) -> None:
    hint = (
        "With the .onnx.data and .json files that lie beside it, if any. Or all the files of a transformers model: "
        "model.safetensors and its .json files."
    )
    together = sorted(map(str, Path(start).parent.glob("*")), key=start.__ne__) if Path(start).is_absolute() else []
    files = draft.fields.upload_field("model", together or start, memory="model")
    paths = files.show("Model file", many=True, help=hint, kept=_kept)
    weights = [path for path in paths if path.lower().endswith(".safetensors")]
    models = [path for path in paths if path.lower().endswith(".onnx")] or (weights or paths)[:1]
    if len(models) == 1:
        draft.choose(model=models[0])
    else:
        draft.lacks(f"Upload one ONNX model{where}.")
