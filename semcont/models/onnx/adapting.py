"""Rewriting a graph in place."""

from onnx import ModelProto, helper

from semcont.runtimes.onnx.margins import class_names


def unzip(model: ModelProto) -> list[str] | None:
    """Take off the ZipMap that makes a dict of each row of scores. Returns its keys, unless they only count."""
    labels = None
    for node in (node for node in model.graph.node if node.op_type == "ZipMap"):
        if (keys := class_names(node.attribute[0])) != list(map(str, range(len(keys)))):
            labels = keys
        node.CopyFrom(helper.make_node("Identity", node.input, node.output))
        for value in (*model.graph.output, *model.graph.value_info):
            if value.name == node.output[0]:
                value.ClearField("type")
        _allow_plain_nodes(model)
    return labels


def prepend(model: ModelProto, *nodes: object) -> None:
    for place, node in enumerate(nodes):
        model.graph.node.insert(place, node)
    _allow_plain_nodes(model)


def _allow_plain_nodes(model: ModelProto) -> None:
    """A graph of scikit-learn's may import only the operators for classical learning."""
    model.ir_version = max(model.ir_version, 4)  # before it, constants had to be listed as inputs
    if not any(opset.domain in ("", "ai.onnx") for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("", 13))
