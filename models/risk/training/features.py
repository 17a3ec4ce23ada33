"""Learns the vocabulary and the common phrases from all ads, labelled or not, and lays the ads out as a matrix."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from adwatch.models.risk.examples import Example, batches
from adwatch.models.risk.indicators import COMMON_PHRASES
from adwatch.models.risk.people import FindNames, People
from adwatch.models.risk.phrases import Phrases, expand
from adwatch.models.risk.reader import Reader
from adwatch.models.risk.terms import Terms, split_phrases
from adwatch.models.risk.training.languages import foreign_terms, ordinary_words
from adwatch.models.words import LOWER, UPPER
from adwatch.schemas.errors import AdwatchError

MAX_TERMS = 20_000
# A term must be in two ads, unless there are so few ads that this would leave little to learn from.
FEW_ADS = 500
# An indicator's value beside a TF-IDF vector, whose length is about 1.
INDICATOR_SCALE = 0.3
# An ordinary word is written in lower case at least this often, which a town or a name seldom is.
_ORDINARY_USES = 10
# A word that begins with this many letters of an origin is taken for a form of it.
_STEM_LETTERS = 6
_PHRASE_TERMS = 4
_PHRASE_SAMPLE = 4000
_PHRASE_MIN_ADS = 3
# An origin glued to another word, as in a hashtag.
_GLUED_ORIGIN = re.compile(
    r"asian|latin[aox]|ebony|korean|japanese|chinese|russian|african|mexican|filipin|^thai|^euro.{3}"
)
# What may be left of a contact, and what may be an age that masking missed.
_PERSONAL_NUMBER = re.compile(r"\d{7}|^(1[89]|[2-6]\d)$")


class Features(NamedTuple):
    """`ads` has a row for each example: the indicators, and then TF-IDF over the vocabulary."""

    ads: sparse.csr_array
    vocabulary: list[str]
    idf: list[float]
    common_phrases: list[str]


def learn_features(
    examples: Sequence[Example],
    phrases: Phrases,
    with_origin: bool,
    find_names: FindNames,
    words_of: Sequence[str] = (),
) -> Features:
    """With `words_of`, only the ordinary words of those languages get a weight."""
    survey = _Survey(phrases, with_origin, find_names)
    for *_, words in batches(examples):
        survey.add(Terms(words))
    vocabulary = survey.vocabulary(len(examples), words_of)
    idf = (1 + np.log((1 + len(examples)) / (1 + np.array([survey.ads_with[term] for term in vocabulary])))).round(3)
    sample = examples[:: -(-len(examples) // _PHRASE_SAMPLE)]
    common = _common_phrases(sample, Reader(phrases, with_origin, vocabulary, idf))

    reader, parts = Reader(phrases, with_origin, vocabulary, idf, common), []
    for first, batch, words in batches(examples):
        reading = reader.read(words)
        reading.add(survey.several[first : first + len(batch)], [example.disguised_phone for example in batch])
        parts.append(
            sparse.hstack(
                [sparse.csr_array(INDICATOR_SCALE * reading.shown), reading.tfidf(len(vocabulary))], "csr", np.float32
            )
        )
    return Features(sparse.csr_array(sparse.vstack(parts)), vocabulary, idf.tolist(), common)


class _Survey:
    """Counts the ads that have each term, those that use it as a name, and how often it is a proper noun."""

    def __init__(self, phrases: Phrases, with_origin: bool, find_names: FindNames) -> None:
        self.reader = Reader(phrases, with_origin)
        self.with_origin = with_origin
        self.find_names = find_names
        self.people = People(phrases, find_names)
        # Labels may not overrule the assurances, so they must not do it through the assurances' words either.
        assuring = {term for phrase in split_phrases(expand(phrases.assurances)) for term in phrase if term.isalpha()}
        self.unweighed = self.reader.indicator_terms | assuring.difference(self.reader.stop_terms)
        self.unweighed.update(term for phrase in split_phrases(expand(phrases.never_weighed)) for term in phrase)
        origins = split_phrases(phrases.origins() + phrases.not_origins)
        self.origin_terms = {phrase[0] for phrase in origins if len(phrase) == 1} - {"us"}
        self.origin_stems = {term[:_STEM_LETTERS] for term in self.origin_terms if len(term) >= _STEM_LETTERS}
        self.ads_with = Counter[str]()
        self.ads_naming = Counter[str]()
        self.capitalised = Counter[str]()
        self.lower_case = Counter[str]()
        self.several: list[bool] = []

    def add(self, terms: Terms) -> None:
        unread = self.reader.origins.find(terms, self.reader.dictionary.find(terms.hashes))
        at = np.flatnonzero(~unread.skipped)
        spellings = terms.spellings(at)
        for start, end in pairwise(np.searchsorted(terms.owners.take(at), np.arange(len(terms.words) + 1)).tolist()):
            self.ads_with.update(set(spellings[start:end]))

        first, second = (terms.words.kinds.take(terms.starts + offset) for offset in (0, 1))
        mid_clause = (first.take(at - 1) == LOWER) & ~terms.ends_clause(at - 1)
        self.capitalised.update(compress(spellings, mid_clause & ((first == UPPER) & (second == LOWER)).take(at)))
        self.lower_case.update(compress(spellings, (first.take(at) == LOWER).tolist()))

        names = self.find_names(terms.words, None)
        again = self.people.without_origins(terms, unread, names)
        self.several += [len(found.advertised) > 1 for found in again]
        for named in split_phrases([" ".join(found.mentions) for found in names if found.mentions]):
            self.ads_naming.update(set(named))

    def vocabulary(self, ads: int, words_of: Sequence[str]) -> list[str]:
        """The most common terms that may have a weight."""
        least = 1 if ads < FEW_ADS else 2
        common = {term: count for term, count in self.ads_with.items() if count >= least}
        if words_of:
            written = [term for term in common if self.lower_case[term] >= _ORDINARY_USES]
            allowed = ordinary_words(written, words_of).difference(self.reader.stop_terms)
        else:
            allowed = set(common) if self.with_origin else common.keys() - foreign_terms(common)
        terms = [term for term in allowed if not self._is_barred(term)]
        if not terms:
            raise AdwatchError("these ads have no words in common to learn from")
        return sorted(sorted(terms, key=lambda term: (-self.ads_with[term], term))[:MAX_TERMS])

    def _is_barred(self, term: str) -> bool:
        """Names and other proper nouns say nothing of behaviour, and they include the origins that no list has.

        A term that shows an indicator by itself is barred too, or its own weight could undo the reason given for it.
        """
        stem = term.partition("'")[0]
        if term in self.unweighed or _PERSONAL_NUMBER.search(term):
            return True
        if 3 * self.ads_naming[stem] >= max(self.ads_with[stem], self.ads_with[term]):
            return True
        if self.with_origin:
            return False
        # As in "Thailand's", "d'Ukraine" and "colombianisima".
        if any(part in self.origin_terms or part[:_STEM_LETTERS] in self.origin_stems for part in term.split("'")):
            return True
        return self.capitalised[term] > self.lower_case[term] or bool(_GLUED_ORIGIN.search(term))


def _common_phrases(examples: Sequence[Example], reader: Reader) -> list[str]:
    """The word 4-grams with the most TF-IDF over all ads, each from another passage.

    The paper ranks single cells of the matrix, but there any ad of exactly four words comes first.
    """
    grams: list[list[str]] = [[] for _ in examples]
    stop_terms = set(reader.stop_terms)
    for first, _, words in batches(examples):
        reading = reader.read(words)
        at = reading.read.at
        spellings, owners = reading.terms.spellings(at), reading.terms.owners.take(at).tolist()
        closes = (reading.terms.ends_clause(at) | (np.diff(at, append=0) != 1)).tolist()
        for start in range(len(spellings) - _PHRASE_TERMS + 1):
            gram, last = spellings[start : start + _PHRASE_TERMS], start + _PHRASE_TERMS - 1
            whole = owners[start] == owners[last] and not any(closes[start:last])
            if whole and all(term[0].isalpha() for term in gram) and not stop_terms.issuperset(gram):
                grams[first + owners[start]].append(" ".join(gram))
    vectoriser = TfidfVectorizer(analyzer=list, min_df=_PHRASE_MIN_ADS)
    try:
        matrix = vectoriser.fit_transform(grams).tocsc()
    except ValueError:  # No phrase is in that many ads.
        return []
    totals, listed = np.ravel(matrix.sum(axis=0)), vectoriser.get_feature_names_out()
    chosen: list[str] = []
    covered = np.zeros(len(examples), bool)
    for column in np.argsort(-totals, kind="stable"):
        ads = matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]]
        if covered[ads].mean() < 0.5:
            chosen.append(str(listed[column]))
            covered[ads] = True
        if len(chosen) == len(COMMON_PHRASES):
            break
    return chosen
