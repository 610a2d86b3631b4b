"""The values that the paper prints."""

from dataclasses import dataclass

ROWS = [(c, distance) for c in ("kendall", "pearson", "spearman") for distance in ("wasserstein", "msd")]
FACES_ORDER = ("gradcam", "kernelshap", "rise", "lime")  # by its correlations, from four chosen series


@dataclass(frozen=True)
class Published:
    figure: int
    title: str
    driver: str
    values: dict[str, tuple[float | None, ...]]  # by explainer, in the order of ROWS; None is the paper's dash
    remark: str = ""


SHAPES = {
    "rotation": Published(
        5,
        "Rotation",
        "theta",
        {
            "rise": (0.383, 0.833, None, 0.935, None, 0.932),
            "lime": (None,) * 6,
            "gradcam": (0.733, 0.967, 0.888, 0.958, 0.865, 0.991),
        },
        "The paper calls its window the first 30 degrees, but its values fit the first 58 of the authors' series. "
        "Ours is 60 degrees, after which the triangle turns back into itself.",
    ),
    "contrast": Published(
        6,
        "Contrast",
        "theta",
        {
            "rise": (0.788, 0.887, 0.938, 0.941, 0.939, 0.981),
            "lime": (0.580, 0.580, 0.709, 0.709, 0.717, 0.717),
            "gradcam": (0.926, 0.999, 0.891, 0.879, 0.979, 1.000),
        },
    ),
    "transition": Published(
        7,
        "Circle to triangle",
        "theta",
        {
            "rise": (0.784, 0.947, 0.527, 0.916, 0.909, 0.947),
            "lime": (0.633, 0.633, 0.667, 0.667, 0.719, 0.719),
            "gradcam": (0.523, 0.586, 0.644, 0.671, 0.541, 0.646),
        },
        "The paper puts Grad-CAM's low values down to empty maps. "
        "Its preset explains each frame's own prediction, so the class changes midway; our defaults keep one class.",
    ),
}
FACES = {
    "true positive": Published(
        8,
        "True positive",
        "confidence",
        {
            "rise": (0.768, 0.863, 0.930, 0.983, 0.913, 0.965),
            "lime": (0.599, 0.599, 0.745, 0.750, 0.829, 0.820),
            "gradcam": (0.795, 0.795, 0.989, 0.994, 0.884, 0.884),
            "kernelshap": (0.716, 0.758, 0.716, 0.758, 0.893, 0.908),
        },
        "The paper's Pearson values for KernelSHAP repeat its Kendall values, and are given here as printed.",
    ),
    "false positive": Published(
        9,
        "False positive",
        "confidence",
        {
            "rise": (0.600, 0.779, None, None, 0.777, 0.923),
            "lime": (None,) * 6,
            "gradcam": (0.923, 0.923, 0.957, 0.964, 0.983, 0.983),
            "kernelshap": (None, None, 0.693, 0.538, None, None),
        },
    ),
    "false negative": Published(
        10,
        "False negative",
        "confidence",
        {
            "rise": (0.884, 0.863, 0.866, 0.927, 0.967, 0.961),
            "lime": (None, 0.421, None, 0.520, None, 0.612),
            "gradcam": (0.808, 0.795, 0.984, 0.983, 0.886, 0.884),
            "kernelshap": (0.886, 0.884, 0.981, 0.972, 0.958, 0.974),
        },
    ),
    "true negative": Published(
        11,
        "True negative",
        "confidence",
        {
            "rise": (None, None, 0.897, 0.616, 0.480, None),
            "lime": (0.617, 0.617, 0.616, 0.616, 0.801, 0.801),
            "gradcam": (0.807, 0.847, 0.851, 0.832, 0.924, 0.939),
            "kernelshap": (0.758, 0.695, 0.907, 0.957, 0.887, 0.842),
        },
    ),
}
