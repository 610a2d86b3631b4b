"""What surrounds a drawn head: the background, the neck and the clothes."""

import colorsys

import numpy as np

from semcont.modalities.image.drawn.face_parts import head_outline
from semcont.modalities.image.drawn.looks import CLOTHS, Looks, dice, pick
from semcont.modalities.image.drawn.pen import Pen, curve, mirrored, mix, oval, rgb, stroke

_FAR = 40  # beyond the edge of any picture


def background(pen: Pen, looks: Looks) -> None:
    """`pen` has the picture's centre as its origin, and the shorter side as its unit."""
    rng = dice(looks.seed, "background")
    hue, lightness = rng.random(), rng.uniform(0.68, 0.88) if rng.random() < 0.8 else rng.uniform(0.35, 0.5)
    wall = np.array(colorsys.hls_to_rgb(hue, lightness, rng.uniform(0.2, 0.55)))
    accent = np.array(colorsys.hls_to_rgb((hue + rng.uniform(-0.12, 0.12)) % 1, lightness - 0.13, 0.4))
    pen.fill(oval(0, _FAR), wall)
    kind = pick(rng, ("plain", "disc", "lights", "hills", "stripes", "leaves"))
    if kind == "disc":
        pen.fill(oval(0.02j, rng.uniform(0.42, 0.5)), mix(wall, "white", 0.45))
    elif kind == "lights":
        for colour in (accent, rgb("#fff8e6")):
            spots = rng.uniform(-0.6, 0.6, (8, 2)) @ [1, 1j]
            pen.fill(pen.mask(*(oval(spot, rng.uniform(0.04, 0.11)) for spot in spots)), colour, 0.45, 0.008)
    elif kind == "hills":
        x = np.linspace(-4, 4, 400)
        for level in (0, 0.13, 0.26):
            ridge = x + 1j * (level + 0.06 * np.sin(rng.uniform(4, 8) * x + rng.uniform(0, 7)))
            pen.fill(np.r_[ridge, 4 + _FAR * 1j, -4 + _FAR * 1j], accent * (1 - level), 0.55, 0.003)
    elif kind == "stripes":
        slanted, step = pen.moved(0, np.exp(1j * pick(rng, (0, 0.6, -0.6, np.pi / 2)))), rng.uniform(0.13, 0.22)
        bar = np.array([-4j, 4j, step / 2 + 4j, step / 2 - 4j])
        slanted.fill(slanted.mask(*(bar + step * k for k in range(-15, 15))), accent, 0.35, 0.004)
    elif kind == "leaves":
        for shade in (1, 0.85):
            roots = rng.choice([-0.5, 0.5], 6) + 1j * rng.uniform(-0.4, 0.5, 6)
            leaves = (root + curve(0, 0.13 + 0.02j, 0.28) * np.exp(1j * rng.uniform(0, 7)) for root in roots)
            pen.fill(pen.mask(*(stroke(leaf, 0, 0.11, 0) for leaf in leaves)), accent * shade, 0.6, 0.003)
    pen.fill(oval(0.5 * looks.light - 0.4j, 0.4), "#fffaf0", 0.3, 0.22)


def body(pen: Pen, looks: Looks) -> None:
    rng = dice(looks.seed, "body")
    neck, top = 0.52 * looks.jaw * looks.width + 0.02, looks.chin + 0.16
    cloth, span = rgb(pick(rng, (*CLOTHS, "#efe9df"))), rng.uniform(1.45, 1.75)
    shoulder = curve(neck + 1j * top, 0.65 * span + 1j * (top + 0.2), span + 1j * (top + 0.55), span + 0.2 + 3j)
    torso = pen.fill(mirrored(*shoulder, span + 0.2 + _FAR * 1j), cloth)
    if rng.random() < 0.22:
        lines = (curve(-2 + 1j * y, 1j * (y + 0.1), 2 + 1j * y) for y in top + 0.2 * np.arange(9))
        pen.fill(pen.mask(*(stroke(line, 0.07, 0.07, 0.07) for line in lines)), "#f7f2e8", 0.8, within=torso)
    pen.fill(oval(-1.7 * np.sign(looks.light) + 2.4j, 0.9, 1.2), cloth * 0.6, 0.5, 0.25, torso)

    collar = pick(rng, ("round", "round", "vee", "shirt", "polo neck"))
    right, left = neck + 0.08 + 1j * (top + 0.02), -neck - 0.08 + 1j * (top + 0.02)
    dip = 1j * (top + (0.3 if collar == "round" else 0.45))
    if collar == "round":
        neckline = curve(right, 0.7 * neck + dip - 0.08j, dip, -0.7 * neck + dip - 0.08j, left)
    else:
        neckline = np.r_[np.linspace(right, dip, 12), np.linspace(dip, left, 12)[1:]]
    side = curve(neck + 0.5j, neck - 0.02 + 1j * (top - 0.25), right)
    skin = pen.fill(np.r_[side, neckline, -side.conj()[::-1]], mix(looks.skin, looks.shade, 0.2))
    pen.fill(head_outline(looks) + 0.17j - 0.08 * looks.light, looks.shade, 0.75, 0.05, skin)
    if collar == "shirt":
        wing = np.array([neck + 1j * (top - 0.14), neck + 0.24 + 1j * (top + 0.1), 0.36 + dip + 0.12j, dip - 0.06j])
        pen.fill(pen.mask(wing, -wing.conj()), mix(cloth, "white", 0.75))
    elif collar == "polo neck":
        roll = curve(-neck - 0.05 + 1j * (top - 0.2), 1j * (top - 0.04), neck + 0.05 + 1j * (top - 0.2))
        pen.fill(np.r_[roll, right + 0.15j, dip + 0.05j, left + 0.15j], cloth)
        pen.fill(np.r_[roll, roll[::-1] * 1.03 + 0.24j], cloth * 0.82)
    else:
        pen.fill(stroke(neckline, 0.08, 0.08, 0.08), cloth * 0.78)
