"""An ONNX generator: a latent vector in, a picture out."""

from pathlib import Path

import numpy as np
from onnx.helper import tensor_dtype_to_np_dtype

from semcont.core.errors import InputError, Note
from semcont.core.files import refusing
from semcont.models.onnx.file import read_onnx
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.session import open_session

MAX_LATENT = 16_384
_LEVELS = {"unit": (0, 1), "symmetric": (-1, 1), "byte": (0, 255)}


class Generator:
    """Runs one latent at a time, so that no picture can depend on the others in a batch."""

    def __init__(self, path: Path, scale: str = "auto") -> None:
        model = read_onnx(path)
        inputs = graph.inputs(model)
        if len(inputs) != 1:
            raise InputError(
                f"The generator '{path.name}' has {len(inputs)} inputs. Export it with the latent as its only "
                "input, and any label or truncation fixed.",
                "generator_inputs",
            )
        dims = graph.dims(inputs[0])
        self._name = inputs[0].name
        self._dtype = tensor_dtype_to_np_dtype(inputs[0].type.tensor_type.elem_type)
        self._shape = [1 if dim is None else dim for dim in dims]
        row = dims[1:] if len(dims) > 1 else dims  # a latent with no batch axis is a single row
        lengths = [dim for dim in row if dim != 1]
        self.size = lengths[0] if len(lengths) == 1 and lengths[0] else 0  # unless it is one vector of fixed length
        if self._dtype.kind != "f" or not 2 <= self.size <= MAX_LATENT:
            raise InputError(
                f"'{path.name}' takes {self._dtype} of shape {dims}, so it is no generator. "
                f"Give one that takes a vector of 2 to {MAX_LATENT} floats, of fixed length.",
                "generator_inputs",
            )
        with refusing("The generator cannot be loaded", "Export it again.", "generator_unloadable"):
            self._session = open_session(model)

        latents = np.random.default_rng(0).standard_normal((8, self.size))
        probes = np.stack([self._raw(latent) for latent in latents])
        self.picture_size = probes.shape[1], probes.shape[2]
        self.notes: list[Note] = []
        if scale == "auto":
            small = "symmetric" if probes.min() < -0.2 else "unit"
            scale = "byte" if probes.max() > 8 else small
            black, white = _LEVELS[scale]
            words = f"The generator's output was read as {black} to {white} (latent.scale changes this)."
            self.notes.append(Note(words, "generator_scale_assumed", "latent.scale"))
        self._black, self._white = _LEVELS[scale]
        if np.abs(self._raw(latents[0]) - probes[0]).max() > (self._white - self._black) / 255:
            words = "The generator adds fresh noise to every picture, so frames jitter. Export it without."
            self.notes.append(Note(words, "generator_random"))

    def _raw(self, latent: np.ndarray) -> np.ndarray:
        feed = np.resize(latent, self._shape).astype(self._dtype)  # repeated, if the batch is fixed
        with refusing("The generator failed while running", "Export it again.", "generator_failed"):
            made = np.asarray(self._session.run(None, {self._name: feed})[0], np.float32)
        picture = made[0] if made.ndim == 4 else made
        if picture.ndim == 3 and picture.shape[0] in (1, 3):
            picture = np.moveaxis(picture, 0, -1)
        if picture.ndim != 3 or picture.shape[2] not in (1, 3) or min(picture.shape[:2]) < 5:
            raise InputError(
                f"The generator returns shape {made.shape}, which is no picture. "
                "Give one whose first output is a grey or RGB image.",
                "generator_output",
            )
        if not np.isfinite(picture).all():
            raise InputError(
                "The generator returned NaN or infinite values. Lower latent.end, or export it again.",
                "generator_not_finite",
                "latent.end",
            )
        return picture

    def __call__(self, latent: np.ndarray) -> np.ndarray:
        """(H, W, C) in 0..1."""
        return ((self._raw(latent) - self._black) / (self._white - self._black)).clip(0, 1)
