"""From whatever names a text model to its preprocessor and its runtime."""

from typing import Any

from semcont.core.doubts import Doubt
from semcont.core.model import Model
from semcont.modalities.text.model.settings import TextModelSettings
from semcont.models import doubts
from semcont.models.bundled import transformers_model
from semcont.models.loading import Downloading, Loader, Loading, Parts


class TextLoader(Loader):
    """Its hint is a sentence."""

    settings = TextModelSettings

    def fetch(self, source: str, settings: Any, modality: str, downloading: Downloading) -> Any:
        if found := transformers_model(source):
            from semcont.modalities.text.model.transformer import Transformer

            return Transformer(found, downloading)
        from semcont.modalities.text.model.onnx import encoder_of

        return encoder_of(super().fetch(source, settings, modality, downloading))

    def open(self, network: Any, loading: Loading) -> Parts:
        from semcont.modalities.text.model.encoders import Encoder
        from semcont.modalities.text.model.preprocessing import Reading

        encoder, settings = network if isinstance(network, Encoder) else Encoder(network), loading.settings
        reading = Reading(encoder, settings, loading.hint())
        runtime = reading.encoder.open(reading.sample, loading)
        unset = reading.encoder.unset(lambda other: other.outputs(reading.texts(reading.probes), runtime.outputs))

        def in_doubt(model: Model) -> list[Doubt]:
            doubt = doubts.further_inputs(settings.inputs, unset, lambda inputs: model.adjusted(inputs=inputs))
            return [doubt._replace(surely_matters=True)] if unset else []

        hiding = {"hide": "mask" if reading.mask else "remove", "mask_token": reading.mask}
        return Parts(reading, runtime, settings.model_copy(update=hiding), in_doubt)
