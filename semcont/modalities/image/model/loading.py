"""From whatever names a picture model to its preprocessor and its runtime."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from semcont.core.doubts import Doubt
from semcont.core.errors import InputError, Note
from semcont.core.model import Model
from semcont.core.runtime import Runtime
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.model import detectors, networks
from semcont.modalities.image.model.preprocessing import PicturePreprocessor
from semcont.modalities.image.model.scaling import scalings, settle
from semcont.modalities.image.model.settings import PictureModelSettings
from semcont.models import doubts
from semcont.models.bundled import transformers_model
from semcont.models.hubs.names import is_architecture
from semcont.models.loading import Downloading, Loader, Loading, Parts, as_function, checked_module
from semcont.models.stated import SCALES, Stated
from semcont.runtimes.function import FunctionRuntime


class PictureLoader(Loader):
    """Its hint is a picture's height and width, and perhaps its bands. It is asked only if the model gives none."""

    settings = PictureModelSettings
    needs_input, locates = False, True

    def parsed(self, settings: Mapping[str, Any]) -> PictureModelSettings:
        white = settings.get("image.white")
        return PictureModelSettings.parse(settings).in_units_of(None if white is None else float(white))

    def fetch(self, source: str, settings: PictureModelSettings, modality: str, downloading: Downloading) -> Any:
        if is_architecture(source):
            from semcont.modalities.image.model.architectures import load_hub

            return load_hub(source, settings.weights, downloading, settings.returns == "embedding")
        _refuse_weights(settings)
        if found := transformers_model(source):
            from semcont.modalities.image.model.hugging_face import picture_model

            return picture_model(found, downloading, settings.returns == "embedding")
        from semcont.modalities.image.model.beside import with_its_processor

        return with_its_processor(super().fetch(source, settings, modality, downloading))

    def open(self, network: Any, loading: Loading) -> Parts:
        settings, stated, notes, words = loading.settings, loading.stated, list[Note](), None
        tower: Any = getattr(network, "module", None)
        if hasattr(tower, "are_rivals"):
            words = loading.labels() if settings.returns != "embedding" else None
            network = replace(network, module=tower.ready(words, settings.prompt))
            if words and settings.returns == "auto":
                settings = settings.model_copy(update={"returns": "logits" if tower.are_rivals else "multilabel"})
        if detectors.torchvision_canvas(network):  # it scales the pixels itself
            stated = replace(stated, scale=SCALES["unit"], published=True)

        def size() -> tuple[int, int]:
            if known := settings.shape or stated.size:
                return known
            height, width = loading.hint()[:2]
            words = (
                f"The model does not state its size, so it is run at {width}x{height}. "
                "If it was trained on another, set model.size."
            )
            notes[:] = [Note(words, "size_assumed", "model.size")]
            return height, width

        runtime, canvas, unset = _opened(network, size, loading)
        is_a_row = any(note.code == "row_folded" for note in runtime.notes)
        _refuse_idle_settings(settings, canvas, is_a_row)
        if runtime.sample.max() > 1:  # as that of a graph of bytes is
            stated = _of_bytes(settings, stated)
        settings, choices = settle(settings, stated, runtime)
        lacks_scale = settings.scale == "auto" and not isinstance(runtime, FunctionRuntime)  # which is promised 0..1
        lacks_order = is_a_row and canvas.channels == 3 and settings.row == "auto"
        settings = settings.with_scale(*SCALES["unit"]).model_copy(update={"size": "{1}x{0}".format(*canvas.size)})

        if canvas.mode == "within":  # an export would serve one size alone
            settings = settings.model_copy(update={"compile": False})
        if runtime.selection and runtime.selection.returns == "boxes":
            settings = _for_boxes(settings, runtime)

        def in_doubt(model: Model) -> list[Doubt]:
            further = doubts.further_inputs(settings.inputs, unset, lambda inputs: loading.again({"inputs": inputs}))
            order = _row_order(lambda row: loading.again({"row": row}))
            return [further] * bool(unset) + [order] * lacks_order + [scalings(model)] * lacks_scale

        return Parts(
            PicturePreprocessor(canvas, settings), runtime, settings, in_doubt, notes=[*choices, *notes], labels=words
        )


def _for_boxes(settings: PictureModelSettings, runtime: Runtime) -> PictureModelSettings:
    """16 bits would move a box by pixels. A module that thins its own cannot be exported."""
    assert runtime.selection
    changes = {"precision": "float32"} if settings.precision == "auto" else {}
    return settings.model_copy(update=changes | ({"compile": False} if len(runtime.selection.shapes) > 2 else {}))


def _opened(network: Any, size: networks.Size, loading: Loading) -> tuple[Runtime, Canvas, dict[str, int]]:
    """With the further inputs that have no values."""
    from semcont.modalities.image.model import adapting
    from semcont.models.onnx.model import OnnxModel

    settings, own, unset = loading.settings, getattr(network, "canvas", None), dict[str, int]()
    if isinstance(network, OnnxModel):
        unset = adapting.hold_other_inputs(network.graph, settings)
        folded = adapting.fold_row(network.graph, settings, size)
        runtime = networks.of_graph(network.graph, size, loading)
        runtime.notes += [*folded, *network.notes]
    elif isinstance(own, Canvas):  # a named architecture, or a transformers model
        own = replace(own, size=settings.shape or own.size)
        runtime = networks.of_module(network.module, own.probe_size, own.channels, loading)
        runtime.notes += network.notes
    elif function := as_function(network):
        _refuse_weights(settings)
        channels = settings.channels or next(iter(loading.hint()[2:]), 3)
        runtime = networks.of_function(function, size(), channels, loading)
    else:
        _refuse_weights(settings)
        if own := detectors.torchvision_canvas(network):
            own = replace(own, size=settings.shape or own.size)
        start = own.probe_size if own else size()
        runtime = networks.of_module(checked_module(network), start, settings.channels or 3, loading)
    channels, height, width = runtime.sample.shape[1:]
    if not isinstance(own, Canvas):
        plain = Canvas((height, width), channels)
        return (
            runtime,
            detectors.usual_canvas(plain, runtime.selection) if runtime.locates and runtime.selection else plain,
            unset,
        )
    if own.mode == "within" and not isinstance(network, OnnxModel):
        return runtime, replace(own, channels=channels), unset
    mode = "squash" if own.mode == "within" else own.mode  # a graph is run at one size
    return runtime, replace(own, size=(height, width), channels=channels, mode=mode), unset


def _refuse_weights(settings: PictureModelSettings) -> None:
    if settings.weights:
        words = "model.weights needs a named architecture. Give the model as timm:NAME or torchvision:NAME."
        raise InputError(words, "weights_without_architecture", "model.weights")


def _refuse_idle_settings(settings: PictureModelSettings, canvas: Canvas, is_a_row: bool) -> None:
    misfits = {
        "channels": settings.channels not in (None, canvas.channels),
        "bgr": settings.bgr and canvas.channels != 3,
        "row": settings.row == "planes" and not is_a_row,
    }
    for field in filter(misfits.get, misfits):
        words = f"The model takes {canvas.kind} pictures, so model.{field} does not fit it. Leave that unset."
        raise InputError(words, "setting_misfit", f"model.{field}")


def _of_bytes(settings: PictureModelSettings, stated: Stated) -> Stated:
    if settings.with_scale(*SCALES["byte"]).scale != "byte":
        words = "The model takes whole numbers from 0 to 255. Set model.scale=byte."
        raise InputError(words, "scale_must_be_byte", "model.scale")
    return replace(stated, scale=SCALES["byte"])


def _row_order(under: doubts.Under) -> Doubt:
    question = "The model takes a colour picture as one row of numbers, and does not state their order. Which is it?"
    return Doubt("model.row", question, {"pixels": "Pixel by pixel", "planes": "All red first"}, under)
