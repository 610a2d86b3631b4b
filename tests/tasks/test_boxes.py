"""Detectors: every layout gives the same objects, and each object keeps its own score along a series."""

import json

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.ops import box_iou

import semcont
from semcont import InputError
from semcont.core.features import Cut
from semcont.core.task import Target
from semcont.explainers import Rise
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.modality import PICTURES
from semcont.report import drawings

from helpers import classifier, shared, to_onnx
from locators import LAYOUTS, SIDE, THREE, Detector, box, squares

NAMES = ["red", "green"]
BARE = {"evidence.deletion": False, "evidence.bisection": False, "occluder.places": 3}
OUTPUTS = {"ssd": ("scores", "boxes"), "ssd_logits": ("conf", "loc"), "detr": ("logits", "pred_boxes")}
OUTPUTS["suppressed"] = "boxes", "scores", "labels"


def overlap(first, second):
    return box_iou(*(torch.tensor(np.reshape(one, (-1, 4))) for one in (first, second))).diagonal().numpy()


def exported(layout, folder):
    example = torch.tensor(squares(*THREE)).permute(2, 0, 1)[None]
    return str(to_onnx(Detector(layout), folder / "model.onnx", example, (), OUTPUTS.get(layout, ("output0",))))


def run(model=None, settings=(), **more):
    given = {"image": squares(*THREE), "variation": "contrast", "steps": 1, "explainers": "hirescam", "labels": NAMES}
    given |= {"image": None, "variation": None, "steps": None} if "series" in more else {}
    return semcont.run(
        semcont.Experiment(model=model or Detector("ssd"), settings=BARE | dict(settings), **given | more)
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_objects_and_a_gradient_on_the_right_one(layout, tmp_path):
    thins = "suppressed" in layout
    trace = run(exported(layout, tmp_path), target="red #2", explainers="hirescam occlusion")
    assert trace.request.settings["model.returns"] == "boxes"
    # DETR is trusted to give each object once, and this imitation does not.
    picks = [trace.labels.index(name) for name in ("red", "green")] if layout == "detr" else [0, 2]
    assert layout == "detr" or trace.labels == ["red", "red #2", "green"]
    assert (overlap(trace.boxes[0, picks], [box(16, 20), box(30, 48)]) > 0.95).all()
    covered = np.array([1, 0.75]) * 12**2 / 14**2
    np.testing.assert_allclose(trace.probabilities[0, picks], 1 / (1 + np.exp(7 - 16 * covered)), atol=0.002)
    assert thins or "hirescam" in trace.maps
    assert all(why.code == "explainer_declined" for why in trace.failures.values())
    for maps in trace.maps.values() if layout != "detr" else ():
        assert trace.outlines[0][np.unravel_index(maps[0].argmax(), (SIDE, SIDE))] or maps[0][22, 46] == maps[0].max()


def test_a_graphs_own_threshold_does_not_cut_a_fading_score(tmp_path):
    given = {"steps": 6, "settings": {"contrast.end": 0.7}, "explainers": "occlusion"}
    own, dense = (run(model, **given).outputs for model in (exported("suppressed", tmp_path), Detector("yolov8")))
    np.testing.assert_allclose(own, dense, atol=0.01)
    assert 0.01 < own[-1] < 0.2 and (np.diff(own) < 0).all()


def test_a_function_may_list_its_boxes():
    def detect(pictures):
        found = (Detector("suppressed")(torch.tensor(one).permute(2, 0, 1)[None]) for one in pictures)
        return [{name: part.detach().numpy() for name, part in one.items()} for one in found]

    trace = run(detect, explainers="occlusion gradcam")
    assert trace.labels == ["red", "red #2", "green"] and list(trace.failures) == ["gradcam"]


def test_rise_is_the_papers_d_rise():
    """Each mask is weighted by the greatest product of overlap, likeness of classes and objectness."""
    module, frame = Detector("yolov5"), squares(("red", 20, 30), ("green", 46, 22))
    model = classifier(module, size=SIDE).about(frame)
    rise = Rise(masks=60, estimator="plain")
    masks = rise.draw(PICTURES.features(model, np.ones_like(frame), Cut("cells", "black", rise.cells)), 0).inputs(
        slice(60)
    )

    def proposals(picture):
        table = module(picture[None])[0].detach()
        corners = torch.cat([table[:, :2] - table[:, 2:4] / 2, table[:, :2] + table[:, 2:4] / 2], 1).clip(0, SIDE)
        return corners, table[:, 4] * table[:, 5:].norm(dim=1), table[:, 5:]

    picture, red, saliency = torch.tensor(frame).permute(2, 0, 1), torch.tensor([[1.0, 0]]), 0
    own = model.labels.index("class 0")
    for mask in masks:
        corners, objectness, classes = proposals(mask * picture)
        overlaps = box_iou(torch.tensor(model.task.boxes[[own]] * SIDE), corners)[0]
        saliency += (overlaps * torch.cosine_similarity(red, classes) * objectness).max() * mask[0]
    (ours,) = rise.prepare(model, PICTURES, 0)(frame, [Target(own)])
    np.testing.assert_allclose(ours.map, saliency / (60 * rise.keep), atol=3e-4)


@pytest.mark.parametrize("steps", [1, 6])
def test_an_object_is_followed_as_the_picture_turns_and_never_swapped(steps):
    """After half a turn, each red square lies where the other began."""
    image = squares(("red", 14, 32), ("red", 50, 32, 0.85))
    trace = run(image=image, variation="rotation", steps=steps, settings={"rotation.end": 180})
    angles = np.radians(trace.thetas)
    assert (overlap(trace.boxes[:, 0], [box(32 - 18 * np.cos(a), 32 - 18 * np.sin(a)) for a in angles]) > 0.7).all()
    np.testing.assert_allclose(trace.probabilities[-1], trace.probabilities[0], atol=0.002)
    assert all(
        (maps * place).sum() > 0.8 * maps.sum()
        for maps, place in zip(trace.maps["hirescam"], trace.outlines, strict=True)
    )


def test_only_the_object_that_is_the_subject_moves_with_it():
    marked = {"subject.box": "0.12,0.18,0.38,0.44", "move.direction": "down", "move.end": 0.375}
    trace = run(image=squares(*THREE[:2]), variation="move", settings=marked)
    assert (overlap(trace.boxes[-1], [box(16, 44), box(46, 22)]) > 0.8).all()


def test_in_ready_made_frames_a_neighbour_does_not_stand_in_for_an_object_that_goes():
    frames = [squares(("red", 20 + 3 * n, 20, 1 - n / 4), ("red", 44 + 2 * n, 20, 0.9)) for n in range(5)]
    trace = run(series=np.array(frames))
    assert trace.probabilities[-1, 0] < 0.01 and np.ptp(trace.probabilities[:, 1]) < 0.01
    assert overlap(trace.boxes[-1, 1], box(52, 20)) > 0.9


def test_a_point_or_a_name_picks_the_object_and_a_wrong_one_lists_what_is_there():
    assert run(settings={"target.at": "0.7,0.35"}).target == 1 and run(target="GREEN").target == 2
    found = r"It finds: red \(99.1%\), red #2 \(95.2%\), green \(86.0%\)\."
    for wrong in ({"target": "blue"}, {"target": 3}, {"settings": {"target.at": "0.9,0.9"}}):
        with pytest.raises(InputError, match=found):
            run(**wrong)
    with pytest.raises(InputError, match="lies on red #2, and not on the target"):
        run(target="green", settings={"target.at": "0.7,0.35"})
    faint = squares(("green", 30, 30, 0.55))
    with pytest.raises(InputError, match=r"detects nothing.*best guess is green at 36.9%.*needs 50%"):
        run(image=faint)
    assert run(image=faint, settings={"model.threshold": 0.3}).labels == ["green"]


@pytest.mark.parametrize(
    "settings", [{"model.returns": "logits"}, {"model.returns": "value", "model.output": "scores"}]
)
def test_a_detector_is_never_run_as_anything_else(settings, tmp_path):
    with pytest.raises(InputError, match="is a detector"):
        run(exported("suppressed", tmp_path), settings)


def test_boxes_that_only_their_makers_can_decode_are_refused_with_the_shapes():
    def offsets(pictures):
        loc = np.random.default_rng(0).normal(size=(1, 50, 4)) + 0 * pictures[:, :1, :1, 0]
        return {"loc": loc, "conf": loc[..., :3]}

    with pytest.raises(InputError, match=r"no layout.*'loc' \(50 x 4\), 'conf' \(50 x 3\).*offsets from anchors"):
        run(offsets)


def test_yolo_gets_its_makers_letterbox_and_an_ssd_the_whole_picture():
    import cv2

    picture = np.random.default_rng(0).random((90, 150, 3), np.float32)
    yolo, ssd = (classifier(Detector(layout), size=SIDE).form.place(picture, "crop") for layout in ("yolov8", "ssd"))
    boxed = cv2.copyMakeBorder(cv2.resize(picture, (64, 38)), 13, 13, 0, 0, cv2.BORDER_CONSTANT, value=[114 / 255] * 3)
    np.testing.assert_allclose(yolo, boxed, atol=1e-5)
    np.testing.assert_allclose(ssd, cv2.resize(picture, (64, 64)), atol=1e-5)


def test_a_picture_keeps_its_shape_as_in_transformers():
    from transformers.image_transforms import get_size_with_aspect_ratio

    canvas = Canvas((800, 1333), 3, mode="within")
    for shape in np.random.default_rng(0).integers(100, 3000, (300, 2)).tolist():
        assert canvas.suited(shape).size == get_size_with_aspect_ratio(shape, 800, 1333)


def test_a_run_opens_again_with_its_boxes_and_draws_the_one_explained(tmp_path):
    trace = run(variation="rotation", steps=6, target="green", settings={"evidence.bisection": True})
    semcont.save(trace, tmp_path)
    again, arrays = semcont.load(tmp_path), np.load(tmp_path / "trace.npz")
    assert arrays["boxes"].shape == (7, 3, 4) and arrays["probabilities"].shape == (7, 3)
    np.testing.assert_array_equal(again.boxes, trace.boxes)
    is_pink = (np.asarray(drawings.image(again.drawing_of(0))) == (255, 47, 179)).all(axis=-1)
    assert is_pink[42, 24:36].all() and not is_pink[48, 30] and not is_pink[:30].any()
    assert "A pink line marks the object" in (tmp_path / "report.html").read_text()


def test_the_judge_refuses_a_map_that_lights_every_object_of_the_class(tmp_path):
    images = [squares(("red", 14 + n, 14 + 6 * n), ("red", 48, 50 - 6 * n, 0.85)) for n in range(6)]
    answer = semcont.choose(model=Detector("yolov8"), images=images, explainers="gradcam hirescam", labels=NAMES)
    assert answer.use == "hirescam" and answer.firm and answer.explainers["hirescam"].specificity > 0.9
    assert answer.explainers["gradcam"].trusted is False and abs(answer.explainers["gradcam"].specificity) < 0.1
    first, second = answer.exhibits.marked["hirescam"][0].pair
    assert (first.caption, second.caption) == ("red", "red #2") and first.outline != second.outline


def test_explain_and_study_look_the_target_up_in_each_picture(tmp_path):
    (tmp_path / "in").mkdir()
    wide = np.repeat(np.repeat(squares(*THREE), 2, axis=0), 4, axis=1)
    for name, picture in {"a": wide, "b": squares(("green", 40, 20)), "c": squares(("red", 40, 20))}.items():
        Image.fromarray((255 * picture).round().astype(np.uint8)).save(tmp_path / f"in/{name}.png")
    given = {"model": exported("ssd", tmp_path), "images": tmp_path / "in", "labels": NAMES, "target": "green"}
    with pytest.warns(UserWarning, match="c.png"):
        gallery = semcont.explain(**given, explainers="hirescam", out=tmp_path / "maps")
    assert [(one.label, one.target, one.trusted) for one in gallery] == [("green", 2, True), ("green", 0, True)]
    assert (
        "It finds: red" in gallery.left_out["c.png"]
        and gallery[0].map[84:108, 96:144].sum() > 0.9 * gallery[0].map.sum()
    )
    overlay = np.asarray(Image.open(tmp_path / "maps" / gallery[0].overlay_file))
    assert (overlay[84, 100:140] == (255, 47, 179)).all()

    semcont.study(**given, variation="shift", steps=2, explainers="hirescam", out=tmp_path / "study", settings=BARE)
    series = json.loads((tmp_path / "study/study.json").read_text())["series"]
    assert [one.get("target") for one in series] == [2, 0, None]


def test_the_real_face_detector_finds_the_astronaut():
    scaling = {"model.mean": 127, "model.std": 128}
    trace = run(str(shared("real/faces.onnx")), scaling, image="astronaut", labels=["face"], variation="rotation")
    assert trace.labels == ["face"] and trace.outputs[0] > 0.99 and "hirescam" in trace.maps
    assert overlap(trace.boxes[0], [0.351, 0.120, 0.524, 0.339]) > 0.95
