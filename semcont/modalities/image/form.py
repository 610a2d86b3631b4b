"""Pictures in the dashboard."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from semcont.core.errors import InputError
from semcont.core.form import QUICK, Bundled, Comparison, InputForm, Menu, Offer, Panel, Points, Upload
from semcont.core.request import Request
from semcont.core.sources import Source
from semcont.modalities.image import preview
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.model.scaling import scalings
from semcont.modalities.image.reader import FACES, SERIES_SUFFIXES
from semcont.modalities.image.ready.reading import SeriesSettings
from semcont.modalities.image.ready.stack import find
from semcont.modalities.image.reference import bundled_images, gallery
from semcont.modalities.image.settings import ImageSettings
from semcont.modalities.image.sources import PictureSeries
from semcont.modalities.image.variation import FAMILIES

_RESNET = "timm:resnet18.a1_in1k"
_CREDITS = {name: f"Photo: {photo['credit']}" for name, photo in gallery().items()}
_TITLES = {"jpeg": "JPEG"}
_SOFT = {"lime.segmentation": "soft", "kernelshap.segmentation": "soft"}
_DARK = {"glasses.style": "dark"}
_WHOLE_SERIES = "a video, a NIfTI volume, a GIF, a TIFF stack or an .npz"


def _in_order(paths: list[str], order: Any) -> list[str]:
    with suppress(InputError):  # the preview says why
        if len(files := find(sorted(paths)).in_order(order).files) == len(paths) > 1:
            return [str(Path(paths[0]).with_name(file.name)) for file in files]
    return sorted(paths)


class PictureInputs(InputForm):
    one = Menu(
        "Image",
        [
            *(Bundled(name, help=_CREDITS.get(name), value=name) for name in bundled_images()),
            Upload("Upload an image", "Image file", missing="Upload an image in the sidebar."),
            Upload(
                "Upload a series",
                "Frames",
                f"Several images or DICOM files, a zip of them, {_WHOLE_SERIES}.",
                "Upload the frames in the sidebar.",
                is_series=True,
                many=True,
                panels=[
                    Panel(SeriesSettings, ["order", "thetas", "changes_class"]),
                    Panel(SeriesSettings, ["start", "end", "frames"], "A part of the series"),
                ],
                alone=SERIES_SUFFIXES,
                in_order=_in_order,
                order_key="series.order",
                files={"series.maps": "Your own maps (optional)"},
            ),
        ],
    )
    many = Menu(
        "Pictures",
        [
            Upload(
                "Upload pictures",
                "Picture files",
                "A dozen is good, of the kind that the model will meet, and of several classes.",
                "Upload some pictures.",
                many=True,
            ),
            Bundled("The drawn faces", value=FACES),
            Bundled("The bundled photos", value=list(gallery())),
        ],
    )
    to_explain = Menu("Pictures", [replace(many.ways[0], help=None), *many.ways[1:]])
    study = Menu(
        "References",
        [
            Bundled("The drawn faces", "Faces", value=FACES, count=48, variation="glasses"),
            Bundled("Bundled images", "Images", missing="Give the images in the sidebar.", value=bundled_images()),
            Upload("Upload images", "Image files", missing="Give the images in the sidebar.", many=True),
            Upload(
                "Upload series",
                "Series",
                f"A file per series: a zip of its frames, {_WHOLE_SERIES}.",
                "Give the series in the sidebar.",
                is_series=True,
                many=True,
                panels=[Panel(SeriesSettings)],
            ),
        ],
    )
    examples = {
        "Rotate": {"model": "shapes", "input": "triangle", "variation": "rotation"},
        "Fade": {"model": "shapes", "input": "triangle", "variation": "contrast"},
        "Circle to triangle": {"model": "shapes", "input": "circle", "variation": "transition"},
        "Add glasses": {"model": "glasses", "input": "face", "variation": "glasses"},
        "A real photo": {
            "model": _RESNET,
            "input": "cat",
            "variation": "rotation",
            "steps": 6,
            "settings": QUICK | _SOFT | {"rotation.end": 30},
        },
        "Sunglasses": {
            "model": _RESNET,
            "input": "portrait",
            "variation": "glasses",
            "steps": 8,
            "target": 837,  # ImageNet's sunglasses
            "settings": QUICK | _DARK,
        },
        "Move the cup": {
            "model": _RESNET,
            "input": "coffee",
            "variation": "move",
            "steps": 6,
            "explainers": ("rise", "lime", "gradcam"),
            "settings": {"subject.name": "cup"},
        },
        "A detector": {
            "model": "hf:facebook/detr-resnet-50",
            "input": "coffee",
            "variation": "shift",
            "steps": 6,
            "explainers": ("lime", "gradcam", "hirescam"),
            "target": "spoon",
            "settings": {
                "model.size": "448x448",
                "shift.end": 0.15,
                "lime.samples": 200,
                "lime.segments": 25,
                "lime.segmentation": "soft",
                "lime.score": "log_odds",
            },
        },
    }
    first_choice = {"model": "", "input": None}
    first_study = {"model": "glasses", "input": FACES, "most": 12, "variations": ["glasses"], "steps": 10}
    published = _RESNET, "microsoft/resnet-50; or timm:convnext_tiny, or torchvision:vit_b_16"
    with_model = (ImageSettings,)
    comparison = Comparison(
        "model.scale",
        scalings,
        "What it makes of it, under each scaling of the pixels",
        "Choose the scaling that the model was trained with: a wrong one can look the best. "
        "A custom mean and spread, and BGR order, are under *Labels and preprocessing*.",
    )
    families, usual_form = FAMILIES, Canvas((224, 224), 3)
    as_seen = staticmethod(preview.as_seen)

    def offers(self, variations: Iterable[str]) -> list[Offer]:
        offers = []
        for offer in super().offers(variations):
            offers.append(offer._replace(title=_TITLES.get(offer.variation, offer.title)))
            if offer.variation == "glasses":
                offers.append(Offer("glasses", "Sunglasses", _DARK))
        return offers

    def points(self, request: Request, model_form: Canvas) -> Points | None:
        kind = self.modality.variations.get(request.variation or "")
        if kind and kind.story:
            return preview.subject(request, self.modality.reference(request.input, model_form, request.settings))
        return preview.eyes(request)

    def answered(self, key: str, value: Any) -> Mapping[str, Any]:
        is_named_scale = key == "model.scale" and value != "custom"
        return {key: value} | ({"model.mean": "", "model.std": ""} if is_named_scale else {})

    def frame_names(self, source: Source) -> list[str]:
        return source.names() if isinstance(source, PictureSeries) else []
