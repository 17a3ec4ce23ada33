"""What is known of each word before any labelled text: its vectors, its word class, its case and the gazetteer."""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import spacy
import spacy_lookups_data
import torch
import wordfreq
from numpy.typing import NDArray
from spacy.util import load_language_data

from adwatch.models.names.lexicon import ENDING_ROWS, Keys, word_keys
from adwatch.models.names.training.gazetteer import load_gazetteer
from adwatch.models.words import fold
from adwatch.schemas.errors import AdwatchError

Table = NDArray[np.float32]

# At 64 bytes a word, this keeps the model's files under 11 MB.
VOCABULARY = 148_000
# Principal components kept of the word vectors, and how many of them describe a word's class.
COMPONENTS = 160
CLASS_COMPONENTS = 24
# The log-probability of a spelling that was never counted.
UNSEEN = -20.5


class Knowledge(NamedTuple):
    """A row of features for each word's key, and then for each of the rows that unknown words share."""

    keys: Keys
    features: torch.Tensor


def _vocabulary(size: int) -> list[str]:
    """The commonest English words, with the gazetteer's most widespread given names as a tenth of the whole."""
    plain = re.compile(r"(?!.*(.)\1\1)[a-z]+")
    common = fold("\n".join(wordfreq.top_n_list("en", 2 * size))).split(" ")
    common = list(dict.fromkeys(filter(plain.fullmatch, common)))
    chosen = dict.fromkeys(common[: size - size // 10])
    chosen.update(dict.fromkeys([fold(name) for name, _ in load_gazetteer().given.most_common()] + common))
    return list(chosen)[:size]


def _components(spellings: list[list[str]], pipeline: str) -> list[Table]:
    """Each spelling's vector on the main axes, or zeros where it has none."""
    try:
        vectors = spacy.load(pipeline).vocab.vectors
    except OSError:
        raise AdwatchError(f"--vectors: {pipeline} is not a spaCy pipeline. Install one, or give its folder.") from None
    if not vectors.size:
        raise AdwatchError(f"--vectors: {pipeline} has no word vectors. en_core_web_lg has them.")
    found = [vectors.find(keys=words) for words in spellings]
    used = np.unique(np.concatenate(found))
    table = vectors.data[used] / (np.linalg.norm(vectors.data[used], axis=1, keepdims=True) + 1e-6)
    table -= table.mean(0)
    variances, axes = np.linalg.eigh(table.T @ table / len(table))
    # Whitened half way: the main axes stay the strongest, and the minor ones are not lost.
    table = table @ (axes / variances.clip(1e-9) ** 0.25)[:, ::-1][:, :COMPONENTS]
    table /= table.std()
    table[used < 0] = 0
    return [table[used.searchsorted(rows)] for rows in found]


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


def gather_knowledge(pipeline: str, size: int = VOCABULARY) -> Knowledge:
    words = _vocabulary(size)
    spellings = [words, [word.capitalize() for word in words]]
    vectors, listed = _components(spellings, pipeline), _listed(words)
    counted: Any = load_language_data(spacy_lookups_data.en["lexeme_prob"])
    classes: Any = load_language_data(spacy_lookups_data.en["lexeme_cluster"])
    # How often a word is capitalised is the best single sign of a proper noun in text that has lost its capitals.
    lower, capital, upper = (
        np.array([counted.get(word, UNSEEN) for word in written], np.float32)
        for written in (*spellings, [word.upper() for word in words])
    )
    frequencies = wordfreq.get_frequency_dict("en")
    zipf = np.log10([frequencies.get(word, 1e-8) for word in words], dtype=np.float32) + 9
    usage = [lower - UNSEEN - 3, capital - UNSEEN - 3, 2 * (capital - lower), upper - capital, 2 * (zipf - 3)]
    usage += [3 * table.any(axis=1) for table in vectors]
    columns = [*vectors, listed, np.stack(usage, axis=1, dtype=np.float32)]
    for written, table in zip(spellings, vectors, strict=True):
        described = np.hstack([table[:, :CLASS_COMPONENTS], listed])
        columns.append(_class_means([classes.get(word, 0) for word in written], described))
    features = np.pad(np.hstack(columns, dtype=np.float16), ((0, ENDING_ROWS + 1), (0, 0)))
    return Knowledge(word_keys(words), torch.from_numpy(features))
