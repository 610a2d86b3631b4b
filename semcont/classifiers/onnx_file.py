"""Opening an ONNX file, with a clear word for each way it can be wrong."""

import zipfile
from pathlib import Path

import onnx
from onnx.external_data_helper import ExternalDataInfo, load_external_data_for_model, uses_external_data

from semcont.errors import InputError, brief
from semcont.files import MB, check_file

MAX_MODEL_BYTES = 1536 * MB


def read_onnx(path: Path) -> onnx.ModelProto:
    check_file(path, "model", MAX_MODEL_BYTES)
    _refuse_other_formats(path)
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except Exception:
        model = onnx.ModelProto()
    if not (model.graph.node and model.opset_import):
        raise InputError(f"'{path.name}' is damaged or is not an ONNX model. Export or copy it again.")
    outside = [ExternalDataInfo(tensor) for tensor in model.graph.initializer if uses_external_data(tensor)]
    for location in {info.location for info in outside}:
        if not (path.parent / location).is_file():
            raise InputError(
                f"'{path.name}' keeps its weights in '{location}', which is missing. "
                "Put that file beside the model, or upload the two together."
            )
        check_file(path.parent / location, "weights file", MAX_MODEL_BYTES)
    try:
        load_external_data_for_model(model, str(path.parent))
    except Exception as error:
        raise InputError(f"The weights of '{path.name}' cannot be read ({brief(error)}). Export it again.") from None
    return model


def _refuse_other_formats(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(9)
    weights = "Export the model to ONNX, or name its architecture (timm:NAME) and give the file as model.weights."
    if start[:4] == b"\x89HDF" or path.suffix.lower() in (".keras", ".tflite"):
        raise InputError(f"'{path.name}' is a Keras or TensorFlow model. Export it to ONNX.")
    if path.suffix.lower() == ".safetensors":
        raise InputError(f"'{path.name}' holds weights but no network. {weights}")
    if start[:1] == b"\x80" or (start[:2] == b"PK" and zipfile.is_zipfile(path)):
        raise InputError(f"'{path.name}' is a pickle or an archive, which could run code and is not opened. {weights}")
