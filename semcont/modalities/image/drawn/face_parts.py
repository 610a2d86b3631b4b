"""The skin and features of a drawn face."""

import numpy as np
from PIL import ImageChops

from semcont.modalities.image.drawn.looks import Looks, dice, pick
from semcont.modalities.image.drawn.pen import Mask, Pen, curve, mirrored, mix, oval, stroke

_IRISES = ("#3a2216", "#55331c", "#74491f", "#5d7040", "#3f7396", "#66808c")
_LIPSTICKS = ("#b8323f", "#c4566b", "#9c2f4a", "#cc6152")
_INK = "#26161a"


def head_outline(looks: Looks) -> np.ndarray:
    width, chin, jaw = looks.width, looks.chin, looks.jaw * looks.width
    right = (0.66 * width - 0.92j, 0.97 * width - 0.3j, 0.96 * width + 0.25j, jaw + 0.68j * chin)
    outline = curve(*mirrored(-1.15j, *right, 0.45 * jaw + 0.94j * chin, 1j * chin), closed=True)
    return outline + 0.5 * looks.turn * outline.imag.clip(0) / chin


def ears(pen: Pen, looks: Looks) -> None:
    rng = dice(looks.seed, "ears")
    size, jewel = rng.uniform(0.19, 0.24), pick(rng, ("#e8c15a", "#e8e8ee", "#d9534f", "#3aa7a3"))
    earring = pick(rng, (None, "stud", "drop")) if looks.made_up else None
    for side in (-1, 1):
        ear = pen.moved(side * (looks.width + 0.01) - 0.4 * looks.turn + 0.17j, np.exp(0.2j * side))
        ear.fill(oval(0, 0.14, size), mix(looks.skin, looks.shade, 0.25))
        ear.fill(oval(0.01 * side, 0.07, size * 0.6), looks.shade, 0.6, 0.015)
        if earring:
            ear.fill(oval(0.05 * side + 1j * size * 0.8, 0.04), jewel)
        if earring == "drop":
            ear.fill(oval(0.08 * side + 1j * (size + 0.09), 0.06, 0.09), jewel)


def head(pen: Pen, looks: Looks) -> Mask:
    rng = dice(looks.seed, "head")
    outline = head_outline(looks)
    skin = pen.fill(outline, looks.skin)
    pen.fill(pen.outside(outline * 0.97 + 0.2 * looks.light - 0.05j), looks.shade, 0.6, 0.12, skin)
    pen.fill(oval(looks.turn + 0.25 * looks.light - 0.45j, 0.5, 0.3), "#fff3e4", 0.2, 0.18, skin)
    front = pen.moved(looks.turn)
    cheeks = front.mask(*(oval(side * 0.56 + 0.43j, 0.2, 0.14) for side in (-1, 1)))
    rouge = 0.2 if looks.made_up else 0
    front.fill(cheeks, looks.skin * (1, 0.6, 0.62), rng.uniform(0.2, 0.45) + rouge, 0.09, skin)
    if rng.random() < 0.16:
        spots = rng.uniform(-0.68, 0.68, 30) + 1j * rng.normal(0.32, 0.055, 30)
        front.fill(front.mask(*(oval(spot, rng.uniform(0.008, 0.017)) for spot in spots)), looks.shade * 0.9, 0.6)
    if looks.old:
        lines = [curve(-0.36 + y * 1j, (y - 0.03) * 1j, 0.36 + y * 1j) for y in (-0.5, -0.6)]
        for side in (-1, 1):
            lines.append(curve(side * 0.25 + 0.45j, side * 0.39 + 0.6j, side * 0.44 + 0.78j))
            lines.append(side * looks.eye_gap + curve(-0.11 * side + 0.16j, 0.03 * side + 0.2j, 0.17 * side + 0.15j))
        front.fill(front.mask(*(stroke(line, 0, 0.026, 0) for line in lines)), looks.shade, 0.55, 0.008, skin)
    return skin


def eyes(pen: Pen, looks: Looks) -> None:
    rng = dice(looks.seed, "eyes")
    wide, tall, slant = rng.uniform(0.165, 0.2), rng.uniform(0.08, 0.125), rng.uniform(-0.005, 0.04)
    iris = pick(rng, _IRISES if looks.skin[1] > 0.68 else _IRISES[:3])
    gaze = rng.uniform(-0.025, 0.025) - 0.15 * looks.turn - 0.008j
    laughing = rng.random() < 0.06
    for side in (-1, 1):
        eye = pen.moved(looks.turn + side * looks.eye_gap)
        inner, outer = -side * wide + 0.025j, side * wide + (0.015 - slant) * 1j
        upper = curve(inner, -0.5 * side * wide - 0.75j * tall, 0.35 * side * wide - 0.95j * tall, outer)
        eye.fill(oval(-0.04j, wide * 1.2, 0.15), looks.shade, 0.3, 0.05)
        if laughing:
            eye.fill(stroke(upper.real + 0.7j * upper.imag + 0.02j, 0.025, 0.05, 0.025), _INK)
            continue
        white = eye.fill(np.r_[upper, curve(outer, 0.15 * side * wide + 0.8j * tall, inner)], "#faf5f0")
        eye.fill(oval(gaze, 0.096), mix(iris, _INK, 0.5), within=white)
        eye.fill(oval(gaze + 0.006j, 0.08), iris, within=white)
        eye.fill(oval(gaze, 0.046), "#120c0e", within=white)
        eye.fill(stroke(upper, 0.04, 0.08, 0.04), _INK, 0.2, within=white)
        eye.fill(oval(gaze + 0.035 * np.sign(looks.light) - 0.03j, 0.022), "white", 0.95, within=white)
        lash = 0.042 if looks.made_up else 0.028
        eye.fill(stroke(upper, 0.01, lash, lash * 0.7), _INK)
        eye.fill(stroke(upper[6:-3] - 0.055j, 0, 0.016, 0), looks.shade, 0.7)
        if looks.made_up:
            flick = curve(upper[-7], outer + 0.01 * side - 0.01j, outer + side * 0.06 - 0.045j)
            eye.fill(stroke(flick, 0.04, 0.03, 0), _INK)


def brows(pen: Pen, looks: Looks) -> None:
    rng = dice(looks.seed, "brows")
    thick = rng.uniform(0.04, 0.065) if looks.made_up else rng.uniform(0.055, 0.095)
    height, arch, frown = rng.uniform(0.26, 0.34), rng.uniform(0.03, 0.07), rng.uniform(-0.04, 0.025)
    raised = pick(rng, (0, 0, 0, 0, -1, 1))
    for side in (-1, 1):
        line = curve(-side * 0.19 + 1j * frown, side * 0.05 - 1j * arch, side * 0.23 + 0.015j)
        line += looks.turn + side * looks.eye_gap - 1j * (height + 0.05 if side == raised else height)
        pen.fill(stroke(line, thick, thick, 0.015), mix(looks.hair, _INK, 0.35), 0.92)


def nose(pen: Pen, looks: Looks) -> None:
    rng = dice(looks.seed, "nose")
    wide, away = rng.uniform(0.115, 0.18), -np.sign(looks.light)
    tip = pen.moved(1.35 * looks.turn + 1j * looks.chin * rng.uniform(0.33, 0.37))
    ridge = curve(away * 0.09 - 0.3 * looks.turn - 0.4j, away * 0.085 - 0.2j, away * wide * 0.9 - 0.03j)
    tip.fill(stroke(ridge, 0.02, 0.06, 0.08), looks.shade, 0.45, 0.035)
    tip.fill(oval(0.02j, wide, 0.06), looks.shade, 0.45, 0.03)
    tip.fill(oval(-0.02 * away - 0.06j, 0.055, 0.05), "#fff3e4", 0.3, 0.025)
    base = curve(-wide - 0.01j, -0.55 * wide + 0.035j, 0.065j, 0.55 * wide + 0.035j, wide - 0.01j)
    tip.fill(stroke(base, 0.02, 0.034, 0.02), looks.shade * 0.82, 0.85)


def beard(pen: Pen, looks: Looks) -> None:
    if looks.beard is None:
        return
    lip = looks.turn + 0.6j * looks.chin
    if looks.beard != "moustache":
        full, width, outline = looks.beard == "full", looks.width, head_outline(looks)
        wider, longer = (1.015, 1.11) if full else (1, 1)
        jaw = pen.mask(outline.real * wider + 1j * outline.imag * longer)
        cheek = mirrored(lip.imag * 1j - 0.15j, 0.3 + lip.imag * 1j - 0.09j, 0.62 + 0.56j, 0.85 * width + 0.36j, width)
        line = curve(*cheek[5:], *cheek[:5])
        below = pen.mask(np.r_[line + looks.turn * (1 - np.abs(line.real) / width), 2 + 2j, -2 + 2j])
        pen.fill(below, looks.hair, 0.96 if full else 0.3, 0.012 if full else 0.05, jaw)
        if full:
            pen.fill(oval(lip + 0.06j, 0.3, 0.15), looks.skin * 0.95, 1, 0.015)
    if looks.beard != "stubble":
        halves = (curve(side * 0.04 - 0.12j, side * 0.2 - 0.1j, side * 0.36 - 0.01j) + lip for side in (-1, 1))
        pen.fill(pen.mask(*(stroke(half, 0.09, 0.11, 0.02) for half in halves)), looks.hair * 0.92)


def mouth(pen: Pen, looks: Looks) -> None:
    rng = dice(looks.seed, "mouth")
    mood = pick(rng, ("calm", "smile", "smile", "smile", "grin", "grin", "laugh"))
    half = rng.uniform(0.22, 0.28) + (0 if mood == "calm" else 0.04)
    smile = rng.uniform(-0.005, 0.03) if mood == "calm" else rng.uniform(0.05, 0.09)
    gap = {"grin": 0.1, "laugh": 0.18}.get(mood, 0.0)
    full = rng.uniform(0.045, 0.07) + (0.02 if looks.made_up else 0)
    colour = looks.skin * (0.88, 0.6, 0.62)
    if looks.made_up:
        colour = mix(colour, pick(rng, _LIPSTICKS), rng.uniform(0.3, 0.9))
    lips = pen.moved(1.1 * looks.turn + 0.6j * looks.chin, np.exp(1j * rng.uniform(-0.05, 0.05)))
    x = np.linspace(-1, 1, 41)
    bulge = 1 - x**2
    top = half * x + 1j * (smile * (1 - 2.5 * gap) * bulge - 0.5 * smile)
    bottom = top + 1j * gap * bulge**0.7
    bow = bulge * (1 - 0.35 * np.exp(-((x / 0.18) ** 2)))
    lips.fill(oval(1j * (gap + full + 0.08), half * 0.5, 0.035), looks.shade, 0.4, 0.03)
    lips.fill(np.r_[top, (bottom + 1.2j * full * bulge**0.8)[::-1]], colour)
    lips.fill(np.r_[top, (top - 0.8j * full * bow)[::-1]], colour * 0.88)
    lips.fill(oval(bottom[20] + 0.03 * looks.light + 0.6j * full, half * 0.3, 0.014), "white", 0.25, 0.012)
    if gap:
        inside = lips.fill(np.r_[top, bottom[::-1]], "#4d1a22")
        lips.fill(oval(bottom[20], half * 0.5, 0.06), "#cf6068", within=inside)
        lips.fill(ImageChops.multiply(lips.mask(stroke(top[4:-4], 0.08, 0.16, 0.08)), inside), "#fcf9f4")
    else:
        lips.fill(stroke(top, 0.018, 0.022, 0.018), colour * 0.5)
