"""The index alone at a year's size: its memory, its speed, and the share of exact search's links that it gives.

    python -m benchmarks.index [--vectors N] [--texts N]

Embedding ten million texts would take hours. So `--texts` generated ads are embedded, and each of the other vectors
takes its bits from two of those at random, which makes it as like the real ones as strangers' texts are. A link is a
query's nearest text, where that is the same vendor's.
"""

import resource
import time
from itertools import islice

import faiss
import numpy as np
import typer

from adwatch.models.style.encoder import load_encoder
from adwatch.models.words import Words
from adwatch.stream.matching.index import BITS, Signs, TextIndex, signs_of
from adwatch.stream.output import print_rows
from benchmarks.feeds import generate

QUERIES = 2000
STEP = 50_000


def embedded(count: int) -> tuple[Signs, np.ndarray]:
    ads, encoder, signs, vendors = generate(count, seed=7, reposts=0), load_encoder(None), [], []
    while batch := list(islice(ads, 512)):
        vectors = encoder.embed(Words([f"{ad['title']}\n{ad['text']}" for ad in batch]))
        signs.append(signs_of(np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)))
        vendors += [int(ad["vendor"][1:]) for ad in batch]
    return np.concatenate(signs), np.array(vendors)


def strangers(real: Signs, count: int, rng: np.random.Generator) -> Signs:
    """A tenth of the bits are then flipped, so that none is nearer to a text than a stranger's is."""

    def coins() -> Signs:
        return rng.integers(0, 256, (count, BITS // 8), np.uint8)

    one, other, choice = *real[rng.integers(0, len(real), (2, count))], coins()
    return (one & choice | other & ~choice) ^ (coins() & coins() & coins())


def main(vectors: int = 10_000_000, texts: int = 100_000) -> None:
    faiss.omp_set_num_threads(1)
    (signs, vendors), rng, index = embedded(texts + QUERIES), np.random.default_rng(0), TextIndex()
    real, queries = signs[:texts], signs[texts:]
    nearest, least = np.zeros(QUERIES, np.intp), np.full(QUERIES, BITS)
    vendor_of = np.full(vectors + 1, -1)
    for step, shares in enumerate(np.array_split(np.arange(texts), vectors // STEP)):
        numbers = np.arange(step * STEP, (step + 1) * STEP) + 1
        added = np.concatenate([real[shares], strangers(real, STEP - len(shares), rng)])
        vendor_of[numbers[: len(shares)]] = vendors[shares]
        index.add(numbers, added)
        index.compact()
        distances, rows = (found[:, 0] for found in faiss.knn_hamming(queries, added, 1))
        nearest, least = np.where(distances < least, numbers[rows], nearest), np.minimum(distances, least)
    start = time.process_time()
    found = index.search(queries)
    seconds = time.process_time() - start
    linked = vendor_of[nearest] == vendors[texts:]
    given = (vendor_of[found] == vendors[texts:, None]).any(axis=1)
    print_rows(
        [
            {
                "vectors": len(index),
                "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10,
                "microseconds_a_search": round(1e6 * seconds / QUERIES),
                "links_by_exact_search": int(linked.sum()),
                "share_given": round(given[linked].mean(), 4),
            }
        ]
    )


if __name__ == "__main__":
    typer.run(main)
