"""Tells the wording that a poster made from the wording that anybody has."""

import re
from collections.abc import Sequence

import numpy as np

from adwatch.models.links.grams import PASSAGE, Mask, covered, grams_of, without_words
from adwatch.models.links.language import Language
from adwatch.models.words import Words
from adwatch.schemas.enriched import PLACEHOLDER, MaskedText
from adwatch.stream.store.store import Store

# A word 4-gram is boilerplate once this many posters use it. No large host of the training cities has as many.
BOILERPLATE_POSTERS = 20
# Three n-grams in a row are six words. A shorter match with boilerplate is ordinary language.
BOILERPLATE_GRAMS = 3
# The genre's stock phrases are those that this many of the link model's training posters used.
STOCK_POSTERS = 5
# Set by judgement: strangers do write the same few words, such as "Available now, call me".
DISTINCTIVE_WORDS = 10
# An emoji or a Chinese character counts as a word. Plain punctuation doesn't.
_WORD = re.compile(r"[\u3400-\u9fff]|\w+|[^\s\x00-\x7f\u2000-\u206f\ufe0f]")


def without_boilerplate(store: Store, texts: Sequence[MaskedText], language: Language) -> list[MaskedText]:
    if not texts:
        return []
    words = Words(texts)
    grams = grams_of(words)
    passages = grams[PASSAGE]
    common: Mask = np.isin(passages, store.texts.boilerplate_among(passages))
    common |= language.users(passages) >= STOCK_POSTERS
    return without_words(words, covered(grams, common, BOILERPLATE_GRAMS))


def distinctive_texts(store: Store, texts: Sequence[int], language: Language) -> set[int]:
    """Those that say too much, apart from boilerplate, for two strangers to have written them."""
    stored = store.texts.get(texts)
    own = without_boilerplate(store, [text.body for text in stored.values()], language)
    return {
        number
        for number, body in zip(stored, own, strict=True)
        if len(set(_WORD.findall(PLACEHOLDER.sub(" ", body[:2000])))) >= DISTINCTIVE_WORDS
    }
