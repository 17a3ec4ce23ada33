"""The FAISS index of one kind of picture hash. It needs no training, so its answers depend on its contents alone."""

from collections.abc import Sequence
from typing import Any

import faiss
import numpy as np

from adwatch.models.photos.hashes import LAYOUTS, Hashes
from adwatch.schemas.enriched import HashKind

# Up to this many stored hashes, every one is compared. A picture's search then takes about 2 ms.
EXACT_HASHES = 20_000
# Beyond that, a hash is compared if it agrees with a view on one of its runs of this many bits.
RUN_BITS: dict[HashKind, int] = {"views": 18, "phash": 16, "pdq": 16}
# For the first views a run may differ in one bit: captions and stickers change many bits, and crop nothing.
# That finds every match of a pHash or a PDQ hash.
THOROUGH_VIEWS = 2


class PhotoIndex:
    def __init__(self, kind: HashKind, exact: bool) -> None:
        self.exact, self._layout = exact, LAYOUTS[kind]
        bits, run = 8 * self._layout.searched, RUN_BITS[kind]
        self._index: Any = faiss.IndexBinaryFlat(bits) if exact else faiss.IndexBinaryMultiHash(bits, bits // run, run)
        self._numbers: list[int] = []

    def add(self, numbers: Sequence[int], hashes: Hashes) -> None:
        self._index.add(self._searched(hashes))
        self._numbers += numbers

    def search(self, views: Hashes) -> set[int]:
        """The numbers of the hashes that are near any of the views."""
        if self.exact:
            return self._near(views)
        self._index.nflip = 1
        found = self._near(views[:THOROUGH_VIEWS])
        self._index.nflip = 0
        return found | self._near(views[THOROUGH_VIEWS:])

    def _near(self, views: Hashes) -> set[int]:
        _, _, rows = self._index.range_search(self._searched(views), self._layout.radius + 1)
        return {self._numbers[row] for row in rows.tolist()}

    def _searched(self, hashes: Hashes) -> Hashes:
        return np.ascontiguousarray(hashes[:, : self._layout.searched])
