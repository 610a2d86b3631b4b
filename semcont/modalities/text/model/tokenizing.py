"""Turning text into a model's tokens: one sentence or a pair, and no more than the model reads."""

import re
from functools import cached_property
from typing import Any

from tokenizers import Encoding, Tokenizer

from semcont.modalities.text.sentence import TextForm

Span = tuple[int, int]  # of characters
_WORD_REST = re.compile(r"\S{0,30}(?=\s|$)")


class Tokenizing:
    def __init__(self, tokenizer: Tokenizer, longest: int | None, separator: str | None, cut_side: str) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer, self.longest, self._cut_side = tokenizer, longest, cut_side
        # Without a template for pairs, the tokenizer would drop the separator.
        takes_pairs = separator and tokenizer.token_to_id(separator) in tokenizer.encode("", "").ids
        self._separator = re.compile(rf"(?:{re.escape(str(separator))}\s*)+") if takes_pairs else None

    @property
    def markers(self) -> tuple[str, ...]:
        """Its special tokens, and those like <e1> that were added to mark a place."""
        added = self.tokenizer.get_added_tokens_decoder().values()
        found = {one.content for one in added if one.special or re.fullmatch(r"<\S+>|\[\S+]", one.content)}
        return tuple(sorted(marker for marker in found if marker.strip() and not marker.isalnum()))

    @cached_property
    def _cutting(self) -> Tokenizer:
        copy = Tokenizer.from_str(self.tokenizer.to_str())
        copy.enable_truncation(self.longest or 0, direction=self._cut_side)
        return copy

    def _sentences(self, text: str) -> list[Span]:
        """Two if one separator parts them. A model is trained to get the second with another token type."""
        found = list(self._separator.finditer(text)) if self._separator else []
        if len(found) != 1:
            return [(0, len(text))]
        return [(0, len(text[: found[0].start()].rstrip())), (found[0].end(), len(text))]

    def _input(self, text: str) -> Any:
        parts = tuple(text[start:stop] for start, stop in self._sentences(text))
        return parts if parts[1:] else text

    def length(self, text: str) -> int:
        return len(self.tokenizer.encode_batch([self._input(text)])[0])

    def encoded(self, texts: list[str]) -> list[Encoding]:
        """Cut as by transformers' truncation=True. Whether a user's text may be is decided as it is read."""
        inputs = list(map(self._input, texts))
        return [
            self._cutting.encode_batch([given])[0] if self.longest and len(whole) > self.longest else whole
            for given, whole in zip(inputs, self.tokenizer.encode_batch(inputs), strict=True)
        ]

    def spans(self, text: str) -> list[Span]:
        """Of each token in the text. That of one which the tokenizer adds is empty."""
        (encoding,), starts = self.encoded([text]), [start for start, _ in self._sentences(text)]
        return [
            (0, 0) if sentence is None else (starts[sentence] + start, starts[sentence] + stop)
            for sentence, (start, stop) in zip(encoding.sequence_ids, encoding.offsets, strict=True)
        ]

    def cut(self, text: str) -> str:
        """Without the words that the model does not reach."""
        spans = [span for span in self.spans(text) if span != (0, 0)]
        for first, last in reversed(self._sentences(text)):
            if not (read := [span for span in spans if first <= span[0] < last]):
                continue
            if self._cut_side == "right":
                stop = read[-1][1]
                text = text[: stop + _to_a_space(text[stop:last])] + text[last:]
            else:
                start = read[0][0]
                text = text[:first] + text[start - _to_a_space(text[first:start][::-1]) :]
        return text


def _to_a_space(text: str) -> int:
    """How many characters complete a word. In a script without spaces, none do."""
    found = _WORD_REST.match(text)
    return found.end() if found else 0


class TokenForm(TextForm):
    def __init__(self, tokenizing: Tokenizing, digest: str) -> None:
        super().__init__(tokenizing.markers, tokenizing.longest, digest)
        self._tokenizing = tokenizing

    def length(self, text: str) -> int:
        return self._tokenizing.length(text)

    def cut(self, text: str) -> str:
        return self._tokenizing.cut(text)

    def __reduce__(self) -> tuple[Any, ...]:
        """A stranger's tokenizer stays in the process that its model is kept in."""
        return TextForm, (self.markers, self.longest, self.digest)
