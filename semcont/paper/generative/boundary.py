"""A linear boundary between two classes in a latent space, held as its unit normal."""

from pathlib import Path

import numpy as np

from semcont.core.errors import InputError
from semcont.core.files import MB, check_file

_MAX_FILE_BYTES = 4096 * MB  # it may be a whole series


def fit(latents: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, float]:
    """The normal towards higher scores, and the share of held-out samples on their right side.

    As in InterFaceGAN, a linear SVM parts the clearest samples: here the lowest and the highest quarter.
    """
    from sklearn.model_selection import cross_val_score
    from sklearn.svm import LinearSVC

    order, quarter = np.argsort(scores), len(scores) // 4
    if scores[order[-quarter]] - scores[order[quarter - 1]] < 1e-4:
        raise InputError(
            "The model gives the generated pictures the same score, so there is no boundary to fit. "
            "Choose a model and a class that suit the generator.",
            "no_boundary",
        )
    clear, sides = latents[np.r_[order[:quarter], order[-quarter:]]], np.repeat([0, 1], quarter)
    svm = LinearSVC(C=0.1, dual=False)
    normal = svm.fit(clear, sides).coef_[0]
    return normal / np.linalg.norm(normal), float(cross_val_score(svm, clear, sides, cv=4).mean())


def load(path: Path, size: int) -> np.ndarray:
    """From an .npy, as InterFaceGAN saves them, or from the `boundary` of an .npz."""
    check_file(path, "boundary", _MAX_FILE_BYTES)
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            normal = loaded if isinstance(loaded, np.ndarray) else loaded["boundary"]
    except Exception:
        raise InputError(
            f"'{path.name}' holds no boundary, or a pickled one, which is never opened. "
            "Give a series made by `semcont generate latent`, or an .npy of one vector.",
            "boundary_unreadable",
        ) from None
    if normal.dtype.kind not in "uif" or normal.squeeze().shape != (size,):
        raise InputError(
            f"The boundary in '{path.name}' is {normal.dtype} of shape {normal.shape}, but the generator takes "
            f"{size} numbers. Give a boundary of this generator.",
            "boundary_size",
        )
    normal = normal.ravel().astype(np.float64)
    if not (np.isfinite(normal).all() and normal.any()):
        raise InputError(f"The boundary in '{path.name}' is zero or not finite. Fit it again.", "boundary_not_finite")
    return normal / np.linalg.norm(normal)


def holding(normal: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The direction closest to `normal` along which the distance from the `held` boundary stays the same."""
    direction = normal - (normal @ held) * held
    if np.linalg.norm(direction) < 0.05:
        raise InputError(
            "The attribute to hold is the one to change. Give latent.hold the boundary of another.",
            "hold_is_target",
            "latent.hold",
        )
    return direction / np.linalg.norm(direction)
