"""scikit-learn's binary SVM, whose exported scores come the wrong way round."""

from typing import Any

import numpy as np
from onnx import AttributeProto, ModelProto, helper


def class_names(attribute: AttributeProto) -> list[str]:
    keys = helper.get_attribute_value(attribute)
    return [key.decode(errors="replace") if isinstance(key, bytes) else str(key) for key in keys]


def side_with_its_label(model: ModelProto, results: dict[str, Any], output: str) -> None:
    """Negate them if its own label shows that. `results` are those of one pass."""
    scores = results[output].ravel()
    labels = [one.ravel()[0] for one in results.values() if isinstance(one, np.ndarray) and one.dtype.kind in "iO"]
    attributes = (one for node in model.graph.node if node.op_type == "SVMClassifier" for one in node.attribute)
    classes = next((class_names(one) for one in attributes if one.name.startswith("classlabels")), [])
    is_a_margin = len(classes) == len(scores) == 2 and scores[0] == -scores[1] != 0
    if is_a_margin and labels and str(labels[0]) == classes[scores.argmin()]:
        maker = next(node for node in model.graph.node if output in node.output)
        maker.output[list(maker.output).index(output)] = "semcont_margin"
        model.graph.node.append(helper.make_node("Neg", ["semcont_margin"], [output]))
