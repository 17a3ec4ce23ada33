"""Masked texts with their vendors, and which of them a model was trained on."""

import hashlib
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from adwatch.models.style.encoder import Vectors
from adwatch.models.words import Positions, Words
from adwatch.schemas.enriched import MaskedText

TRAINED_FILE = "trained.npy"
BATCH_TEXTS = 512


@dataclass(frozen=True)
class Corpus:
    """Vendors and sources are numbered from 0. A source is a city or a feed."""

    texts: list[MaskedText]
    vendors: Positions
    sources: Positions

    @classmethod
    def of(cls, ads: Iterable[tuple[MaskedText, Hashable, Hashable]]) -> "Corpus":
        """From each ad's text, vendor and source. A repeated text counts once, for the first vendor to use it."""
        first: dict[MaskedText, tuple[Hashable, Hashable]] = {}
        for text, vendor, source in ads:
            first.setdefault(text, (vendor, source))
        return cls(list(first), *(numbered(labels[field] for labels in first.values()) for field in (0, 1)))

    def __len__(self) -> int:
        return len(self.texts)

    def subset(self, positions: Positions) -> "Corpus":
        texts = [self.texts[position] for position in positions]
        return Corpus(texts, numbered(self.vendors[positions].tolist()), numbered(self.sources[positions].tolist()))

    @property
    def vendor_ads(self) -> Positions:
        """For each text, how many its vendor has."""
        return np.bincount(self.vendors)[self.vendors]

    @property
    def digests(self) -> NDArray[np.uint64]:
        digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in self.texts)
        return np.frombuffer(b"".join(digests), "<u8")

    @property
    def ranks(self) -> Positions:
        """Each text's place among its vendor's, in a shuffled order that the order of the files doesn't change."""
        order = np.lexsort((self.digests, self.vendors))
        ranks = np.empty(len(self), np.intp)
        ranks[order] = np.arange(len(self)) - np.searchsorted(self.vendors[order], self.vendors[order])
        return ranks

    def embedded(self, embed: Callable[[Words], Vectors]) -> Vectors:
        starts = range(0, len(self), BATCH_TEXTS)
        return np.concatenate([embed(Words(self.texts[start : start + BATCH_TEXTS])) for start in starts])

    def record_as_trained(self, folder: Path, *earlier: Path) -> None:
        """`earlier` are the folders of models that this one went on from."""
        digests = [self.digests, *(np.load(model / TRAINED_FILE) for model in earlier)]
        np.save(folder / TRAINED_FILE, np.unique(np.concatenate(digests)))

    def trained_on(self, folder: Path) -> NDArray[np.bool_]:
        """Which texts the model in the folder was trained on."""
        return np.isin(self.digests, np.load(folder / TRAINED_FILE))


def numbered(names: Iterable[Hashable]) -> Positions:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)
