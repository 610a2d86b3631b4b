"""How pictures reach detectors and segmenters that have no processor of their own, as their makers do it."""

from dataclasses import replace
from typing import Any

from semcont.core.task import Selection
from semcont.modalities.image.canvas import OPENCV, Canvas
from semcont.runtimes.outputs import LEAST_SCORE

_LETTERBOX = (114 / 255,)
_QUERIES = 300  # of Ultralytics' RT-DETR, which alone among its detectors is given a stretched picture


def usual_canvas(plain: Canvas, selection: Selection) -> Canvas:
    """The whole picture, since a crop would lose objects. YOLO, known by its one table, gets it between grey bars."""
    (shape, *others), is_detector = selection.shapes.values(), selection.returns == "boxes"
    if is_detector and not others and not (shape[0] == _QUERIES and shape[1] > 7):
        return replace(plain, mode="border", fill=_LETTERBOX, resample=OPENCV)
    return replace(plain, mode="squash", resample=OPENCV)


def torchvision_canvas(module: Any) -> Canvas | None:
    """Of one of torchvision's detectors. It is that of its own first step, which then has nothing left to resize."""
    step = getattr(module, "transform", None)
    if step is None or type(step).__name__ != "GeneralizedRCNNTransform":
        return None
    if step.fixed_size:
        return Canvas(step.fixed_size[::-1], 3, resample=OPENCV, mode="squash")
    return Canvas((step.min_size[-1], step.max_size), 3, resample=OPENCV, mode="within")


def listing_all(module: Any) -> None:
    """Has a torchvision detector list its unsure boxes too, and spares it the masks and key points of each."""
    for part in module.modules() if torchvision_canvas(module) else ():
        if hasattr(part, "score_thresh"):
            part.score_thresh = min(part.score_thresh, LEAST_SCORE)
        if hasattr(part, "mask_roi_pool"):
            part.mask_roi_pool = part.keypoint_roi_pool = None
