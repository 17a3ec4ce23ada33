"""The kinds of hash that match when near: how their bits lie, how near is near, and how they are keyed."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.masking.key import Key
from adwatch.schemas.enriched import HashKind

# One hash a row.
Hashes = NDArray[np.uint8]


class Layout(NamedTuple):
    """`parts` are sizes in bytes. A mirror keeps the bits of the first and third, and inverts the second and fourth.

    Two hashes match within `radius` bits over the first `searched` bytes, and `check_radius` over the rest.
    """

    parts: tuple[int, ...]
    searched: int
    radius: int
    check_radius: int = 0

    @property
    def size(self) -> int:
        return sum(self.parts)


LAYOUTS: dict[HashKind, Layout] = {
    # On the tuning half of the benchmark's photographs, strangers were 84 bits apart or more, and 93% of the copies
    # with any one edit were within 51.
    "views": Layout((16, 16, 8, 8), searched=32, radius=62, check_radius=46),
    # At 8 bits, a million even hashes would give one false match in 3,500 searches, and real ones are far from even.
    "phash": Layout((8,), searched=8, radius=4),
    # The distance that PDQ's authors give.
    "pdq": Layout((32,), searched=32, radius=31),
}
_MIRROR = np.repeat(np.array([0, 255, 0, 255], np.uint8), LAYOUTS["views"].parts)


def as_rows(kind: HashKind, hashes: bytes) -> Hashes:
    return np.frombuffer(hashes, np.uint8).reshape(-1, LAYOUTS[kind].size)


def with_mirrors(kind: HashKind, views: Hashes) -> Hashes:
    """Each view, and after it its mirror image where the kind allows that. It works on keyed hashes too."""
    return np.stack([views, views ^ _MIRROR], axis=1).reshape(-1, len(_MIRROR)) if kind == "views" else views


def keyed(key: Key, kind: HashKind, hashes: bytes) -> bytes:
    """Shuffles the bits of each part and inverts half of them, as the key says. Distances stay as they were."""
    order, inverted = _shuffle(key, kind)
    return np.packbits(np.unpackbits(as_rows(kind, hashes), axis=1)[:, order] ^ inverted, axis=1).tobytes()


@lru_cache(8)
def _shuffle(key: Key, kind: HashKind) -> tuple[list[int], Hashes]:
    bounds = 8 * np.cumsum([0, *LAYOUTS[kind].parts])
    digests = [key.digest("photo bit", kind, str(bit)) for bit in range(bounds[-1])]
    order = [bit for start, end in pairwise(bounds) for bit in sorted(range(start, end), key=digests.__getitem__)]
    return order, np.array([int(digest, 16) % 2 for digest in digests], np.uint8)
