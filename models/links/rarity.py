"""How many of the latest texts use each n-gram."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import FAMILIES, PASSAGE, Codes, Grams, among
from adwatch.models.links.language import SLOT_BITS, Language, slots_of, weights_of
from adwatch.models.words import Positions

# Counting the latest texts only keeps "rare" meaning the same in a store of any size, and follows a feed's drift.
WINDOW_TEXTS = 32_768
_COMMONEST = 4095


class _Part(NamedTuple):
    numbers: Positions
    offsets: Positions
    fresh: Codes
    passages: Codes

    @classmethod
    def of(cls, numbers: Positions, grams: Grams) -> "_Part":
        fresh = np.concatenate([grams[family][grams.fresh(family)] for family in FAMILIES])
        return cls(numbers, grams.offsets, slots_of(fresh), grams[PASSAGE])

    def texts_at(self, positions: Positions) -> list[int]:
        return np.unique(self.numbers.take(np.searchsorted(self.offsets, positions, "right") - 1)).tolist()


class Rarity:
    """Counts n-grams in two ways.

    `posters` counts an n-gram only where a text brought it anew, and not where it came from the text's nearest
    neighbour: a vendor's reposts don't make its own words look common. `uses` counts every use of a passage.
    """

    def __init__(self, language: Language) -> None:
        self.language = language
        self._posters = np.zeros(1 << SLOT_BITS, np.int32)
        self._posters[language.slots] = language.counts
        self._uses = np.zeros(1 << SLOT_BITS, np.int32)
        self._parts: deque[_Part] = deque()
        self.texts = 0
        self._weigh()

    def add(self, numbers: Positions, grams: Grams) -> None:
        self._parts.append(_Part.of(numbers, grams))
        self._count(self._parts[-1], sign=1)
        while self.texts > WINDOW_TEXTS:
            self._count(self._parts.popleft(), sign=-1)
        self._weigh()

    def revise(self, changed: Positions, read: Callable[[Positions], Grams]) -> None:
        """Counts texts again whose words have changed."""
        for at, part in enumerate(list(self._parts)):
            if ((changed >= part.numbers[0]) & (changed <= part.numbers[-1])).any():
                self._count(part, sign=-1)
                self._parts[at] = _Part.of(part.numbers, read(part.numbers))
                self._count(self._parts[at], sign=1)

    def _count(self, part: _Part, sign: int) -> None:
        self.texts += sign * len(part.numbers)
        np.add.at(self._posters, part.fresh, np.int32(sign))
        np.add.at(self._uses, slots_of(part.passages), np.int32(sign))

    def _weigh(self) -> None:
        self._weights = weights_of(np.arange(_COMMONEST + 1), self.texts + self.language.posters)

    def posters(self, hashes: Codes) -> NDArray[np.int32]:
        return self._posters.take(slots_of(hashes))

    def uses(self, passages: Codes) -> NDArray[np.int32]:
        return self._uses.take(slots_of(passages))

    def users(self, passage: int, most: int) -> Positions:
        """The latest texts that use a passage n-gram, oldest first."""
        found: list[int] = []
        for part in reversed(self._parts):
            if len(at := np.flatnonzero(part.passages == passage)):
                found += part.texts_at(at)
            if len(found) >= most:
                break
        return np.array(sorted(found)[-most:], np.intp)

    def users_of_any(self, passages: Codes) -> Positions:
        """All the texts that use one of these sorted passage n-grams."""
        found = (part.texts_at(np.flatnonzero(among(part.passages, passages))) for part in self._parts)
        return np.array([text for texts in found for text in texts], np.intp)

    def weights(self, posters: NDArray[np.int32]) -> NDArray[np.float64]:
        return self._weights.take(posters, mode="clip")
