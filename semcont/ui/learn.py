"""The Learn page: the idea in five minutes. Every picture and number on it is computed here."""

from typing import Any

import numpy as np
import streamlit as st
from scipy.special import expit

from semcont.core.features import Cut
from semcont.core.model import Model
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.engine.experiment import Experiment, run
from semcont.explainers import GradCam, Lime, Rise
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.model.settings import PictureModelSettings
from semcont.models.choice import ModelChoice
from semcont.report import style, tables, verdicts
from semcont.report.pictures import ColourScale, overlay, picture
from semcont.report.strips import strips
from semcont.report.templating import part
from semcont.report.view import USUAL
from semcont.report.witnesses import witnesses
from semcont.ui import quiz, results, view
from semcont.ui.text import gallery, in_fields
from semcont.verdict.distances import normalise
from semcont.verdict.terms import percent

_NOISY = {"explain.samples": "fresh", "rise.estimator": "plain", "rise.masks": 100}


def _example(image: str, variation: str, steps: int, **more: Any) -> Trace:
    return run(Experiment(model="shapes", image=image, variation=variation, steps=steps, **more), device="cpu")


@st.cache_resource(show_spinner="Computing the examples")
def _examples() -> tuple[Trace, Trace, Trace]:
    return (
        _example("circle", "transition", 20, explainers=["gradcam"]),
        _example("triangle", "rotation", 10, explainers=["gradcam", "rise"], settings=_NOISY | {"rotation.end": 50}),
        _example("triangle", "contrast", 1),
    )


@st.cache_resource(show_spinner="Computing the examples")
def _worked() -> Trace:
    """One verdict of each kind."""
    classifier = _shapes()
    explain = GradCam().prepare(classifier, PICTURES, 0)

    first = normalise(_examples()[1].maps["gradcam"][0])

    def cam(frame: np.ndarray, target: int) -> np.ndarray:
        return normalise(explain(frame, [Target(target)])[0].map)

    def leans(frame: np.ndarray) -> float:
        """From 0 to 1 as the triangle turns, by where its ink lies."""
        y, x = np.indices(frame.shape[:2]) - (len(frame) - 1) / 2
        return float(abs(np.angle(-np.sum((1 - frame[..., 0]) * (y - 1j * x) ** 3))) / np.pi)

    def wavering(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        regret = np.interp(leans(frame), (0.55, 0.85), (0, 0.4))
        return (1 - regret) * cam(frame, target) + regret * first

    def jumpy(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return np.roll(cam(frame, target), 12, axis=1) if leans(frame) > 0.45 else cam(frame, target)

    explainers = ["gradcam", wavering, jumpy, "rise"]
    return _example("triangle", "rotation", 10, explainers=explainers, settings=_NOISY | {"rotation.end": 50})


def _map(trace: Trace, name: str, index: int) -> tuple:
    values = trace.maps[name][index]
    return overlay(trace.frames[index], values, ColourScale.of(name, values), 0.7), f"{style.title(name)}'s map"


def show() -> None:
    with st.container(key="prose"):
        st.title("Can this heatmap be trusted?")
        st.markdown(
            "An *explainer* colours the parts of a picture that led a model to its answer. If the picture changes a "
            "little and the model's answer hardly moves, the heatmap should change a little too. One that leaps about "
            "is telling you about the explainer, not the model. This test is called **semantic continuity**."
        )
        morph, turning, still = _examples()
        _side_by_side(turning)
        _definitions(morph)
        _explainers(still)
        _panels(turning)
        _verdicts(turning)
        quiz.show()
        _limits()


def _side_by_side(trace: Trace) -> None:
    st.header("A continuous explainer beside a jumpy one")
    st.markdown(
        "The triangle turns 5 degrees at a time. Grad-CAM's map turns with it. RISE is starved on purpose, with "
        "only 100 masks that are drawn anew for each frame; with its usual masks, as in Explore, it does well. Each of "
        "its maps looks meaningful, but the row gives it away."
    )
    st.html(strips(trace))


@st.fragment
def _definitions(trace: Trace) -> None:
    st.header("The four definitions")
    index = st.slider("Drag to turn the circle into a triangle", 0, len(trace.frames) - 1, 12)
    scores = view.scores(trace, USUAL)
    distances = scores.distances["gradcam"]["msd"]
    confidence = percent(trace.probabilities[index, trace.target])
    st.markdown(
        f"Variation, \u03b8: **{trace.thetas[index]:.2f}**. Confidence in triangle: **{confidence}**. "
        f"Distance between the maps: **{distances[index]:.3f}**."
    )
    first = (_map(trace, "gradcam", 0)[0], "The first frame's map")
    gallery([(picture(trace.frames[index]), "This frame"), _map(trace, "gradcam", index), first], 6.5)
    st.markdown(
        "1. **The more the picture changes, the more its explanation should.** Drag right: \u03b8 grows, and so should "
        "the distance from the first frame's map. This takes a good model for granted.\n"
        "2. **The variation must be a real one.** Each step has to look more like the destination to a perfect "
        "observer. semcont cannot check this for you: look at the frames.\n"
        "3. **A continuous model** grows more confident in the destination at every step.\n"
        "4. **A continuous explainer follows the model**, even a flawed one: the further the confidence has moved, "
        "the further the map should have.\n\n"
        "One pair of frames in the wrong order breaks a definition, so semcont counts the pairs that hold:"
    )
    st.html(tables.checks(trace, scores, "msd").html())
    st.markdown("A high count is no verdict yet. This is what Explore says of the same series:")
    st.html(verdicts.cards(scores, in_fields))


def _shapes() -> Model:
    return ModelChoice("shapes", PICTURES, PictureModelSettings()).load(tuple)


def _explainers(trace: Trace) -> None:
    st.header("How each explainer works")
    frame = trace.frames[0]
    classifier, rise, lime = _shapes(), Rise(), Lime()
    cells = trace.modality.features(classifier, frame, Cut("cells", rise.fill, rise.cells))
    masked = rise.draw(cells, 0).inputs(slice(4))
    segments = trace.modality.features(classifier, frame, Cut("segments", lime.fill, lime.segments, lime.segmentation))
    hidden = segments.showing(lime.coalitions(segments.count, 0)[1:9].astype(np.float32))
    features, weights = classifier.layer_gradients(classifier.default_layer())(frame, Target(trace.target))
    strongest = np.argsort(-weights * features.sum(axis=(1, 2)))[:4]

    def scored(batch: np.ndarray) -> list[tuple]:
        frames = np.moveaxis(batch, 1, -1).clip(0, 1)
        chances = expit(classifier.scores(frames)[:, trace.target])
        return [(picture(one), f"triangle {percent(p)}") for one, p in zip(frames, chances, strict=True)]

    lessons = {
        "rise": (
            "darkens the picture with hundreds of random masks and asks the model about each. A pixel is important "
            "if the score tends to be high when it is visible.",
            scored(masked),
        ),
        "lime": (
            "cuts the picture into segments, hides them at random, and fits a simple sum to the scores. Red segments "
            "speak for the class, blue ones against it.",
            scored(hidden[:4]),
        ),
        "kernelshap": (
            "hides segments too, but weighs the trials so that each segment gets its fair share of the score: what it "
            "adds on average, whichever others are there.",
            scored(hidden[4:]),
        ),
        "gradcam": (
            "hides nothing. It looks at the network's last pattern detectors, and adds up those that raise the score.",
            [(picture(features[c][..., None] / features[c].max()), f"detector {c}") for c in strongest],
        ),
    }
    for name, (lesson, pictures) in lessons.items():
        st.markdown(f"**{style.title(name)}** {lesson}")
        gallery([*pictures, _map(trace, name, 0)], 7)


def _panels(trace: Trace) -> None:
    st.header("Reading the panels")
    st.markdown(
        "**The strips**, as at the top of this page, have a column per frame, headed by \u03b8 and the model's "
        "confidence. Read along a row and look for leaps.\n\n"
        "**The plot** shows how far each map is from the first. Each line is scaled to its own peak, so compare "
        "shapes and not heights. A continuous explainer climbs steadily; a jumpy one shoots up at once and wanders.\n\n"
        "**The table** puts a number on that: 1 is a steady climb, 0 no relation, and a dash is too weak to tell "
        "from chance. Tap or point at a dotted term for its meaning."
    )
    scores = view.scores(trace, USUAL)
    left, right = st.container(key="panels").columns(2)
    with left:
        results.plot(trace, USUAL)
    with right:
        results.table(scores, USUAL)


def _verdicts(turning: Trace) -> None:
    st.header("The verdict")
    st.markdown(
        "A correlation is easy to fool, so the verdict asks two plainer things, each as a share of the map's "
        "*whole change*: the furthest that it gets from the first map. Does it **fall back** towards the first? "
        "And does it **jump**? "
        "semcont halves each large step again and again: a fast change shrinks, and a jump stays. With both under "
        "20% a map is *continuous*, and under 40% *partly continuous*. Here is one of each kind, on the turning "
        "triangle. The first is Grad-CAM, and the next two are its maps with a fault planted in them."
    )
    worked = _worked()
    scores = view.scores(worked, USUAL)
    st.html(strips(worked, scores))
    st.html(verdicts.cards(scores, in_fields))
    st.markdown("A jump always has a *witness*: two nearly equal pictures with two different maps.")
    st.html(witnesses(worked, scores))
    st.header("Trust")
    st.markdown(
        "The picture's own edges change smoothly too, and explain nothing. So a map is **trusted** only if it also "
        "passes three tests.\n\n"
        "1. **Faithful**: it foretells what hiding parts of the picture does, better than edges or a blob do.\n"
        "2. **About this class**: asked about another class, it gives another map.\n"
        "3. **Repeatable**: with other random samples, it gives much the same map.\n\n"
        "Every run ends with one sentence. For Grad-CAM and the starved RISE at the top of this page:"
    )
    st.html(verdicts.answer(view.scores(turning, USUAL), in_fields))


def _limits() -> None:
    st.header("What a good verdict does not show")
    st.markdown(
        "- **That the map is the whole truth.** The tests catch maps that mean nothing, not every flaw in one.\n"
        "- **That it holds elsewhere.** One series is one example. Try other pictures, variations and seeds."
    )
    st.header("The words")
    st.html(part("words"))
