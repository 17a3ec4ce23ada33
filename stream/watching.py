"""Tells which watches an arriving ad matches. Its cost follows the ads, and hardly the number of watches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from ahocorasick_rs import BytesAhoCorasick

from adwatch.models.names.aliases import sounds_of
from adwatch.models.words import DIGIT, SYMBOL, Words
from adwatch.schemas.enriched import EnrichedAd, MaskedText
from adwatch.stream.store.store import Store

# Symbols from here up are emoji and ideographs, and count as words. Those below are punctuation.
_FIRST_PICTURE = 0x2190
_BLANK, _BREAK = ord(" "), ord("\n")


def spaced_words(texts: Sequence[MaskedText]) -> list[bytes]:
    """Each text's words in plain lower case, with one blank before and after each. A text holds a phrase when its
    result holds the phrase's."""
    words = Words(texts)
    pictures = np.flatnonzero((words.kinds == SYMBOL) & (words.chars >= _FIRST_PICTURE))
    chars = np.where(words.kinds >= DIGIT, words.folded_chars, np.uint32(_BLANK))
    chars[pictures], chars[words.char_offsets[1:] - 1] = words.chars[pictures], _BREAK
    chars = np.insert(
        chars, np.concatenate([pictures, pictures + 1, words.char_offsets[:-1], words.char_offsets[1:] - 1]), _BLANK
    )
    blank = chars == _BLANK
    chars = chars[np.concatenate([[True], ~(blank[1:] & blank[:-1])])]
    return chars.tobytes().decode("utf-32-le", "replace").encode().split(b"\n")[:-1]


def name_terms(name: str) -> list[str]:
    """What a watch on a name is stored as. With a family name, it matches only names that have it."""
    sounds, family = sounds_of(name)
    return [f"{sound} {family}".strip() for sound in sounds]


@lru_cache(50_000)
def _terms_met_by(name: str) -> frozenset[str]:
    return frozenset([*sounds_of(name)[0], *name_terms(name)])


class Watcher:
    """Phrases are held in one automaton, which is built again when the watches change. The rest is looked up."""

    def __init__(self, store: Store) -> None:
        self._watches = store.watches
        self._revision = 0
        self._phrases = BytesAhoCorasick([])
        self._phrase_watches: list[int] = []

    def match(self, ads: Sequence[EnrichedAd]) -> dict[int, set[int]]:
        """The watches that each ad matches, by its index."""
        if (revision := self._watches.revision) != self._revision:
            phrases = self._watches.phrases()
            self._phrases = BytesAhoCorasick([text.encode() for text, _ in phrases])
            self._phrase_watches, self._revision = [watch for _, watch in phrases], revision
        found = defaultdict(set)
        if revision:
            for at, watch in (*self._by_contact(ads), *self._by_name(ads), *self._by_phrase(ads)):
                found[at].add(watch)
        return found

    def _by_contact(self, ads: Sequence[EnrichedAd]) -> Iterator[tuple[int, int]]:
        if watched := self._watches.among("contact", {one.token for ad in ads for one in ad.identifiers}):
            for at, ad in enumerate(ads):
                yield from ((at, watch) for one in ad.identifiers for watch in watched.get(one.token, ()))

    def _by_name(self, ads: Sequence[EnrichedAd]) -> Iterator[tuple[int, int]]:
        terms = {name: _terms_met_by(name) for name in {name for ad in ads for name in (*ad.advertised, *ad.names)}}
        if watched := self._watches.among("name", {term for met in terms.values() for term in met}):
            of_name = {name: [watch for term in met for watch in watched.get(term, ())] for name, met in terms.items()}
            for at, ad in enumerate(ads):
                yield from ((at, watch) for name in (*ad.advertised, *ad.names) for watch in of_name[name])

    def _by_phrase(self, ads: Sequence[EnrichedAd]) -> Iterator[tuple[int, int]]:
        if not self._phrase_watches:
            return
        bodies = [ad.body for ad in ads]
        different, find = list(set(bodies)), self._phrases.find_matches_as_indexes
        found = {body: find(plain, True) for body, plain in zip(different, spaced_words(different), strict=True)}
        for at, body in enumerate(bodies):
            for phrase, _, _ in found[body]:
                yield at, self._phrase_watches[phrase]
