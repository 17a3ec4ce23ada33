"""What a set of texts that were gathered by one shared thing have in common, and what else relates some of them."""

from collections.abc import Iterator

import numpy as np

from adwatch.models.links.grams import PASSAGE, Codes, Grams, Mask, covered
from adwatch.models.links.rarity import Rarity

# An n-gram that this share of the texts have is what they were gathered by, and relates none of them.
COMMON_SHARE = 0.6
# Five rare n-grams are a passage of eight words, or two shorter ones.
RELATING_GRAMS = 5
RARE_POSTERS = 4


class Overlap:
    """Which passage n-grams a set of texts have in common."""

    def __init__(self, grams: Grams) -> None:
        self.grams = grams
        self._hashes, self._columns = np.unique(grams[PASSAGE], return_inverse=True)
        self._held = np.zeros((len(grams), len(self._hashes)), bool)
        self._held[grams.owners, self._columns] = True
        self._holders = self._held.sum(axis=0)
        self._common = self._holders >= COMMON_SHARE * len(grams)

    @property
    def common(self) -> Mask:
        """For each position, whether most of the texts have its n-gram."""
        return self._common.take(self._columns)

    def common_passages(self, shortest: int = 1) -> Codes:
        """The sorted n-grams that most of the texts have, in stretches of at least `shortest`."""
        return np.unique(self.grams[PASSAGE][self.common & covered(self.grams, self.common, shortest)])

    def own_words(self) -> np.ndarray:
        """For each text, its words outside what most of them have."""
        return self.grams.total(np.flatnonzero(~covered(self.grams, self.common)))

    def related(self, rarity: Rarity) -> Iterator[tuple[int, int]]:
        """Pairs of texts that share rare wording of their own."""
        # An n-gram that runs into the common passage is part of it.
        touching = np.zeros(len(self._hashes), bool)
        inside = covered(self.grams, self.common)
        touching[self._columns[inside | np.roll(inside, -3)]] = True
        telling = (self._holders > 1) & ~touching & (rarity.posters(self._hashes) <= RARE_POSTERS)
        held = self._held[:, telling].astype(np.float32)
        ones, others = np.nonzero(np.triu(held @ held.T >= RELATING_GRAMS, 1))
        return zip(ones.tolist(), others.tolist(), strict=True)
