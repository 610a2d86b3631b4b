"""Prepared an ONNX file, with a clear word for each way it can be wrong."""

import zipfile
from pathlib import Path, PureWindowsPath

import onnx
from onnx.external_data_helper import ExternalDataInfo, uses_external_data

from semcont.core.errors import InputError
from semcont.core.files import MB, check_file, refusing
from semcont.runtimes.onnx.graph import stored_tensors

MAX_MODEL_BYTES = 1536 * MB


def read_onnx(path: Path) -> onnx.ModelProto:
    check_file(path, "model", MAX_MODEL_BYTES)
    _refuse_other_formats(path)
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except Exception:
        model = onnx.ModelProto()
    if not (model.graph.node and model.opset_import):
        words = f"'{path.name}' is damaged or is not an ONNX model. Export or copy it again."
        raise InputError(words, "model_damaged")
    room = MAX_MODEL_BYTES
    for tensor in filter(uses_external_data, stored_tensors(model.graph)):
        room -= _bring_in(tensor, path, room)
    return model


def _bring_in(tensor: onnx.TensorProto, model: Path, room: int) -> int:
    """Read a tensor's bytes from beside the model. onnx's own reader refuses the links that download caches use."""
    with refusing(f"The weights of '{model.name}' cannot be read", "Export or copy them again.", "weights_damaged"):
        info = ExternalDataInfo(tensor)
        location = PureWindowsPath(info.location)  # it splits at either slash
        if location.anchor or ".." in location.parts:
            raise ValueError("they lie outside the model's folder")
        file = model.parent.joinpath(*location.parts)
        if not file.is_file():
            words = (
                f"'{model.name}' keeps its weights in '{info.location}', which is missing. "
                "Put that file beside the model, or upload the two together."
            )
            raise InputError(words, "weights_missing")
        check_file(file, "weights file", MAX_MODEL_BYTES)
        start = info.offset or 0
        length = file.stat().st_size - start if info.length is None else info.length
        if length > room:
            raise ValueError(f"they are over the limit of {MAX_MODEL_BYTES // MB} MB")
        with file.open("rb") as opened:
            opened.seek(start)
            tensor.raw_data = opened.read(length)
        if len(tensor.raw_data) != length:
            raise ValueError(f"'{file.name}' is cut off")
    tensor.data_location = onnx.TensorProto.DEFAULT
    del tensor.external_data[:]
    return length


def _refuse_other_formats(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(9)
    weights = "Export the model to ONNX, or name its architecture (timm:NAME) and give the file as model.weights."
    if start[:4] == b"\x89HDF" or path.suffix.lower() in (".keras", ".tflite"):
        raise InputError(f"'{path.name}' is a Keras or TensorFlow model. Export it to ONNX.", "model_format")
    if path.suffix.lower() == ".safetensors":
        raise InputError(f"'{path.name}' holds weights but no network. {weights}", "model_format", "model.weights")
    if start[:1] == b"\x80" or (start[:2] == b"PK" and zipfile.is_zipfile(path)):
        words = f"'{path.name}' is a pickle or an archive, which could run code and is not opened. {weights}"
        raise InputError(words, "model_format", "model.weights")
