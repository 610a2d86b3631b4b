"""The names and colours that every view shares."""

from collections.abc import Iterable
from zlib import crc32

from semcont.engine.catalogue import known_explainers
from semcont.verdict.terms import OF_CLASSES

# Okabe and Ito's palette, which colour-blind readers can tell apart, on light and on dark.
_COLOURS = {"rise": "#2A8FD4", "lime": "#009E73", "kernelshap": "#CC79A7", "gradcam": "#D55E00"}
_COLOURS |= {"occlusion": "#B8A200", "gradcam_plus_plus": "#E69F00", "smoothgrad": "#56B4E9"}
# More than that palette holds, so lines have markers of their own too.
_COLOURS |= {"integrated_gradients": "#8764D8", "dianna_rise": "#4A5FC1", "dianna_lime": "#6B9A2F"}
_COLOURS |= {"dianna_kernelshap": "#B03F88", "control_edges": "#8A8F98", "control_random": "#A89F91"}
_COLOURS |= {"attention_rollout": "#B5651D", "control_energy": "#8A8F98", "control_length": "#8A8F98"}
_COLOURS |= {"control_unusual": "#8A8F98", "control_position": "#A89F91", "control_lexicon": "#7D9A9A"}
_COLOURS |= {"hirescam": "#C8372D", "layercam": "#E8836B", "gradient_x_input": "#5F8FA8"}
_COLOURS |= {"expected_gradients": "#B58BE8", "legrad": "#2FB5A8", "chefer": "#7F8C3A"}
_OTHERS = ("#1FA3A3", "#C2485B", "#9A7B4F", "#A05CC8")
_MARKERS = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")
JUMP, EXCUSED = "cross", "ring"  # markers too
_CONTROL = "control_"
NEUTRAL = "#8A8F98"
# The paper's measures, and then all of them.
DISTANCES = {"wasserstein": "Wasserstein", "msd": "MSD"}
CORRELATIONS = {"kendall": "Kendall", "pearson": "Pearson", "spearman": "Spearman"}
ALL_DISTANCES = DISTANCES | {"spatial_wasserstein": "Spatial Wasserstein", "ssim": "SSIM"}
ALL_CORRELATIONS = CORRELATIONS | {"dcor": "Distance correlation"}
DRIVERS = OF_CLASSES.drivers
HELP = {
    "kendall": "Kendall's tau: of all pairs of frames, the share in the right order less the share in the wrong one.",
    "pearson": "Pearson's r: how close the relation is to a rising straight line.",
    "spearman": "Spearman's rho: how closely the two rankings of the frames agree.",
    "msd": "Mean squared deviation: compares two maps pixel by pixel.",
    "wasserstein": "Wasserstein distance: compares two maps' sets of values, and is blind to where they lie.",
    "spatial_wasserstein": "Spatial Wasserstein: how far the heat must be moved to turn one map into the other.",
    "ssim": "One minus the structural similarity: compares two maps' local patterns.",
    "dcor": "Distance correlation: the strength of any relation, rising or not. It has no sign.",
}


def title(explainer: str) -> str:
    kind = known_explainers().get(explainer)
    return (
        kind.title
        if kind
        else (explainer.removeprefix(_CONTROL).capitalize() if explainer.startswith(_CONTROL) else explainer)
    )


def listed(names: Iterable[str]) -> str:
    *others, last = map(title, names)
    return f"{', '.join(others)} and {last}" if others else last


def is_exact(explainer: str) -> bool:
    kind = known_explainers().get(explainer)
    return not kind.random if kind else explainer.startswith(_CONTROL) and explainer != "control_random"


def colour(explainer: str) -> str:
    return _COLOURS.get(explainer) or _OTHERS[crc32(explainer.encode()) % len(_OTHERS)]


def marker(explainer: str) -> str:
    place = list(_COLOURS).index(explainer) if explainer in _COLOURS else crc32(explainer.encode())
    return _MARKERS[place % len(_MARKERS)]


def distance_axis(distance: str) -> str:
    return f"{ALL_DISTANCES[distance]} from first map"
