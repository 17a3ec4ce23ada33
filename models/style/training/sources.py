"""The training ads by city or feed, and the batches drawn from each."""

from dataclasses import dataclass

import numpy as np

from adwatch.models.style.corpus import BATCH_TEXTS, Corpus
from adwatch.models.style.grams import Grams, read_grams
from adwatch.models.words import Positions, Words

BATCH_VENDORS, BATCH_ADS_EACH, BATCH_STRANGERS = 64, 4, 200
# A lone source is cut into this many by vendor.
PARTS = 4
MAX_SOURCES = 96


@dataclass
class Source:
    """Ads of one city or feed. Batches come from one source, since that is where the hard strangers are."""

    positions: Positions
    grams: Grams
    vendors: Positions

    def __post_init__(self) -> None:
        self.sizes = np.bincount(self.vendors)
        self.members = np.split(np.argsort(self.vendors, kind="stable"), np.cumsum(self.sizes)[:-1])

    def sample(self, random: np.random.Generator) -> tuple[Positions, int]:
        """Some ads of vendors with several, then strangers' ads; and how many the former are."""
        odds = np.minimum(self.sizes, 20) * (self.sizes > 1)
        chosen = random.choice(len(odds), min(BATCH_VENDORS, int(np.count_nonzero(odds))), False, odds / odds.sum())
        anchors = np.concatenate([random.permutation(self.members[vendor])[:BATCH_ADS_EACH] for vendor in chosen])
        strangers = random.permutation(np.flatnonzero(~np.isin(self.vendors, chosen)))[:BATCH_STRANGERS]
        return np.concatenate([anchors, strangers]), len(anchors)

    def columns(self, texts: Positions) -> tuple[Positions, Positions]:
        """The words of those texts, and where each text starts among them."""
        lengths = np.diff(self.grams.offsets)[texts]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        return (self.grams.offsets[texts] - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1]), offsets


def split_sources(corpus: Corpus) -> list[Source]:
    """Two sources or more. A vendor belongs wholly to the source of its first ad."""
    groups = corpus.sources[np.unique(corpus.vendors, return_index=True)[1]][corpus.vendors] % MAX_SOURCES
    if len(np.unique(groups)) == 1:
        groups = corpus.vendors % PARTS
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    return [Source(at, _read(part), part.vendors) for at in members for part in [corpus.subset(at)]]


def _read(corpus: Corpus) -> Grams:
    batches = (Words(corpus.texts[start : start + BATCH_TEXTS]) for start in range(0, len(corpus), BATCH_TEXTS))
    buckets, facts, offsets = zip(*map(read_grams, batches), strict=True)
    return Grams(np.hstack(buckets), np.hstack(facts), np.concatenate([[0], *map(np.diff, offsets)]).cumsum())
