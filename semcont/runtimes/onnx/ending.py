"""An ONNX graph's last step, and taking a softmax or a sigmoid off it."""

from onnx import ModelProto, NodeProto, helper

from semcont.core.runtime import Ending

_KEEPS_VALUES = {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity", "Cast", "QuantizeLinear", "DequantizeLinear"}
_ACTIVATIONS: dict[str, Ending] = {"Softmax": "softmax", "LogSoftmax": "softmax", "Sigmoid": "sigmoid"}
_LINEAR = {"Gemm", "MatMul", "Conv", "QGemm", "QLinearMatMul", "QLinearConv"}


class GraphEndings:
    """Reads graphs by their operations' names, so a caller must check that the logits do give the output."""

    def __init__(self, model: ModelProto) -> None:
        self._producers = {name: node for node in model.graph.node for name in node.output}
        self.added: list[NodeProto] = []  # the nodes that the logits need, beyond the graph's own

    def of(self, tensor: str) -> tuple[str, Ending]:
        """The logits behind `tensor` and their activation. Without one, `tensor` itself."""
        node = self._last_step(tensor, _KEEPS_VALUES | {"Log", "Exp"})
        if node.op_type in _ACTIVATIONS:
            return node.input[0], _ACTIVATIONS[node.op_type]
        if (activation := node.op_type.removeprefix("QLinear")) in _ACTIVATIONS:
            return self._add("DequantizeLinear", list(node.input[:3])), _ACTIVATIONS[activation]
        if node.op_type in ("Concat", "QLinearConcat"):
            # The quantised one follows each tensor with its scale and zero point.
            heads = [self.of(head) for head in (node.input if node.op_type == "Concat" else node.input[2::3])]
            endings = {ending for _, ending in heads}
            if endings == {"sigmoid"}:
                columns = [self._add("Flatten", [logits], axis=1) for logits, _ in heads]
                return self._add("Concat", columns, axis=1), "sigmoid"
            return tensor, "linear" if endings == {"linear"} else "unknown"
        return tensor, "linear" if self._is_linear(tensor) else "unknown"

    def _last_step(self, tensor: str, skipping: set[str]) -> NodeProto:
        node = self._producers.get(tensor, NodeProto())
        while node.op_type in skipping:
            node = self._producers.get(node.input[0], NodeProto())
        return node

    def _is_linear(self, tensor: str) -> bool:
        node = self._last_step(tensor, _KEEPS_VALUES)
        if node.op_type == "Add":  # a bias
            return any(self._last_step(term, _KEEPS_VALUES).op_type in _LINEAR for term in node.input)
        return node.op_type in _LINEAR

    def _add(self, operation: str, inputs: list[str], axis: int | None = None) -> str:
        name = f"semcont_logits_{len(self.added)}"
        self.added.append(helper.make_node(operation, inputs, [name], axis=axis))
        return name
