"""Word vectors of several languages, turned so that they share one space."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.strings import get_string_id

from adwatch.schemas.errors import AdwatchError

Table = NDArray[np.float32]

# Two languages are matched on so many of their commonest vectors, in so many rounds.
MATCHED_VECTORS = 10_000
MATCHING_ROUNDS = 3


class WordVectors(NamedTuple):
    """One language's vectors. `rows` and `ranks` go by spaCy's hash of a spelling; rank 0 is the commonest."""

    language: str
    table: Table
    rows: dict[int, int]
    ranks: dict[int, int]

    def look_up(self, spellings: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each spelling's row and rank, or -1."""
        keys = list(map(get_string_id, spellings))
        return np.array([self.rows.get(key, -1) for key in keys]), np.array([self.ranks.get(key, -1) for key in keys])


def _unit_length(table: Table) -> Table:
    return table / (np.linalg.norm(table, axis=1, keepdims=True) + 1e-6)


def load_vectors(pipeline: str) -> WordVectors:
    try:
        loaded = spacy.load(pipeline)
    except OSError:
        raise AdwatchError(f"--vectors: {pipeline} is not a spaCy pipeline. Install one, or give its folder.") from None
    language, vectors = loaded.vocab.lang, loaded.vocab.vectors
    if not vectors.size:
        raise AdwatchError(f"--vectors: {pipeline} has no word vectors. en_core_web_lg has them.")
    table = _unit_length(np.asarray(vectors.data))
    ranks = {key: rank for rank, key in enumerate(vectors.key2row)}
    return WordVectors(language, _unit_length(table - table[: 5 * MATCHED_VECTORS].mean(0)), vectors.key2row, ranks)


def aligned(source: WordVectors, target: WordVectors) -> WordVectors:
    """`source`, rotated onto `target`: first by the spellings that both have, then by mutual nearest neighbours."""
    shared = [key for key in list(source.rows)[: len(source.table)] if key in target.rows]
    ours, theirs = (np.array([vectors.rows[key] for key in shared], np.intp) for vectors in (source, target))
    for _ in range(MATCHING_ROUNDS):
        left, _, right = np.linalg.svd(source.table[ours].T @ target.table[theirs], full_matrices=False)
        table = source.table @ (left @ right)
        likeness = table[:MATCHED_VECTORS] @ target.table[:MATCHED_VECTORS].T
        nearest = likeness.argmax(1)
        ours = np.flatnonzero(likeness.max(1) >= likeness.max(0)[nearest])
        theirs = nearest[ours]
    return source._replace(table=table)
