"""Bringing a rough subject to the picture's own edges."""

import numpy as np
from scipy import ndimage

from semcont.modalities.image.canvas import resize

_BAND = 0.04  # of the side: how far an outline may move. It is one patch
_SPECK = 0.08  # of the largest part
_PINHOLE = 0.01  # of the picture
_LEAST_OF_A_BOX = 0.15


def snapped(picture: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """Only a band around the outline is decided by colour, so a subject in camouflage is not lost."""
    band = _BAND * np.sqrt(rough.size)
    depth, distance = ndimage.distance_transform_edt(rough), ndimage.distance_transform_edt(~rough)
    # The ridge of a thin part is sure too, or a tail could vanish.
    ridge = (depth >= ndimage.maximum_filter(depth, 5)) & (depth > band / 3)
    return _grab_cut(picture, rough, (depth > band) | ridge | (distance > band * 2 / 3), rounds=2)


def in_box(picture: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """What differs in colour from all that is outside the box or, if little does, the whole box."""
    size = np.array(picture.shape[1::-1])
    first = np.minimum((corners[0] * size).round(), size - 1)
    (left, top), (right, bottom) = first.astype(int), np.maximum((corners[1] * size).round(), first + 1).astype(int)
    box = np.zeros(picture.shape[:2], bool)
    box[top:bottom, left:right] = True
    if box.mean() > 0.9:  # the rim must show what background looks like
        box = ndimage.binary_erosion(np.ones_like(box), iterations=2) & box
    cut = tidied(_grab_cut(picture, box, ~box, rounds=4))
    return cut if cut.sum() >= _LEAST_OF_A_BOX * box.sum() and cut.any() else box


def _grab_cut(picture: np.ndarray, rough: np.ndarray, is_sure: np.ndarray, rounds: int) -> np.ndarray:
    import cv2

    if min(rough.sum(), (~rough).sum()) < 16:  # too few for a model of their colours
        return rough
    sure, likely = np.where(rough, cv2.GC_FGD, cv2.GC_BGD), np.where(rough, cv2.GC_PR_FGD, cv2.GC_PR_BGD)
    labels = np.where(is_sure, sure, likely).astype(np.uint8)
    colours, models = (picture * 255).round().astype(np.uint8), np.zeros((2, 1, 65))
    cv2.setRNGSeed(0)  # each thread has its own generator
    cv2.grabCut(colours, labels, (0, 0, 0, 0), models[0], models[1], rounds, cv2.GC_INIT_WITH_MASK)
    return np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD))


def tidied(mask: np.ndarray) -> np.ndarray:
    """Without specks and pinholes."""
    labels, sizes = parts(mask)
    mask = mask & (sizes >= _SPECK * sizes.max())[labels]
    holes, sizes = parts(ndimage.binary_fill_holes(mask) & ~mask)
    return mask | ((holes > 0) & (sizes < _PINHOLE * mask.size)[holes])


def parts(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of each pixel's connected part, and each part's size. Number 0 is all the rest, and has size 0."""
    labels = ndimage.label(mask, np.ones((3, 3)))[0]
    return labels, np.bincount(labels.ravel(), mask.ravel())


def resized(mask: np.ndarray, picture: np.ndarray) -> np.ndarray:
    size = picture.shape[0], picture.shape[1]
    return mask if mask.shape == size else resize(mask, size, "bicubic") > 0.5


def softened(mask: np.ndarray) -> np.ndarray:
    """1 on the subject, and at most a half on an edge around it that is two pixels wide at 224."""
    sigma = max(0.5, np.sqrt(mask.size) / 224)
    edge = ndimage.gaussian_filter(mask.astype(np.float32), sigma, mode="nearest", truncate=2)
    return np.maximum(mask, edge.clip(0, 0.5), dtype=np.float32)
