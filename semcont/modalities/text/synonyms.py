"""Words that could stand for a sentence's own: from a lexicon and, if one is named, a masked language model."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated

import numpy as np
import regex
from pydantic import Field

from semcont.core.extras import need
from semcont.core.files import MB, refusing
from semcont.core.paths import ASSETS
from semcont.core.settings import IsFile, IsHubModel, OfTheInput, ShownFirst
from semcont.core.table_files import read_text
from semcont.modalities.text.controls import sentiment
from semcont.modalities.text.editing import Edit, Editing
from semcont.modalities.text.words import TextReference, split

_CANDIDATES = 8
_SHORTEST = 4  # letters. A model's stand-ins for shorter words, such as "not" or "he", change the meaning


def listed(text: str | None) -> list[str]:
    """The words of a typed list, whatever stands between them."""
    return [place[1] for place in split(text or "") if place[1]]


def lexicon_in(path: Path) -> dict[str, list[str]]:
    """Each line holds words that mean the same."""
    found: dict[str, list[str]] = {}
    for line in read_text(path, "lexicon", 32 * MB).casefold().splitlines():
        group = [word.strip(' \ufeff"') for word in regex.split(r"[,;:=|\t\uff0c\u3001]", line.partition("#")[0])]
        group = list(filter(None, group if group[1:] else group[0].split()))
        for word in group:
            found.setdefault(word, []).extend(other for other in group[: _CANDIDATES + 1] if other != word)
    return found


@lru_cache(maxsize=1)
def _masked_model(name: str) -> Callable[[str, str, str], list[str]]:
    need("transformers", "hf", f"{name} is a transformers model")
    import transformers

    safely = {"trust_remote_code": False}
    with refusing(
        f"The masked model {name} cannot be loaded", "Check synonyms.model.", "no_such_model", "synonyms.model"
    ):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
        network = transformers.AutoModelForMaskedLM.from_pretrained(name, use_safetensors=True, **safely)

    @lru_cache(maxsize=4096)
    def suggest(before: str, word: str, after: str) -> list[str]:
        # Shown the whole sentence first, the model offers words that mean the same, and not just any that fit.
        inputs = tokenizer(before + word + after, before + tokenizer.mask_token + after, return_tensors="pt")
        scores = network(**inputs).logits[inputs["input_ids"] == tokenizer.mask_token_id][0]
        return [tokenizer.decode([token]).strip() for token in scores.topk(_CANDIDATES).indices]

    return suggest


def in_case_of(word: str, other: str) -> str:
    if word.isupper() and word[1:]:
        return other.upper()
    return other.capitalize() if word[:1].isupper() else other


class Synonyms(Editing):
    """Replace one word after another by a word that means the same."""

    name = "synonyms"
    doing = "Swapping synonyms into {}"
    axis = "Replacements"
    nothing = "No synonym is known for any of its words. Give your own as synonyms.lexicon, or name a synonyms.model."
    veto: Annotated[str | None, ShownFirst, OfTheInput] = Field(
        None, description="Words that must not be used or replaced, such as: flick, story."
    )
    lexicon: Annotated[str | None, IsFile] = Field(
        None, description="Your own, in place of the English one: a line for each group of words that mean the same."
    )
    model: Annotated[str | None, IsHubModel] = Field(
        None,
        title="Masked model",
        pattern=r"^(hf:)?[A-Za-z0-9][\w.-]*/[\w.-]+$",
        description="For words that the lexicon lacks, such as hf:distilbert/distilbert-base-uncased.",
    )

    def edits(self, reference: TextReference, rng: np.random.Generator) -> Iterator[Edit]:
        known = lexicon_in(Path(self.lexicon) if self.lexicon else ASSETS / "synonyms.txt")
        vetoed = {word.casefold() for word in listed(self.veto)}
        left = {}
        for number in rng.permutation(len(reference.places)).tolist():
            word = reference.places[number][1]
            if word.casefold() not in vetoed:
                offered = dict.fromkeys(known.get(word.casefold()) or self._suggested(reference, number))
                allowed = (one for one in offered if not vetoed & {one.casefold(), *one.split()})
                edits = [Edit(number, in_case_of(word, one)) for one in allowed]
                yield from edits[:1]
                left[number] = edits[1:]
        # A short text has too few such words for a verdict, so each then takes its next synonym.
        yield from filter(None, chain.from_iterable(zip_longest(*left.values())))

    def _suggested(self, reference: TextReference, number: int) -> list[str]:
        before, word, after = reference.places[number][:3]
        if not self.model or (word.isascii() and len(word) < _SHORTEST):
            return []
        texts = ["".join(place[:3]) for place in reference.places]
        around = "".join(texts[:number][-20:]) + before, after + "".join(texts[number + 1 :][:20])
        offered = _masked_model(self.model.removeprefix("hf:"))(around[0], word, around[1])

        def fits(other: str) -> bool:
            is_its_own_form = other.casefold()[:_SHORTEST] == word.casefold()[:_SHORTEST]
            return other.isalpha() and not is_its_own_form and np.sign(sentiment(other)) == np.sign(sentiment(word))

        return list(filter(fits, offered))
