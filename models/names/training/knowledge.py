"""What is known of each word before any labelled text: its vectors, its word class, its case and the gazetteer."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import spacy_lookups_data
import torch
import wordfreq
from spacy.util import load_language_data

from adwatch.models.names.lexicon import ENDING_ROWS, Keys, word_keys
from adwatch.models.names.training.gazetteer import load_gazetteer
from adwatch.models.names.training.vectors import Table, WordVectors, aligned, load_vectors
from adwatch.models.words import fold

# At 80 bytes a word, this keeps the model's files under 25 MB.
VOCABULARY = 285_000
# The first language gets so many words for each word of another, and counts so much more in a word that they share.
FIRST_LANGUAGE_SHARE = 4
# Principal components kept of a word's vectors in lower case and capitalised, and how many describe a word's class.
COMPONENTS = (96, 224)
CLASS_COMPONENTS = 24
# The log-probability and the rank of a spelling that was never counted.
UNSEEN = -20.5
UNRANKED = 1_000_000
# The first features say whether the gazetteer lists the word as a given or a family name.
LISTED_COLUMNS = 4


class Knowledge(NamedTuple):
    """A row of features for each word's key, and then for each of the rows that unknown words share."""

    keys: Keys
    features: torch.Tensor


def _common_words(language: str) -> dict[str, tuple[str, float]]:
    """By plain spelling, the commonest first: each word's usual spelling, with its accents, and its frequency."""
    plain = re.compile(r"(?!.*(.)\1\1)[a-zß]+")
    frequencies = wordfreq.get_frequency_dict(language)
    words = list(filter(str.isalpha, frequencies))
    common: dict[str, tuple[str, float]] = {}
    for key, word in zip(fold("\n".join(words)).split(" "), words, strict=True):
        if key not in common and plain.fullmatch(key):
            common[key] = (word, frequencies[word])
    return common


def _vocabulary(languages: Sequence[dict[str, tuple[str, float]]], size: int) -> list[str]:
    """Each language's commonest words, with the gazetteer's most widespread names as an eighth of the whole."""
    gazetteer = load_gazetteer()
    names = [name for name, _ in (gazetteer.given + gazetteer.given + gazetteer.family).most_common(size // 8)]
    ranked = [
        (rank / (1 if at else FIRST_LANGUAGE_SHARE), word)
        for at, common in enumerate(languages)
        for rank, word in enumerate(list(common)[:size])
    ]
    return list(dict.fromkeys([*fold("\n".join(names)).split(), *(word for _, word in sorted(ranked))]))[:size]


def _main_axes(table: Table, count: int) -> Table:
    """The vectors on their main axes. A word without a vector keeps its zeros."""
    known = np.asarray(table.any(axis=1))
    sample = table[known][::4]
    centre = sample.mean(0)
    variances, axes = np.linalg.eigh((sample - centre).T @ (sample - centre) / len(sample))
    # Whitened half way: the main axes stay the strongest, and the minor ones are not lost.
    table = (table - centre) @ (axes / variances.clip(1e-9) ** 0.25)[:, ::-1][:, :count] * known[:, None]
    return table / (table[known].std() + 1e-9)


def _described(
    words: list[str], languages: Sequence[WordVectors], commons: Sequence[dict[str, tuple[str, float]]]
) -> tuple[list[Table], Table]:
    """Each word's vector in lower case and capitalised, over the languages that use it, and how much each does."""
    sums = [np.zeros((len(words), languages[0].table.shape[1]), np.float32) for _ in COMPONENTS]
    usage = []
    for at, (vectors, common) in enumerate(zip(languages, commons, strict=True)):
        spelled = [common[word][0] if word in common else word for word in words]
        found = [vectors.look_up(written) for written in (spelled, [word.capitalize() for word in spelled])]
        lower, capital = (np.log(UNRANKED / np.where(ranks < 0, UNRANKED, ranks + 50)) for _, ranks in found)
        for total, (rows, _), use in zip(sums, found, (lower, capital), strict=True):
            held = np.flatnonzero(rows >= 0)
            weights = np.exp(use[held], dtype=np.float32) * (1 if at else FIRST_LANGUAGE_SHARE)
            total[held] += vectors.table[rows[held]] * weights[:, None]
        zipf = np.log10([common[word][1] if word in common else 1e-8 for word in words]) + 8
        usage += [zipf, capital / 2, capital - lower]
    # How often a word is capitalised is the best single sign of a proper noun in text that has lost its capitals.
    lower, capital = np.max(np.subtract(usage[1::3], np.divide(usage[2::3], 2)), axis=0), np.max(usage[1::3], axis=0)
    usage += [
        np.max(usage[::3], axis=0),
        4 * (capital - lower),
    ]
    usage += [3 * np.asarray(total.any(axis=1)) for total in sums]
    tables = [
        _main_axes(total / (np.linalg.norm(total, axis=1, keepdims=True) + 1e-9), count)
        for total, count in zip(sums, COMPONENTS, strict=True)
    ]
    return tables, np.stack(usage, axis=1, dtype=np.float32)


def _listed(words: list[str]) -> Table:
    columns = []
    for names in load_gazetteer():
        locales: Counter[str] = Counter()
        for name, count in names.items():
            locales[fold(name)] += count
        counts = np.array([locales[word] for word in words], np.float32)
        columns += [np.sign(counts) * 3, np.log1p(counts) * 2]
    return np.stack(columns, axis=1)


def _class_means(classes: list[int], features: Table) -> Table:
    _, members, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    means = np.stack([np.bincount(members, column) / sizes for column in features.T], axis=1)
    return means[members].astype(np.float32) * 2


def gather_knowledge(pipelines: Sequence[str], size: int = VOCABULARY) -> Knowledge:
    """The first pipeline's language leads, and the others' vectors are turned to fit its own."""
    first, *others = map(load_vectors, pipelines)
    languages = [first, *(aligned(other, first) for other in others)]
    commons = [_common_words(vectors.language) for vectors in languages]
    words = _vocabulary(commons, size)
    (vectors, usage), listed = _described(words, languages, commons), _listed(words)
    spellings = [words, [word.capitalize() for word in words]]
    counted: Any = load_language_data(spacy_lookups_data.en["lexeme_prob"])
    classes: Any = load_language_data(spacy_lookups_data.en["lexeme_cluster"])
    lower, capital, upper = (
        np.array([counted.get(word, UNSEEN) for word in written], np.float32)
        for written in (*spellings, [word.upper() for word in words])
    )
    in_english = [lower - UNSEEN - 3, capital - UNSEEN - 3, 2 * (capital - lower), upper - capital]
    columns = [listed, *vectors, usage, np.stack(in_english, axis=1)]
    for written, table in zip(spellings, vectors, strict=True):
        described = np.hstack([table[:, :CLASS_COMPONENTS], listed])
        columns.append(_class_means([classes.get(word, 0) for word in written], described))
    features = np.pad(np.hstack(columns, dtype=np.float16), ((0, ENDING_ROWS + 1), (0, 0)))
    return Knowledge(word_keys(words), torch.from_numpy(features))
