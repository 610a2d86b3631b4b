"""The names and colours that every view shares."""

from semcont.explainers import EXPLAINERS

# Okabe and Ito's palette, which colour-blind readers can tell apart, on light and on dark.
_COLOURS = {"rise": "#2A8FD4", "lime": "#009E73", "kernelshap": "#CC79A7", "gradcam": "#D55E00"}
NEUTRAL = "#8A8F98"
DISTANCES = {"wasserstein": "Wasserstein", "msd": "MSD"}
CORRELATIONS = {"kendall": "Kendall", "pearson": "Pearson", "spearman": "Spearman"}
DRIVERS = {"theta": "the variation", "confidence": "the confidence change"}
HELP = {
    "kendall": "Kendall's tau: of all pairs of frames, the share in the right order less the share in the wrong one.",
    "pearson": "Pearson's r: how close the relation is to a rising straight line.",
    "spearman": "Spearman's rho: how closely the two rankings of the frames agree.",
    "msd": "Mean squared deviation: compares two maps pixel by pixel.",
    "wasserstein": "Wasserstein distance: compares two maps' sets of values, and is blind to where they lie.",
}


def title(explainer: str) -> str:
    return EXPLAINERS[explainer].title if explainer in EXPLAINERS else explainer


def colour(explainer: str) -> str:
    return _COLOURS.get(explainer, NEUTRAL)


def percent(probability: float) -> str:
    """Never 0% or 100%, which a probability only seems to be."""
    return ">99.9%" if probability > 0.999 else "<0.1%" if probability < 0.001 else f"{probability:.1%}"
