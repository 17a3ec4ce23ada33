"""Active learning: picks the ads whose labels would teach the model most."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from adwatch.models.risk.examples import Example, batches
from adwatch.models.risk.graph import nearest
from adwatch.models.risk.reader import Floats
from adwatch.models.risk.scorer import Priority, RiskScorer
from adwatch.models.words import Words

_BUCKET_BITS = 18
_NEIGHBOURS = 10


def worth_labelling(examples: Sequence[Example], scorer: RiskScorer, count: int) -> list[tuple[Example, Priority]]:
    """Unlabelled ads, best first. The labelled ones come first in `examples`."""
    priorities: list[Priority] = []
    counts = []
    for _, batch, words in batches(examples):
        priorities += scorer.score(batch, words, scorer.tagger.find(words))
        counts.append(_word_counts(words))
    labelled = sum(example.label is not None for example in examples)
    scores = np.array([priority.score for priority in priorities])
    picked = pick(scores, _unit_tfidf(sparse.vstack(counts, "csr")), labelled, count)
    return [(examples[at], priorities[at]) for at in picked]


def pick(scores: Floats, vectors: sparse.csr_array, labelled: int, count: int) -> list[int]:
    """Takes the worthiest ad again and again, each marked down by its likeness to the nearest one taken.

    An ad is worth a label if its score is uncertain and it has close neighbours, which the label then speaks for. By
    uncertainty alone, oddities come first. The first `labelled` rows count as taken.
    """
    _, cosines = nearest(vectors, _NEIGHBOURS)
    worth = (np.sqrt(4 * scores * (1 - scores)) + 1e-6) * (cosines.mean(axis=1) + 1e-3)
    worth[:labelled] = -np.inf
    by_word = vectors.T.tocsr()
    likeness = np.zeros(len(scores))
    unsettled = list(range(labelled))
    picked: list[int] = []
    for _ in range(min(count, len(scores) - labelled)):
        for taken in unsettled:
            np.maximum(likeness, (vectors[[taken]] @ by_word).toarray()[0], out=likeness)
        unsettled = [int((worth * np.maximum(1 - likeness, 1e-6) ** 2).argmax())]
        worth[unsettled] = -np.inf
        picked += unsettled
    return picked


def _word_counts(words: Words) -> sparse.csr_array:
    """All words count here, since the model may not yet know those that tell these ads apart."""
    places = (words.owners.astype(np.int32), (words.folded >> np.uint64(64 - _BUCKET_BITS)).astype(np.int32))
    return sparse.csr_array((np.ones(len(words.owners), np.float32), places), (len(words), 2**_BUCKET_BITS))


def _unit_tfidf(counts: sparse.csr_array) -> sparse.csr_array:
    idf = 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))
    counts.data = (1 + np.log(counts.data)) * idf.astype(np.float32).take(counts.indices)
    lengths = np.sqrt(counts.multiply(counts).sum(axis=1))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts
