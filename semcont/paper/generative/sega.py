"""Semantic guidance at rising strength, after SEGA (Brack et al., 2023), by diffusers' LEDITS++ pipeline."""

import os
from typing import Any

import numpy as np
from pydantic import Field
from tqdm import tqdm

from semcont.core.errors import InputError
from semcont.core.files import refusing
from semcont.core.series import check_length, reported
from semcont.core.settings import Settings
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.settings import ImageSettings
from semcont.paper.generative.judge import Generated
from semcont.runtimes.devices import choose_device


class SegaSettings(Settings):
    name = "sega"
    model: str | None = Field(
        None, description="A Stable Diffusion 1.x or 2.x model with safetensors weights: a folder or a Hub name."
    )
    prompt: str | None = Field(None, description="What to add to the picture, such as glasses.")
    end: float = Field(10, gt=0, le=50, description="The guidance scale of the last frame.")
    threshold: float = Field(0.9, ge=0, lt=1, description="The share of the picture that each step leaves unguided.")
    steps: int = Field(30, ge=2, le=500, description="Denoising steps per frame.")


def _pipeline(name: str, device: str) -> Any:
    try:
        import transformers  # noqa: F401
        from diffusers import DPMSolverMultistepScheduler, LEditsPPPipelineStableDiffusion
    except ImportError:
        raise InputError(
            "SEGA needs diffusers and transformers. Run: pip install 'semcont[sega]'", "needs_sega"
        ) from None

    name = os.path.expanduser(name)
    if (os.path.isabs(name) or name.startswith(".") or os.path.exists(name)) and not os.path.isdir(name):
        raise InputError(
            f"sega.model '{name}' is no folder. Give a folder in diffusers' layout, or a Hub name.",
            "sega_no_folder",
            "sega.model",
        )
    kind: Any = LEditsPPPipelineStableDiffusion
    remedy = "Give a Stable Diffusion 1.x or 2.x model with safetensors weights."
    with refusing(f"sega.model '{name}' cannot be loaded", remedy, "sega_unloadable", "sega.model"):
        # Other weight formats are pickles, which could run code.
        pipeline = kind.from_pretrained(name, use_safetensors=True)
    if pipeline.unet.config.addition_embed_type or pipeline.unet.config.in_channels != 4:
        raise InputError(
            f"sega.model '{name}' is an XL or inpainting model. Give a plain Stable Diffusion 1.x or 2.x.",
            "sega_unsupported",
            "sega.model",
        )
    # The inversion is written for this solver, whichever one the model came with.
    pipeline.scheduler = DPMSolverMultistepScheduler.from_config(
        pipeline.scheduler.config, algorithm_type="sde-dpmsolver++", solver_order=2
    )
    pipeline.set_progress_bar_config(disable=True)
    return pipeline.to(device)


def edit(settings: SegaSettings, image: str, reading: ImageSettings, steps: int, seed: int, device: str) -> Generated:
    """The picture is inverted once, so every frame is denoised from the same noise."""
    if not (settings.model and settings.prompt):
        raise InputError(
            "SEGA needs a model and an edit. Give --set sega.model=NAME and --set sega.prompt=TEXT.",
            "sega_incomplete",
            "sega.model",
            "sega.prompt",
        )
    PictureReference.load(image, Canvas((32, 32), 3), reading)  # a bad picture is found before gigabytes are loaded
    pipeline = _pipeline(settings.model, choose_device(device))
    import torch

    side = 32 * max(1, pipeline.unet.config.sample_size * pipeline.vae_scale_factor // 32)
    check_length(steps + 1, Canvas((side, side), 1))
    reference = PictureReference.load(image, Canvas((side, side), 3), reading)
    thetas = settings.end * (np.arange(steps + 1) / steps)
    with refusing("The diffusion model failed", "Try another --device or model.", "sega_failed"):
        noise = torch.Generator().manual_seed(seed)
        pipeline.invert(reference.pixels[None], num_inversion_steps=settings.steps, generator=noise)
        # The first frame is made at strength 0, not copied, so that the autoencoder's loss is no jump.
        frames = [_frame(pipeline, settings, theta) for theta in tqdm(thetas, desc="Editing", unit="frame")]
    return Generated(np.stack(frames), thetas, [reported("The image was", change) for change in reference.notes])


def _frame(pipeline: Any, settings: SegaSettings, strength: float) -> np.ndarray:
    result = pipeline(
        editing_prompt=[settings.prompt],
        edit_guidance_scale=float(strength),
        edit_threshold=settings.threshold,
        use_intersect_mask=False,  # mask by the size of the guidance alone, not by attention too
        output_type="np",
    )
    if any(result.nsfw_content_detected or ()) or not np.isfinite(result.images).all():
        raise InputError(
            f"The frame at strength {strength:g} came out blank: the model's safety checker hid it, or its values "
            "overflowed. Try another prompt, seed or sega.end.",
            "sega_blank",
            "sega.end",
        )
    return result.images[0]
