"""An ONNX text classifier: one that takes tokens, with the tokenizer.json beside it, or one that takes strings."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper
from tokenizers import Tokenizer

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.files import MB, read_file, refusing
from semcont.models.onnx import adapting
from semcont.models.onnx.beside import CONFIG, beside, read_json
from semcont.models.onnx.plain import Plain
from semcont.models.onnx.session import open_session
from semcont.models.scorer import Network
from semcont.models.text import further
from semcont.models.text.tokenizing import Tokenizing
from semcont.models.text.tokens import Text, Tokenized, Tokens, shortest, strings_in

_OTHERS, _SHARES = "semcont_others", "semcont_shares"
_USUAL_TOKENS = {"mask_token": ("[MASK]", "<mask>"), "sep_token": ("[SEP]", "</s>", "<sep>")}
# These number their positions from past the padding token's id, and so read fewer tokens than they have positions.
_ROBERTA_FAMILY = re.compile(r"roberta|camembert|mpnet|longformer|data2vec|ibert|luke|xmod|markuplm|^esm")
_LABELS = (TensorProto.STRING, TensorProto.INT64, TensorProto.INT32)


def exported(path: Path) -> "Exported":
    graph = Plain(path)
    strings = [name for name, kind in graph.types.items() if kind.kind == "O"]
    if strings[1:]:
        words = f"'{path.name}' takes several texts ({', '.join(strings)}). Export it so that it takes one."
        raise InputError(words, "no_classifier")
    return OfStrings(graph, strings[0]) if strings else OfTokens(graph, path)


class Exported(Network):
    mask: str | None = None

    def __init__(self, graph: Plain, text: str) -> None:
        """`text` is the input that takes it."""
        self._graph, self._text, self.stated, self.digest = graph, text, graph.stated, graph.digest
        self._further = {name: shape for name, shape in graph.shapes.items() if name != text}
        self._held: further.Values = {}
        # A scikit-learn model gives its label beside its scores.
        scores = [one.name for one in graph.model.graph.output if one.type.tensor_type.elem_type not in _LABELS]
        self._scores = scores[0] if len(scores) == 1 else None
        graph.shapes = {text: graph.shapes[text], **self._further}  # the first tells the size of a batch

    def open(self, device: str, output: str | None, keep_ending: bool = False) -> None:
        self._graph.open(device, output or self._scores, keep_ending)
        self.ending = self._graph.ending

    def _is_known(self, name: str) -> bool:
        return False

    def hold(self, inputs: str | None, samples: list[Text]) -> dict[str, int]:
        """Fixes the further inputs at the values of model.inputs. Returns the size of each that still needs one."""
        rows = {name: self._row(shape) for name, shape in self._further.items()}
        given = further.stated(inputs, rows, self._graph.types)
        unstated = [name for name in rows if name not in given and not self._is_known(name)]

        def scores_at(values: further.Values) -> np.ndarray:
            self._held = {**given, **values}
            return self.scores(samples)

        needed = further.needed(unstated, scores_at)
        self._held = {**given, **{name: [0.0] for name in unstated}}
        return {name: prod(filter(None, rows[name])) for name in needed}

    def _row(self, shape: further.Shape) -> further.Shape:
        """Without the batch's axis, if it has one."""
        return shape[1:] if shape and shape[0] in (None, self._graph.shapes[self._text][0]) else shape

    def _held_feeds(self, count: int, tokens: int) -> dict[str, np.ndarray]:
        feeds = {}
        for name, numbers in self._held.items():
            shape = self._further[name]
            row = further.filled(numbers, self._row(shape), tokens)
            feeds[name] = row if row.ndim == len(shape) else np.repeat(row[None], count, axis=0)
        return feeds

    def scores(self, texts: list[Text]) -> np.ndarray:
        raise NotImplementedError


class OfStrings(Exported):
    """As a scikit-learn pipeline is, with its vectoriser inside."""

    def __init__(self, graph: Plain, text: str) -> None:
        super().__init__(graph, text)
        if not graph.shapes[text]:
            words = f"'{graph.name}' takes one bare string. Export it so that it takes a batch of them."
            raise InputError(words, "no_classifier")
        _give_a_locale(graph.model)
        is_an_svm = any(node.op_type == "SVMClassifier" for node in graph.model.graph.node)
        if is_an_svm and self._scores and not self._further:
            with refusing(f"'{graph.name}' cannot be run", "Export it again.", "model_damaged"):
                self._side_with_its_label(self._scores)

    def _side_with_its_label(self, output: str) -> None:
        """A text without any of its words may lie on the margin, where the label tells nothing."""
        model, rows = self._graph.model, self._graph.shapes[self._text][0] or 1
        pools = (one.strings for node in model.graph.node for one in node.attribute if one.name == "pool_strings")
        session = open_session(model)
        for word in (b"a", *next(pools, [])[:8]):
            found = session.run(None, {self._text: self._batch([word.decode()] * rows)})
            results = {one.name: result for one, result in zip(session.get_outputs(), found, strict=True)}
            if results[output].any():
                adapting.side_with_its_label(model, results, output)
                return

    def _batch(self, strings: list[str]) -> np.ndarray:
        return np.array(strings, object).reshape(-1, *[1] * (len(self._graph.shapes[self._text]) - 1))

    def scores(self, texts: list[Text]) -> np.ndarray:
        return self._graph.run({self._text: self._batch(strings_in(texts))} | self._held_feeds(len(texts), 1))


class OfTokens(Tokenized, Exported):
    def __init__(self, graph: Plain, path: Path) -> None:
        if (file := beside(path, "tokenizer.json")) is None:
            words = f"'{path.name}' needs its tokenizer.json. Put that beside the model, or upload the two together."
            raise InputError(words, "no_tokenizer")
        super().__init__(graph, _ids_input(graph))
        self._fixed = graph.shapes[self._text][1]
        config, own = read_json(path, CONFIG), read_json(path, "tokenizer_config.json")
        with refusing(f"The tokenizer of '{path.name}' cannot be read", "Save it again.", "no_tokenizer"):
            self._use(Tokenizer.from_buffer(read_file(file, "tokenizer", 64 * MB)), config, own)
        # An export of transformers' is known to give logits.
        self.stated = replace(self.stated, published="model_type" in config)
        self._blends = _let_it_blend(graph.model, self._text)

    def _use(self, tokenizer: Tokenizer, config: dict[str, Any], own: dict[str, Any]) -> None:
        """`own` is the tokenizer's configuration."""
        padding, cutting = tokenizer.padding or {}, tokenizer.truncation or {}
        pads = (padding.get("pad_id"), config.get("pad_token_id"), *map(tokenizer.token_to_id, ("[PAD]", "<pad>")))
        self._pad = next((int(pad) for pad in pads if pad is not None), 0)
        self._pads_left = padding.get("direction", own.get("padding_side")) == "left"
        table, positions = _position_table(self._graph.model)
        self._first_position = self._pad + 1 if _ROBERTA_FAMILY.search(config.get("model_type", table)) else 0
        positions = config.get("max_position_embeddings") or config.get("n_positions") or positions
        limit = shortest(positions - self._first_position, own.get("model_max_length"))
        longest = self._fixed or limit or cutting.get("max_length")
        side = own.get("truncation_side", cutting.get("direction", "right"))
        self.mask, separator = (_special(kind, tokenizer, own) for kind in ("mask_token", "sep_token"))
        self.tokenizing = Tokenizing(tokenizer, longest, separator, side)
        self.feeding = (self._pad, self._pads_left, self._first_position, longest, separator, side)
        self.digest = key(self.digest, tokenizer.to_str())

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

    def forward(self, tokens: Tokens) -> np.ndarray:
        if tokens.shares.any() and not self._blends:
            words = f"The embeddings of '{self._graph.name}' cannot be reached. Choose another variation."
            raise InputError(words, "no_embeddings")
        count, length = tokens.ids.shape
        ids, held = self._padded(tokens.ids, self._pad), self._held_feeds(count, self._fixed or length)
        for name, rows in held.items():
            if rows.shape == ids.shape and len(self._held[name]) == 1:  # her value is that of the real tokens
                held[name] = self._padded(rows[:, :length], 1 - self._held[name][0] if "pad" in name.lower() else 0)
        feeds = {self._text: ids} | {name: self._known(name, tokens) for name in self._further if name not in held}
        if self._blends:
            feeds |= {_OTHERS: self._padded(tokens.others, self._pad), _SHARES: self._padded(tokens.shares)}
        return self._graph.run(feeds | held)


def _give_a_locale(model: ModelProto) -> None:
    """Without one, onnxruntime changes case by en_US.UTF-8, which many a Linux lacks. This one gives the same."""
    for node in model.graph.node if sys.platform == "linux" else ():
        if node.op_type == "StringNormalizer" and all(one.name != "locale" for one in node.attribute):
            node.attribute.append(helper.make_attribute("locale", "C.UTF-8"))


def _special(kind: str, tokenizer: Tokenizer, own: dict[str, Any]) -> str | None:
    stated = own.get(kind)
    likely: Sequence[Any] = (stated.get("content") if isinstance(stated, dict) else stated, *_USUAL_TOKENS[kind])
    return next((token for token in likely if token and tokenizer.token_to_id(token) is not None), None)


def _ids_input(graph: Plain) -> str:
    """The one that is called so, else the one that is looked up in the longest table, else the first."""
    tables = {one.name: one.dims[0] for one in graph.model.graph.initializer if len(one.dims) == 2}
    lookups = (node.input for node in graph.model.graph.node if node.op_type == "Gather")
    entries = {index: tables.get(table, 0) for table, index in lookups}
    rows = [name for name, shape in graph.shapes.items() if len(shape) == 2 and further.role_of(name) in ("ids", None)]
    if not rows:
        raise InputError(f"'{graph.name}' takes no row of token ids, so it is no text model.", "other_modality")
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
