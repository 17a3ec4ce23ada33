"""Who uses each n-gram, among the texts that were counted."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import FAMILIES, Codes, Grams
from adwatch.models.links.language import SLOT_BITS, Language, slots_of, weights_of
from adwatch.models.links.sketch import Traits

Counts = NDArray[np.int32]

# The ways of counting an n-gram:
# WRITERS  texts that brought it anew, and did not have it from their nearest neighbour. Reposts count once.
# USES     all texts.
# OWNERS   posters, each known by a contact and counted by their first text. A site's form shows here at once.
# LASTING  posters who kept their contact, each counted by their second text.
WRITERS, USES, OWNERS, LASTING = WAYS = range(4)
_COMMONEST = 4095


class Rarity:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._prior = np.zeros(1 << SLOT_BITS, np.uint16)
        self._prior[language.slots] = np.minimum(language.counts, _COMMONEST)
        # One n-gram's counts lie side by side, so that they cost one trip to memory.
        self._counts = np.zeros((1 << SLOT_BITS, len(WAYS)), np.int32)
        self._owners_by_source: Counter[int] = Counter()
        self.texts = 0
        self._weigh()

    def count(self, grams: Grams, traits: Traits, sign: int = 1) -> None:
        """Counts these texts, or with a sign of -1 takes them out again."""
        reachable = traits["contacts"][:, 0] != 0
        first, second = (reachable & (traits["earlier"] == earlier) for earlier in (0, 1))
        by_first, by_second = first.take(grams.owners), second.take(grams.owners)
        cells = [_cells(traits["page"][traits["page"] != 0]) + USES]
        for family in FAMILIES:
            at = _cells(grams[family])
            cells += [at[grams.fresh(family)] + WRITERS, at + USES, at[by_first] + OWNERS, at[by_second] + LASTING]
        np.add.at(self._counts.ravel(), np.concatenate(cells), np.int32(sign))
        for source in traits["source"][first].tolist():
            self._owners_by_source[source] += sign
        self.texts += sign * len(grams)
        self._weigh()

    def _weigh(self) -> None:
        posters = self.texts + self._language.posters
        self._weights = weights_of(np.arange(_COMMONEST + 1), posters).astype(np.float32)

    def counts(self, hashes: Codes) -> tuple[Counts, NDArray[np.uint16]]:
        """A column for each way of counting, and the count in the language at large."""
        slots = slots_of(hashes)
        return self._counts.take(slots, axis=0), self._prior.take(slots)

    def posters(self, hashes: Codes) -> Counts:
        counts, prior = self.counts(hashes)
        return counts[:, WRITERS] + prior

    def weights(self, posters: Counts) -> NDArray[np.float32]:
        return self._weights.take(posters, mode="clip")

    def owners_on(self, sources: Codes) -> Counts:
        return np.array([self._owners_by_source[source] for source in sources.tolist()], np.int32)


def _cells(hashes: Codes) -> NDArray[np.intp]:
    return slots_of(hashes).astype(np.intp) * len(WAYS)
