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
            from semcont.modalities.text.model.transformer import TextTransformer

            return TextTransformer(found, downloading, settings.returns == "embedding")
        from semcont.modalities.text.model.onnx import encoder_of

        return encoder_of(super().fetch(source, settings, modality, downloading))

    def open(self, network: Any, loading: Loading) -> Parts:
        from semcont.modalities.text.model.encoders import TextEncoder
        from semcont.modalities.text.model.preprocessing import TextPreprocessor

        encoder, settings = network if isinstance(network, TextEncoder) else TextEncoder(network), loading.settings
        preprocessor = TextPreprocessor(encoder, settings, loading.hint())
        runtime = preprocessor.encoder.open(preprocessor.sample, loading)
        unset = preprocessor.encoder.unset(
            lambda other: other.outputs(preprocessor.texts(preprocessor.probes), runtime.outputs)
        )

        def in_doubt(model: Model) -> list[Doubt]:
            doubt = doubts.further_inputs(settings.inputs, unset, lambda inputs: model.adjusted(inputs=inputs))
            return [doubt._replace(surely_matters=True)] if unset else []

        hiding = {"hide": "mask" if preprocessor.mask else "remove", "mask_token": preprocessor.mask}
        return Parts(preprocessor, runtime, settings.model_copy(update=hiding), in_doubt)
