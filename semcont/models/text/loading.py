"""From whatever names a text model to a TextModel."""

from collections.abc import Callable, Sequence
from typing import Any

from semcont.core.model import Model
from semcont.core.tables import LabelSettings
from semcont.models.bundled import onnx_file, transformers_model
from semcont.models.devices import choose_device
from semcont.models.labels.naming import name_outputs
from semcont.models.loading import Downloading
from semcont.models.scorer import Network
from semcont.models.settings import TextModelSettings
from semcont.models.stated import with_problem
from semcont.models.text.model import TextFunction, TextModel


def fetch(source: Any, settings: TextModelSettings, downloading: Downloading = None) -> Network:
    if not isinstance(source, str):
        return source if isinstance(source, Network) else TextFunction(source)
    if found := transformers_model(source):
        from semcont.models.text.transformer import Transformer

        return Transformer(found, downloading)
    from semcont.models.text.exported import exported

    return exported(onnx_file(source, "text"))


def load_classifier(
    source: Any,
    settings: TextModelSettings,
    labels: str | Sequence[str] | None,
    device: str,
    hint: Callable[[], str],
    downloading: Downloading,
    label_settings: LabelSettings,
    many_passes: bool,
) -> Model:
    sentence, network = hint(), fetch(source, settings, downloading)  # an empty text is refused before any download
    settings = with_problem(settings, network.stated)
    network.open(choose_device(device), settings.output, keep_ending=settings.returns == "value")
    model = TextModel(network, settings, sentence)
    name_outputs(model, labels, network.stated.labels, label_settings)
    return model
