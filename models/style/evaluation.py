"""Rows of the IDTraffickers measures, for vendors that a model saw in training and for those that it didn't."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.style.corpus import Corpus
from adwatch.models.style.retrieval import VENDOR_ADS, closed_set_f1, search_scores
from adwatch.models.words import Positions

TEST_SHARE = 0.2


class Group(NamedTuple):
    """`queries` search all ads. In the closed set, `tested` ads are given the vendor of one of the `known`."""

    name: str
    queries: Positions
    known: Positions
    tested: Positions


def in_test_share(corpus: Corpus) -> NDArray[np.bool_]:
    """A fifth of the ads of each vendor who has enough to be a class."""
    return (corpus.vendor_ads >= VENDOR_ADS) & (corpus.ranks < np.rint(TEST_SHARE * corpus.vendor_ads))


def query_groups(
    corpus: Corpus, trained: NDArray[np.bool_], least_ads: int = VENDOR_ADS, among: NDArray[np.bool_] | bool = True
) -> list[Group]:
    """The groups that have a query. Only ads `among` those given are asked about.

    A seen vendor's queries are its ads that were kept out of training. Where few ads were, the ads that the model was
    trained on make a group of that name, whose figures flatter it.
    """
    large = corpus.vendor_ads >= least_ads
    seen = np.isin(corpus.vendors, corpus.vendors[trained])
    tested = corpus.ranks < np.maximum(np.rint(TEST_SHARE * corpus.vendor_ads), 1)
    masks = {
        "unseen": (~seen, ~seen & ~tested, ~seen & tested),
        "seen": (seen & ~trained, trained, seen & ~trained),
    }
    if np.count_nonzero(large & seen & ~trained) < TEST_SHARE / 4 * np.count_nonzero(large & trained):
        masks["trained on"] = (trained, trained & ~tested, trained & tested)
    groups = [
        Group(name, *(np.flatnonzero(mask & large) for mask in (queries & among, known, asked & among)))
        for name, (queries, known, asked) in masks.items()
    ]
    return [group for group in groups if len(group.tested)]


def search_rows(systems: Mapping[str, Any], vendors: Positions, groups: list[Group]) -> Iterator[dict[str, Any]]:
    """A row for each group and each system's vectors. Measures are means over queries, unless by vendor."""
    for group in groups:
        _, owners, queries_each = np.unique(vendors[group.queries], return_inverse=True, return_counts=True)
        for system, vectors in systems.items():
            scores = search_scores(vectors, vendors, group.queries)
            measures = {
                "macro_f1": closed_set_f1(vectors, vendors, group.known, group.tested),
                "r_precision_by_vendor": np.average(scores["r_precision"], weights=1 / queries_each[owners]),
                **{name: values.mean() for name, values in scores.items()},
            }
            yield {
                "task": "search",
                "vendors": group.name,
                "system": system,
                "vendor_count": len(queries_each),
                "queries": len(group.queries),
                **{name: round(float(value), 4) for name, value in measures.items()},
            }
