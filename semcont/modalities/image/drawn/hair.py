"""Hair and headwear: a layer behind the head, and one in front."""

import numpy as np
from PIL import ImageChops

from semcont.modalities.image.drawn.looks import CLOTHS, Looks, dice, pick
from semcont.modalities.image.drawn.pen import Mask, Pen, curve, mirrored, mix, oval, rgb, stroke


def _sheen(looks: Looks) -> np.ndarray:
    return (looks.hair * 1.3 + 0.13).clip(0, 1)


def _cloth(looks: Looks) -> np.ndarray:
    return rgb(pick(dice(looks.seed, "headwear"), CLOTHS))


def _curls(pen: Pen, looks: Looks, centres: np.ndarray, radius: float, colour: np.ndarray) -> Mask:
    rng = dice(looks.seed, "curls")
    mass = pen.fill(pen.mask(centres, *(oval(at, radius * rng.uniform(0.8, 1.2)) for at in centres)), colour)
    spots = np.repeat(centres, 2) + rng.normal(0, 0.09, (2 * len(centres), 2)) @ [1, 1j]
    arcs = (at + 0.07 * np.exp(1j * (rng.uniform(0, 7) + np.linspace(0, 3, 10))) for at in spots)
    pen.fill(pen.mask(*(stroke(arc, 0, 0.025, 0) for arc in arcs)), _sheen(looks), 0.35, within=mass)
    return mass


def behind(pen: Pen, looks: Looks) -> None:
    rng = dice(looks.seed, "hair behind")
    pen = pen.moved(-0.2 * looks.turn)
    width, colour, side = looks.width, looks.hair * 0.82, pick(rng, (-1, 1))
    if looks.cut in ("long", "waves", "bob"):
        end = rng.uniform(0.95, 1.2) if looks.cut == "bob" else rng.uniform(1.7, 2.2)
        flare = width + rng.uniform(0.2, 0.36)
        right = (0.8 * width - 1.03j, width + 0.17 - 0.25j, flare + 0.6j * end, flare - 0.12 + 0.96j * end)
        outline = curve(*mirrored(-1.3j, *right, 0.6 + 1j * end, 1j * end), closed=True)
        if looks.cut == "waves":
            outline += 0.06 * np.sin(6.5 * outline.imag) * outline.real * (outline.imag + 0.6).clip(0, 1)
        mass = pen.fill(outline, colour)
        pen.fill(oval(1.1j, 0.8, 0.9), colour * 0.5, 0.8, 0.15, mass)
        locks = [half.real * k + 1j * half.imag for half in (outline[18:50], outline[-50:-18]) for k in (0.8, 0.92)]
        pen.fill(pen.mask(*(stroke(lock, 0, 0.04, 0) for lock in locks)), _sheen(looks), 0.35, within=mass)
    elif looks.cut == "afro":
        ring = rng.uniform(1.05, 1.25) * np.exp(2j * np.pi * np.arange(28) / 28)
        _curls(pen, looks, ring.real * 1.08 + 0.92j * ring.imag - 0.3j, 0.2, colour)
    elif looks.cut == "bun":
        at = rng.uniform(-0.35, 0.35) - 1.33j
        bun = pen.fill(oval(at, 0.44, 0.36), colour)
        turns = (stroke(oval(at, radius, radius * 0.8)[28:60], 0, 0.035, 0) for radius in (0.2, 0.33))
        pen.fill(pen.mask(*turns), _sheen(looks), 0.4, within=bun)
    elif looks.cut == "ponytail":
        tail = curve(side * 0.7 - 0.9j, side * (width + 0.2) - 0.4j, side * (width + 0.2) + 0.5j, side * 1.1 + 1.4j)
        pen.fill(stroke(tail, 0.4, 0.5, 0.04), colour)
        pen.fill(stroke(tail + 0.07 * side, 0, 0.05, 0), _sheen(looks), 0.35)


def on_shoulders(pen: Pen, looks: Looks) -> None:
    """What lies over the clothes but under the head."""
    if looks.cut == "braids":
        for side in (-1, 1):
            for knot in range(10, -1, -1):
                at = side * (looks.width - 0.08 + 0.035 * (-1) ** knot) + 1j * (0.4 + 0.17 * knot)
                link = pen.moved(at, np.exp(0.6j * side * (-1) ** knot))
                link.fill(oval(0, 0.15, 0.19), looks.hair * 0.8)
                link.fill(oval(-0.02j, 0.09, 0.13), mix(looks.hair, _sheen(looks), 0.3))
    elif looks.cut == "scarf":
        width, cloth = looks.width, _cloth(looks)
        right = (0.85 * width - 1.02j, width + 0.2 + 0j, width + 0.02 + 1j, width + 0.16 + 1.6j, 0.6 + 2.05j)
        wrap = pen.fill(curve(*mirrored(-1.33j, *right, 2.15j), closed=True), cloth)
        folds = (curve(-1.05 + 0.7j + drop, -0.1 + 1.42j + drop, 1.05 + 0.9j + drop) for drop in (0, 0.22j, 0.45j))
        pen.fill(pen.mask(*(stroke(fold, 0, 0.07, 0) for fold in folds)), cloth * 0.65, 0.6, 0.02, wrap)


def in_front(pen: Pen, looks: Looks, skin: Mask) -> None:
    rng = dice(looks.seed, "hair in front")
    width, cut, side = looks.width, looks.cut, pick(rng, (-1, 1))
    if cut == "scarf":
        opening = curve(*mirrored(-0.72j, 0.62 * width - 0.52j, 0.93 * width + 0.1j, 1.1 + 1j, 2j), closed=True)
        pen.fill(pen.outside(opening), looks.shade, 0.6, 0.05, skin)
        pen.fill(pen.outside(opening), _cloth(looks) * 0.8, within=skin)
    elif cut == "bald":
        tufts = (curve(s * 0.9 * width - 0.58j, s * width - 0.3j, s * 0.96 * width + 0.05j) for s in (-1, 1))
        pen.fill(pen.mask(*(stroke(tuft, 0.03, 0.16, 0.06) for tuft in tufts)), looks.hair, 0.9, 0.012)
    elif cut == "beanie":
        _cap(pen, looks, skin, "short", side, rng)
        cloth = _cloth(looks)
        hat = pen.fill(curve(*mirrored(-1.5j, 0.75 * width - 1.2j, width - 0.6j, -0.8j), closed=True), cloth)
        ribs = (curve(x * 0.3 - 1.5j, x * 0.8 - 1.15j, x - 0.6j) for x in np.linspace(-0.9, 0.9, 9))
        pen.fill(pen.mask(*(stroke(rib, 0.01, 0.03, 0.04) for rib in ribs)), cloth * 0.75, 0.6, within=hat)
        pen.fill(stroke(curve(-0.93 * width - 0.56j, -0.76j, 0.93 * width - 0.56j), 0.3, 0.34, 0.3), cloth * 0.85)
    elif cut in ("curls", "afro"):
        _cap(pen, looks, skin, "buzz", side, rng)
        arc = np.exp(-1j * np.linspace(0.42, np.pi - 0.42, 12))
        rows = np.r_[width * arc.real + 1.2j * arc.imag, (0.8 * width * arc.real + 0.5j * arc.imag - 0.38j)[::-1]]
        _curls(pen, looks, rows, 0.17, looks.hair * (0.82 if cut == "afro" else 1))
    else:
        _cap(pen, looks, skin, cut, side, rng)


def _cap(pen: Pen, looks: Looks, skin: Mask, cut: str, side: int, rng: np.random.Generator) -> None:
    """The hair between the crown and a hairline, which runs from the right temple to the left."""
    width = looks.width
    short = cut in ("short", "quiff", "buzz")
    thick = {"buzz": 0.03, "short": 0.11, "quiff": 0.07}.get(cut, 0.13)
    low = 0.08 if short else {"long": 0.5, "waves": 0.5, "bob": 0.5}.get(cut, 0.02)
    quiff = rng.uniform(0.12, 0.22)  # drawn for every cut, since all later draws depend on it
    lift = quiff if cut == "quiff" else 0
    left, right = -0.97 * width + 1j * low, 0.97 * width + 1j * low
    crown = curve(
        left,
        -width - thick - 0.35j,
        -0.72 * width - thick * 0.6 - (0.94 + thick + lift * 0.4) * 1j,
        -(1.17 + 1.4 * thick + lift) * 1j,
        0.72 * width + thick * 0.6 - (0.94 + thick + lift) * 1j,
        width + thick - 0.35j,
        right,
    )
    aside = rng.uniform(0.25, 0.5)
    is_parted_aside = short or rng.random() < 0.6
    part = (aside if is_parted_aside else 0) - 1j * rng.uniform(0.78, 0.9)
    if cut in ("buzz", "quiff"):
        brow = -1j * rng.uniform(0.68, 0.8)
        corner = 0.72 * width + brow + 0.06j
        hairline = curve(right - 0.04, 0.85 * width - 0.3j, corner, brow, -corner.conjugate(), -0.85 * width - 0.3j)
        hairline = np.r_[hairline, left + 0.04]
    elif not short and rng.random() < 0.3:  # a fringe
        edge = curve(0.8 * width - 0.4j, -0.48j, -0.8 * width - 0.4j)
        edge[4::8] -= 1j * rng.uniform(0.04, 0.2, 4)
        hairline = np.r_[curve(right, 0.9 * width - 0.1j, edge[0]), edge, curve(edge[-1], -0.9 * width - 0.1j, left)]
    else:
        near = curve(right, 0.88 * width - 0.22j, (part.real + width) / 2 - 0.56j, part)
        hairline = np.r_[near, curve(part, part.real / 2 - 0.34 - 0.58j, -0.82 * width - 0.3j, left)]

    def placed(line: np.ndarray) -> np.ndarray:
        return side * line.real + 1j * line.imag

    outline = placed(np.r_[crown, hairline])
    if cut == "buzz":
        pen.fill(outline, looks.hair, 0.85, 0.012)
        return
    pen.fill(outline + 0.06j - 0.03 * looks.light, looks.shade, 0.6, 0.04, skin)
    mass = pen.fill(outline, looks.hair)
    glow = ImageChops.subtract(pen.mask(oval(0.3 * looks.light - 0.65j, 0.7, 0.52)), pen.mask(oval(-0.3j, 0.9, 0.62)))
    pen.fill(glow, _sheen(looks), 0.5, 0.09, mass)
    strands = []
    for end, way in ((left, -1), (right, 1)):
        for out in rng.uniform(0, 0.12) + np.array([0, 0.16, 0.32]):
            bend = (part.real + way * width) / 2 + way * out * 0.7 - (0.7 + out) * 1j
            strand = curve(part - (0.08 + out) * 1j, bend, end + way * out * 0.3 - 0.3j)
            strands.append(stroke(placed(strand), 0, 0.03, 0))
    pen.fill(pen.mask(*strands[::2]), _sheen(looks), 0.4, within=mass)
    pen.fill(pen.mask(*strands[1::2]), looks.hair * 0.6, 0.5, within=mass)
