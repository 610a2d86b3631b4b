"""What cameras, stains and scanners do to a picture. Each is fixed by theta alone, so that a step can be halved."""

import io
from typing import Literal

import numpy as np
from PIL import Image
from pydantic import Field
from scipy import fft

from semcont.core.errors import InputError
from semcont.core.settings import Signed
from semcont.core.variation import Render
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.variation import CAMERAS, SLIDES_AND_SCANS, Variation

_GAMMA = 2.2
_DARKEST = 1 / 255  # so that black has a density


class Haze(Variation):
    """Let mist thicken, the more towards the top, where a scene is furthest away."""

    name, family, suits_bands = "haze", CAMERAS, False
    doing, axis = "Adding haze to {}", "Haze (optical depth)"
    end: float = Field(1.5, gt=0, le=6, description="At 1, about a third of the light gets through.")

    def renderer(self, reference: PictureReference) -> Render:
        pixels, sky = reference.pixels, 0.85
        distance = np.linspace(1.3, 0.7, len(pixels), dtype=np.float32)[:, None, None]
        return lambda theta: sky + (pixels - sky) * np.exp(-float(theta) * distance)


class LowLight(Variation):
    """Take light away, so that the picture darkens and the sensor's grain shows."""

    name, family, suits_bands = "low_light", CAMERAS, False
    doing, axis, amount = "Dimming the light on {}", "Light lost (stops)", "{:g} stops"
    end: float = Field(5, gt=0, le=12, description="Each stop halves the light.")
    seed: int = Field(0, ge=0, le=2**32, description="Which grain.")

    def renderer(self, reference: PictureReference) -> Render:
        light = reference.pixels.astype(np.float64) ** _GAMMA
        # Shot noise goes with the root of the light.
        grain = 0.02 * np.sqrt(light) * np.random.default_rng(self.seed).standard_normal(light.shape)

        def render(theta: float) -> np.ndarray:
            left = 2.0**-theta
            return (left * light + (1 - left) * np.sqrt(left) * grain).clip(0) ** (1 / _GAMMA)

        return render


class Jpeg(Variation):
    """Let the blocks and ripples of hard compression appear."""

    name, family, suits_bands = "jpeg", CAMERAS, False
    doing, axis, amount = "Compressing {}", "Share of the artefacts", "{:.0%}"
    end: float = Field(1, gt=0, le=1, description="At 1, the last frame is the compressed picture.")
    quality: int = Field(6, ge=1, le=95, description="JPEG's quality.")

    def renderer(self, reference: PictureReference) -> Render:
        pixels, file = reference.pixels, io.BytesIO()
        image = Image.fromarray(np.rint(255 * (pixels if pixels.shape[-1] == 3 else pixels[..., 0])).astype(np.uint8))
        image.save(file, "JPEG", quality=self.quality)
        # A codec rounds, so each change of quality would be a jump. The artefacts of one are faded in instead.
        compressed = np.asarray(Image.open(file), np.float32).reshape(pixels.shape) / 255
        return lambda theta: (1 - theta) * pixels + theta * compressed


class MotionBlur(Variation):
    """Let the camera move while its shutter is open."""

    name, family = "motion_blur", CAMERAS
    doing, axis, amount = "Shaking the camera on {}", "Streak (share of the side)", "{:.1%}"
    end: float = Field(0.12, gt=0, le=0.5, description="The streak's length, as a share of the shorter side.")
    angle: float = Field(0, ge=-90, le=90, description="The streak's slant, in degrees from level.")

    def renderer(self, reference: PictureReference) -> Render:
        (height, width), side = reference.canvas.size, min(reference.canvas.size)
        rim = side // 4 + 1  # so that the longest streak takes nothing from the opposite edge
        size = fft.next_fast_len(height + 2 * rim, True), fft.next_fast_len(width + 2 * rim, True)
        padding = (rim, size[0] - height - rim), (rim, size[1] - width - rim), (0, 0)
        spectrum = fft.rfft2(np.pad(reference.pixels, padding, "edge"), axes=(0, 1))
        slant = np.radians(self.angle)
        along = np.cos(slant) * fft.rfftfreq(size[1]) - np.sin(slant) * fft.fftfreq(size[0])[:, None]

        def render(theta: float) -> np.ndarray:
            # A sinc is the transform of a streak of any length, where a kernel would grow pixel by pixel.
            blurred = fft.irfft2(spectrum * np.sinc(theta * side * along)[..., None], size, axes=(0, 1))
            return blurred[rim : rim + height, rim : rim + width]

        return render


class Stain(Variation):
    """Make one stain of a slide stronger or weaker, as between two laboratories."""

    name, family, suits_bands = "stain", SLIDES_AND_SCANS, False
    doing, axis, amount = "Restaining {}", "Stain added (share)", "{:.0%}"
    end: Signed = Field(0.8, ge=-1, le=3, description="At 1 there is twice as much of it, and at -1 none.")
    dye: Literal["haematoxylin", "eosin", "dab"] = Field("haematoxylin", description="Which stain.")

    def renderer(self, reference: PictureReference) -> Render:
        from skimage.color import hed_from_rgb, rgb_from_hed

        if not np.ptp(pixels := reference.pixels, axis=-1).any():
            raise InputError("The model sees this picture in grey, so it has no stains. Choose another.", "no_hue")
        # Ruifrok and Johnston's deconvolution. Only this dye's density changes, so the rest is not rebuilt from dyes.
        dye = ("haematoxylin", "eosin", "dab").index(self.dye)
        amount = (-np.log(pixels.clip(_DARKEST)) @ hed_from_rgb[:, dye]).clip(0)
        density = amount[..., None] * rgb_from_hed[dye]
        return lambda theta: pixels * np.exp(-theta * density)


class BiasField(Variation):
    """Let the brightness drift across the picture, as an MRI coil's does."""

    name, family = "bias_field", SLIDES_AND_SCANS
    doing, axis = "Adding a bias field to {}", "Bias (spread of the log gain)"
    end: float = Field(0.4, gt=0, le=2, description="The standard deviation of the gain's logarithm.")
    seed: int = Field(0, ge=0, le=2**32, description="Which field.")

    def renderer(self, reference: PictureReference) -> Render:
        # The exponential of a cubic (Van Leemput et al., 1999).
        terms = np.random.default_rng(self.seed).uniform(-1, 1, (4, 4)) * (np.add.outer(range(4), range(4)) <= 3)
        down, across = (np.linspace(-1, 1, length) for length in reference.canvas.size)
        field = np.polynomial.legendre.leggrid2d(down, across, terms)
        field = (field - field.mean()) / (field.std() or 1)
        return lambda theta: reference.pixels * np.exp(theta * field)[..., None]


class Ghosting(Variation):
    """Add faint, shifted copies, as a pulse or breathing does in MRI."""

    name, family = "ghosting", SLIDES_AND_SCANS
    doing, axis, amount = "Adding ghosts to {}", "Signal in the ghosts (share)", "{:.0%}"
    end: float = Field(0.4, gt=0, le=1, description="The share of the signal that moves into the ghosts.")
    ghosts: int = Field(2, ge=1, le=16, description="How many copies, evenly spaced.")
    along: Literal["columns", "rows"] = Field("columns", description="The direction of phase encoding.")

    def renderer(self, reference: PictureReference) -> Render:
        pixels, axis = reference.pixels, int(self.along == "rows")
        # A motion that modulates the lines of k-space with a period gives copies that wrap around.
        shifts = np.arange(1, self.ghosts + 1) * pixels.shape[axis] // (self.ghosts + 1)
        copies = np.mean([np.roll(pixels, shift, axis) for shift in shifts], axis=0)
        return lambda theta: (1 - theta) * pixels + theta * copies


INSTRUMENTS = (Haze, LowLight, Jpeg, MotionBlur, Stain, BiasField, Ghosting)
