"""The Learn page: the idea in five minutes. Every picture and number on it is computed here."""

from typing import Any

import numpy as np
import streamlit as st
from scipy.special import expit

from semcont.core.features import Cut
from semcont.core.trace import Trace
from semcont.engine.experiment import Experiment, run
from semcont.explainers import Lime, Rise
from semcont.models.loading import load_classifier
from semcont.report import style, tables, verdicts
from semcont.report.pictures import Scale, overlay, picture
from semcont.report.strips import strips
from semcont.ui import results
from semcont.ui.text import gallery
from semcont.ui.view import View

_NOISY = {"explain.samples": "fresh", "rise.estimator": "plain", "rise.masks": 100}


@st.cache_resource(show_spinner="Computing the examples")
def _examples() -> tuple[Trace, Trace, Trace]:
    def example(image: str, variation: str, steps: int, **more: Any) -> Trace:
        return run(Experiment(model="shapes", image=image, variation=variation, steps=steps, **more), device="cpu")

    return (
        example("circle", "transition", 20, explainers=["gradcam"]),
        example("triangle", "rotation", 10, explainers=["gradcam", "rise"], settings=_NOISY | {"rotation.end": 50}),
        example("triangle", "contrast", 1),
    )


def _map(trace: Trace, name: str, index: int) -> tuple:
    values = trace.maps[name][index]
    return overlay(trace.frames[index], values, Scale.of(name, values), 0.7), f"{style.title(name)}'s map"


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


def _side_by_side(trace: Trace) -> None:
    st.header("A continuous explainer beside a jumpy one")
    st.markdown(
        "The triangle turns 5 degrees at a time. Grad-CAM's map turns with it. RISE is starved on purpose, with "
        "only 100 masks that are drawn anew for each frame. Each of its maps looks meaningful; the row gives it away."
    )
    st.html(strips(trace))


@st.fragment
def _definitions(trace: Trace) -> None:
    st.header("The four definitions")
    index = st.slider("Drag to turn the circle into a triangle", 0, len(trace.frames) - 1, 12)
    scores = View().score(trace)
    distances = scores.distances["gradcam"]["msd"]
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width=420):
            first = (_map(trace, "gradcam", 0)[0], "The reference's map")
            gallery([(picture(trace.frames[index]), "This frame"), _map(trace, "gradcam", index), first], 8)
        st.metric("Variation, \u03b8", f"{trace.thetas[index]:.2f}")
        st.metric("Confidence in triangle", style.percent(trace.probabilities[index, trace.target]))
        st.metric("Distance between maps", f"{distances[index]:.3f}", help=style.HELP["msd"])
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


def _explainers(trace: Trace) -> None:
    st.header("How each explainer works")
    frame = trace.frames[0]
    classifier, rise, lime = load_classifier("shapes"), Rise(), Lime()
    cells = trace.modality.features(classifier, frame, Cut("cells", rise.fill, rise.cells))
    masked = rise.draw(cells, 0).inputs(slice(4))
    segments = trace.modality.features(classifier, frame, Cut("segments", lime.fill, lime.segments, lime.segmentation))
    hidden = segments.showing(lime.coalitions(segments.count, 0)[1:9].astype(np.float32))
    features, weights = classifier.layer_gradients(classifier.default_layer())(frame, trace.target)
    strongest = np.argsort(-weights * features.sum(axis=(1, 2)))[:4]

    def scored(batch: np.ndarray) -> list[tuple]:
        frames = np.moveaxis(batch, 1, -1).clip(0, 1)
        chances = expit(classifier.log_odds(frames)[:, trace.target])
        return [(picture(one), f"triangle {style.percent(p)}") for one, p in zip(frames, chances, strict=True)]

    lessons = {
        "rise": (
            "darkens the picture with a thousand random masks and asks the model about each. A pixel is important "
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
        "from chance. Point at a dotted term for its meaning."
    )
    scores = View().score(trace)
    left, right = st.container(key="panels").columns(2)
    with left:
        results.plot(trace, View())
    with right:
        results.table(scores, "theta")
    st.markdown(
        "**The verdict** weighs the score against jumps, against the explainer's own noise (the shaded band), and "
        "against *Edges* and *Random*, two controls that never ask the model. *Cannot tell* is no failure: it says "
        "what would settle the question. On the Explore page, the Evidence tab gives the reasons."
    )
    st.html(verdicts.cards(scores))
    st.header("What a high score does not show")
    st.markdown(
        "- **That the map is right.** The picture itself, passed off as a heatmap, changes smoothly too.\n"
        "- **That the change is smooth.** A line can keep rising and still make one great leap.\n"
        "- **That it holds elsewhere.** One series is one example. Try other pictures, variations and seeds."
    )
