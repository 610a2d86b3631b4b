"""From whatever names a sound model to a SoundModel."""

from collections.abc import Callable, Sequence
from typing import Any

from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.core.sound import Clip
from semcont.core.tables import LabelSettings
from semcont.models.audio.model import SoundFunction, SoundModel
from semcont.models.bundled import bundled_models, onnx_file, transformers_model
from semcont.models.devices import choose_device
from semcont.models.labels.naming import name_outputs
from semcont.models.loading import Downloading
from semcont.models.scorer import Network
from semcont.models.settings import SoundModelSettings
from semcont.models.stated import Stated, with_problem


def fetch(source: Any, settings: SoundModelSettings, downloading: Downloading = None) -> Network:
    if not isinstance(source, str):
        return source if isinstance(source, Network) else SoundFunction(source)
    if found := transformers_model(source):
        from semcont.models.audio.transformer import Transformer

        return Transformer(found, downloading)
    from semcont.models.audio.exported import Exported

    network = Exported(onnx_file(source, "audio"))
    if card := bundled_models("audio").get(source):
        network.stated, network.rate = Stated(labels=card["labels"], published=True), card["rate"]
    return network


def load_classifier(
    source: Any,
    settings: SoundModelSettings,
    labels: str | Sequence[str] | None,
    device: str,
    hint: Callable[[], Clip],
    downloading: Downloading,
    label_settings: LabelSettings,
    many_passes: bool,
) -> Model:
    clip = hint()  # a bad file is refused before any download
    network: Any = fetch(source, settings, downloading)
    settings = with_problem(settings, network.stated)
    network.open(choose_device(device), settings.output, keep_ending=settings.returns == "value")
    if getattr(network, "recognises", False):
        from semcont.models.audio.recogniser import Recogniser

        if labels is not None:
            raise InputError("A speech recogniser has no classes to name. Leave out the labels.", "setting_misfit")
        return Recogniser(network, settings, clip)
    model = SoundModel(network, settings, clip)
    name_outputs(model, labels, network.stated.labels, label_settings)
    return model
