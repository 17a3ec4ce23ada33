"""Scores the streaming clusters against known vendors, beside simpler ways to cluster."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.files.batches import BATCH_ADS
from adwatch.stream.forest import Forest
from adwatch.stream.linker import Linker
from adwatch.stream.store.store import Store

# A baseline gets the threshold that serves it best at this precision, chosen with the answers in hand.
TARGET_PRECISION = 0.97
THRESHOLDS = np.arange(0.995, 0, -0.005)
# Single linkage needs little more than each ad's nearest few.
LINKED_NEIGHBOURS = 30


class BCubed(NamedTuple):
    """Precision is over all ads. Recall is over the ads of vendors who have several."""

    precision: float
    recall: float


def b_cubed(clusters: Sequence[Hashable], vendors: Sequence[Hashable]) -> BCubed:
    cluster_sizes, vendor_sizes = Counter(clusters), Counter(vendors)
    cells = Counter(zip(clusters, vendors, strict=True)).items()
    precision = sum(ads**2 / cluster_sizes[cluster] for (cluster, _), ads in cells) / len(clusters)
    recalled = sum(ads**2 / vendor_sizes[vendor] for (_, vendor), ads in cells if vendor_sizes[vendor] > 1)
    return BCubed(precision, recalled / max(sum(size for size in vendor_sizes.values() if size > 1), 1))


def cluster_rows(
    ads: Sequence[EnrichedAd], vendors: Sequence[Hashable], models: Path | None, baselines: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """One row for adwatch, one for contacts alone, and one for each matrix of unit row vectors in `baselines`."""
    results: dict[str, tuple[BCubed, float | None]] = {
        "adwatch": (b_cubed(streaming_clusters(ads, models), vendors), None),
        "contacts alone": (b_cubed(contact_clusters(ads), vendors), None),
    }
    results |= {name: _best_threshold(vectors, vendors) for name, vectors in baselines.items()}
    return [
        {
            "task": "clusters",
            "system": system,
            "b3_precision": round(score.precision, 4),
            "b3_recall": round(score.recall, 4),
            "threshold": threshold,
        }
        for system, (score, threshold) in results.items()
    ]


@contextmanager
def linked(ads: Sequence[EnrichedAd], models: Path | None) -> Iterator[Store]:
    """A temporary store into which the ads have been linked in order."""
    with Store(None) as store:
        linker = Linker(store, models)
        for start in range(0, len(ads), BATCH_ADS):
            linker.link(ads[start : start + BATCH_ADS])
        yield store


def streaming_clusters(ads: Sequence[EnrichedAd], models: Path | None) -> list[int]:
    with linked(ads, models) as store:
        clusters = {ad.version: ad.cluster for ad, _ in store.ads.with_texts()}
    return [clusters[ad.version] for ad in ads]


def contact_clusters(ads: Sequence[EnrichedAd]) -> list[int]:
    forest, first = Forest[int](), dict[str, int]()
    for position, ad in enumerate(ads):
        for identifier in ad.identifiers:
            if not identifier.public:
                forest.join(first.setdefault(identifier.token, position), position)
    return list(map(forest.root, range(len(ads))))


def _best_threshold(vectors: Any, vendors: Sequence[Hashable]) -> tuple[BCubed, float]:
    """Single linkage at the lowest cosine that keeps the target precision, or at the highest if none does."""
    edges, forest = sorted(_nearest_pairs(vectors)), Forest[int]()
    tried = []
    for threshold in THRESHOLDS.round(3).tolist():
        while edges and edges[-1][0] >= threshold:
            forest.join(*edges.pop()[1:])
        tried.append((b_cubed(list(map(forest.root, range(len(vendors)))), vendors), threshold))
        if tried[-1][0].precision < TARGET_PRECISION / 2:
            break
    return next((best for best in reversed(tried) if best[0].precision >= TARGET_PRECISION), tried[0])


def _nearest_pairs(vectors: Any) -> Iterator[tuple[float, int, int]]:
    size = vectors.shape[0]
    transposed = vectors.T.tocsr() if issparse(vectors) else vectors.T
    for start in range(0, size, BATCH_ADS):
        cosines = vectors[start : start + BATCH_ADS] @ transposed
        cosines = cosines.toarray() if issparse(cosines) else cosines
        nearest = np.argpartition(-cosines, min(LINKED_NEIGHBOURS, size - 1), axis=1)[:, : LINKED_NEIGHBOURS + 1]
        for row, columns in enumerate(nearest):
            yield from zip(cosines[row, columns].tolist(), [start + row] * len(columns), columns.tolist(), strict=True)
