"""The n-grams that many posters use anywhere, so that a new store doesn't take ordinary language for rare."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import FAMILIES, Codes
from adwatch.models.links.sketch import sketched_grams
from adwatch.schemas.enriched import EnrichedAd

SLOT_BITS = 23
# A large file gives no more than this, so that its subject doesn't drown the others.
POSTERS_OF_A_FILE = 600
ADS_OF_A_POSTER = 4
FEWEST_POSTERS = 2


def slots_of(hashes: Codes) -> Codes:
    return np.right_shift(hashes, 32 - SLOT_BITS)


def weights_of(counts: NDArray[np.integer], posters: int) -> NDArray[np.float64]:
    """Squared inverse frequency among that many posters, from 1 for an unseen n-gram down to 0."""
    return np.maximum(1 - np.log1p(counts) / np.log(posters + 2), 0) ** 2


@dataclass(frozen=True, eq=False)
class Language:
    """Of `posters` unrelated posters, `counts` used the n-grams in `slots`."""

    slots: Codes
    counts: NDArray[np.int32]
    posters: int

    @classmethod
    def learn(cls, files: Iterable[Sequence[tuple[EnrichedAd, Hashable]]]) -> Self:
        """Each vendor counts once for an n-gram, however many of its ads have it."""
        vendors: list[list[EnrichedAd]] = []
        for file in files:
            ads_of = defaultdict(list)
            for ad, vendor in file:
                ads_of[vendor].append(ad)
            vendors += [ads[:ADS_OF_A_POSTER] for ads in ads_of.values()][:POSTERS_OF_A_FILE]
        grams = sketched_grams([ad for ads in vendors for ad in ads])
        users = np.repeat(np.arange(len(vendors)), list(map(len, vendors))).take(grams.owners)
        uses = [np.unique(users << SLOT_BITS | slots_of(grams[family])) for family in FAMILIES]
        slots, counts = np.unique(np.concatenate(uses) & ((1 << SLOT_BITS) - 1), return_counts=True)
        kept = counts >= FEWEST_POSTERS
        return cls(slots[kept].astype(np.uint32), counts[kept].astype(np.int32), len(vendors))

    @classmethod
    def decode(cls, written: bytes) -> Self:
        with np.load(BytesIO(written)) as arrays:
            return cls(arrays["slots"], arrays["counts"], int(arrays["posters"]))

    def users(self, hashes: Codes) -> NDArray[np.int32]:
        at = self.slots.searchsorted(slots := slots_of(hashes))
        return (self.slots.take(at, mode="clip") == slots) * self.counts.take(at, mode="clip")

    def weights(self, hashes: Codes) -> NDArray[np.float64]:
        return weights_of(self.users(hashes), self.posters)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **asdict(self))
