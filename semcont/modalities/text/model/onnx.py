"""An ONNX text classifier: one that takes tokens, with the tokenizer.json beside it, or one that takes strings."""

import copy
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod
from typing import Any, Self

import numpy as np
from onnx import ModelProto, TensorProto, helper
from tokenizers import Tokenizer

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.files import MB, read_file, refusing
from semcont.core.runtime import Batch, Runtime
from semcont.modalities.text.model import further, pooling
from semcont.modalities.text.model.encoders import Text, TextEncoder, Tokenized, Tokens, shortest, strings_in
from semcont.modalities.text.model.tokenizing import Tokenizing
from semcont.models.loading import Loading, open_runtime
from semcont.models.onnx.beside import CONFIG, beside, read_json
from semcont.models.onnx.model import OnnxModel
from semcont.runtimes.onnx.margins import side_with_its_label
from semcont.runtimes.onnx.session import open_session

_OTHERS, _SHARES = "semcont_others", "semcont_shares"
_USUAL_TOKENS = {"mask_token": ("[MASK]", "<mask>"), "sep_token": ("[SEP]", "</s>", "<sep>")}
# These number their positions from past the padding token's id, and so read fewer tokens than they have positions.
_ROBERTA_FAMILY = re.compile(r"roberta|camembert|mpnet|longformer|data2vec|ibert|luke|xmod|markuplm|^esm")


def encoder_of(model: OnnxModel) -> TextEncoder:
    strings = [name for name, kind in model.types.items() if kind.kind == "O"]
    if strings[1:]:
        words = f"'{model.path.name}' takes several texts ({', '.join(strings)}). Export it so that it takes one."
        raise InputError(words, "no_classifier")
    return OfStrings(model, strings[0]) if strings else OfTokens(model)


class OnnxTextEncoder(TextEncoder):
    def __init__(self, model: OnnxModel, text: str) -> None:
        """`text` is the input that takes it."""
        super().__init__(model)
        self._text, self._types, self._name = text, model.types, model.path.name
        self._further = model.shapes
        self._shape = self._further.pop(text)
        self._held: further.Values = {}
        self._unstated: list[str] = []

    def open(self, sample: Batch, loading: Loading) -> Runtime:
        network, self.network = self.network, None  # the runtime has its own copy
        return open_runtime(network, sample, loading, self.advice)

    def _is_known(self, name: str) -> bool:
        return False

    def holding(self, inputs: str | None) -> Self:
        other = copy.copy(self)
        given = further.stated(inputs, {name: self._row(shape) for name, shape in self._further.items()}, self._types)
        other._unstated = [name for name in self._further if name not in given and not self._is_known(name)]
        other._held = {**given, **{name: [0.0] for name in other._unstated}}
        return other

    def unset(self, scores: Callable[[Self], np.ndarray]) -> dict[str, int]:
        def scores_at(values: further.Values) -> np.ndarray:
            other = copy.copy(self)
            other._held = {**self._held, **values}
            return scores(other)

        needed = further.needed(self._unstated, scores_at)
        return {name: prod(filter(None, self._row(self._further[name]))) for name in needed}

    def _row(self, shape: further.Shape) -> further.Shape:
        """Without the batch's axis, if it has one."""
        return shape[1:] if shape and shape[0] in (None, self._shape[0]) else shape

    def _held_feeds(self, count: int, tokens: int) -> dict[str, np.ndarray]:
        rows = {name: further.filled(one, self._row(self._further[name]), tokens) for name, one in self._held.items()}
        return {name: np.repeat(row[None], count, axis=0) for name, row in rows.items()}


class OfStrings(OnnxTextEncoder):
    """As a scikit-learn pipeline is, with its vectoriser inside."""

    def __init__(self, model: OnnxModel, text: str) -> None:
        super().__init__(model, text)
        if not self._shape:
            words = f"'{self._name}' takes one bare string. Export it so that it takes a batch of them."
            raise InputError(words, "no_classifier")
        _give_a_locale(model.graph)
        is_an_svm = any(node.op_type == "SVMClassifier" for node in model.graph.graph.node)
        if is_an_svm and not self._further:
            with refusing(f"'{self._name}' cannot be run", "Export it again.", "model_damaged"):
                self._side_with_its_label(model.graph, model.output(None))

    def _side_with_its_label(self, model: ModelProto, output: str) -> None:
        """A text without any of its words may lie on the margin, where the label tells nothing."""
        rows = self._shape[0] or 1
        pools = (one.strings for node in model.graph.node for one in node.attribute if one.name == "pool_strings")
        session = open_session(model)
        for word in (b"a", *next(pools, [])[:8]):
            found = session.run(None, {self._text: self._batch([word.decode()] * rows)})
            results = {one.name: result for one, result in zip(session.get_outputs(), found, strict=True)}
            if results[output].any():
                side_with_its_label(model, results, output)
                return

    def _batch(self, strings: list[str]) -> np.ndarray:
        return np.array(strings, object).reshape(-1, *[1] * (len(self._shape) - 1))

    def batch(self, texts: list[Text]) -> Batch:
        return {self._text: self._batch(strings_in(texts))} | self._held_feeds(len(texts), 1)


class OfTokens(Tokenized, OnnxTextEncoder):
    def __init__(self, model: OnnxModel) -> None:
        path = model.path
        if (file := beside(path, "tokenizer.json")) is None:
            words = f"'{path.name}' needs its tokenizer.json. Put that beside the model, or upload the two together."
            raise InputError(words, "no_tokenizer")
        super().__init__(model, _ids_input(model))
        self._fixed = self._shape[1]
        config, own = read_json(path, CONFIG), read_json(path, "tokenizer_config.json")
        with refusing(f"The tokenizer of '{path.name}' cannot be read", "Save it again.", "no_tokenizer"):
            self._use(Tokenizer.from_buffer(read_file(file, "tokenizer", 64 * MB)), config, own)
        # An export of transformers' is known to give logits.
        self.stated = replace(self.stated, published="model_type" in config)
        if "sentence_embedding" not in model.output_shapes:
            self.stated = replace(self.stated, pooling=pooling.pooling_beside(path))
        self._blends = _let_it_blend(model.graph, self._text)

    def _use(self, tokenizer: Tokenizer, config: dict[str, Any], own: dict[str, Any]) -> None:
        """`own` is the tokenizer's configuration."""
        padding, cutting = tokenizer.padding or {}, tokenizer.truncation or {}
        pads = (padding.get("pad_id"), config.get("pad_token_id"), *map(tokenizer.token_to_id, ("[PAD]", "<pad>")))
        self._pad = next((int(pad) for pad in pads if pad is not None), 0)
        self._pads_left = padding.get("direction", own.get("padding_side")) == "left"
        table, positions = _position_table(self.network.graph)
        self._first_position = self._pad + 1 if _ROBERTA_FAMILY.search(config.get("model_type", table)) else 0
        positions = config.get("max_position_embeddings") or config.get("n_positions") or positions
        limit = shortest(positions - self._first_position, own.get("model_max_length"))
        longest = self._fixed or limit or cutting.get("max_length")
        side = own.get("truncation_side", cutting.get("direction", "right"))
        self.mask, separator = (_special(kind, tokenizer, own) for kind in ("mask_token", "sep_token"))
        self.tokenizing = Tokenizing(tokenizer, longest, separator, side)
        self.feeding = (self._pad, self._pads_left, self._first_position, longest, separator, side)
        self.digest = self.network.digest = key(self.network.digest, tokenizer.to_str())

    def open(self, sample: Batch, loading: Loading) -> Runtime:
        runtime = super().open(sample, loading)
        has_tokens = runtime.selection and len(next(iter(runtime.selection.shapes.values()))) > 1
        if self._fixed and has_tokens and (loading.settings.pooling != "first" or self._pads_left):
            words = (
                f"'{self._name}' pads every text, so its tokens cannot be pooled. Export it for texts of any length."
            )
            raise InputError(words, "model_format")
        return runtime

    def _is_known(self, name: str) -> bool:
        role, sides = further.role_of(name), len(self._further[name])
        return sides in (1, 2) if role == "lengths" else role in ("mask", "types", "positions") and sides == 2

    def _padded(self, rows: np.ndarray, value: float = 0) -> np.ndarray:
        lacking = (self._fixed or rows.shape[1]) - rows.shape[1]
        widths = [(0, 0), (lacking, 0) if self._pads_left else (0, lacking), (0, 0)]
        return np.pad(rows, widths[: rows.ndim], constant_values=value)

    def _known(self, name: str, tokens: Tokens) -> np.ndarray:
        count, length = tokens.ids.shape
        match further.role_of(name):
            case "mask":
                return self._padded(np.ones_like(tokens.ids))
            case "types":
                return self._padded(tokens.types)
            case "positions":
                return self._padded(np.indices(tokens.ids.shape)[1] + self._first_position)
        return np.full([count, 1][: len(self._further[name])], length)

    def feeds(self, tokens: Tokens) -> Batch:
        if tokens.shares.any() and not self._blends:
            words = f"The embeddings of '{self._name}' cannot be reached. Choose another variation."
            raise InputError(words, "no_embeddings")
        count, length = tokens.ids.shape
        ids, held = self._padded(tokens.ids, self._pad), self._held_feeds(count, self._fixed or length)
        for name, rows in held.items():
            if rows.shape == ids.shape and len(self._held[name]) == 1:  # her value is that of the real tokens
                held[name] = self._padded(rows[:, :length], 1 - self._held[name][0] if "pad" in name.lower() else 0)
        feeds = {self._text: ids} | {name: self._known(name, tokens) for name in self._further if name not in held}
        if self._blends:
            feeds |= {_OTHERS: self._padded(tokens.others, self._pad), _SHARES: self._padded(tokens.shares)}
        return feeds | held


def _give_a_locale(model: ModelProto) -> None:
    """Without one, onnxruntime changes case by en_US.UTF-8, which many a Linux lacks. This one gives the same."""
    for node in model.graph.node if sys.platform == "linux" else ():
        if node.op_type == "StringNormalizer" and all(one.name != "locale" for one in node.attribute):
            node.attribute.append(helper.make_attribute("locale", "C.UTF-8"))


def _special(kind: str, tokenizer: Tokenizer, own: dict[str, Any]) -> str | None:
    stated = own.get(kind)
    likely: Sequence[Any] = (stated.get("content") if isinstance(stated, dict) else stated, *_USUAL_TOKENS[kind])
    return next((token for token in likely if token and tokenizer.token_to_id(token) is not None), None)


def _ids_input(model: OnnxModel) -> str:
    """The one that is called so, else the one that is looked up in the longest table, else the first."""
    tables = {one.name: one.dims[0] for one in model.graph.graph.initializer if len(one.dims) == 2}
    lookups = (node.input for node in model.graph.graph.node if node.op_type == "Gather")
    entries = {index: tables.get(table, 0) for table, index in lookups}
    rows = [name for name, shape in model.shapes.items() if len(shape) == 2 and further.role_of(name) in ("ids", None)]
    if not rows:
        raise InputError(f"'{model.path.name}' takes no row of token ids, so it is no text model.", "other_modality")
    return max(rows, key=lambda name: (further.role_of(name) == "ids", entries.get(name, 0)))


def _position_table(model: ModelProto) -> tuple[str, int]:
    """Its name and length, which tell what a missing config.json would."""
    tables = (one for one in model.graph.initializer if len(one.dims) == 2)
    return next(((one.name, one.dims[0]) for one in tables if ".position_embeddings.weight" in one.name), ("", 0))


def _let_it_blend(model: ModelProto, ids: str) -> bool:
    """Where the graph looks its tokens up in a table, it is made to look up two, and to mix them."""
    graph = model.graph
    tables = {one.name: one for one in graph.initializer if len(one.dims) == 2 and one.data_type == one.FLOAT}
    found = [
        place
        for place, node in enumerate(graph.node)
        if node.op_type == "Gather" and node.input[0] in tables and node.input[1] == ids
    ]
    if len(found) != 1:
        return False
    lookup = graph.node[found[0]]
    mixed, lookup.output[0] = lookup.output[0], "semcont_own"
    steps = [
        helper.make_node("Gather", [lookup.input[0], _OTHERS], ["semcont_other"]),
        helper.make_node("Sub", ["semcont_other", "semcont_own"], ["semcont_way"]),
        helper.make_node("Mul", ["semcont_way", _SHARES], ["semcont_moved"]),
        helper.make_node("Add", ["semcont_own", "semcont_moved"], [mixed]),
    ]
    for offset, step in enumerate(steps, 1):
        graph.node.insert(found[0] + offset, step)
    graph.input.append(helper.make_tensor_value_info(_OTHERS, TensorProto.INT64, [None, None]))
    graph.input.append(helper.make_tensor_value_info(_SHARES, TensorProto.FLOAT, [None, None, 1]))
    return True
