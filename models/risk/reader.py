"""Reads a batch of ads into the model's two feature spaces: indicators, and TF-IDF over a vocabulary.

Origins and unknown terms are taken out first, and all else is computed from what is left. So neither can move a score
through a weight, a vector's length, the entropy, or by standing inside a phrase.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.risk.body_weight import CUE_REACH, WEIGHT_CUES, find_low_weight
from adwatch.models.risk.indicators import COLUMN, COMMON_PHRASES, HIGH_ENTROPY, INDICATORS
from adwatch.models.risk.origins import OriginFinder, OriginList, Unread
from adwatch.models.risk.phrases import Phrases, expand
from adwatch.models.risk.terms import Dictionary, Matches, PhraseFinder, Terms, split_phrases
from adwatch.models.words import Positions, Words
from adwatch.schemas.enriched import MaskedText
from adwatch.schemas.errors import AdwatchError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# Added to a TF-IDF vector's squared length: about that of two rare terms. Without it, an ad with one known term would
# get that term's whole weight.
LENGTH_PADDING = 100.0
_NUMBER_BITS = 20


class ReadTerms(NamedTuple):
    """The terms that were read: their places among all terms, their numbers in the dictionary, and their clauses."""

    at: Positions
    numbers: Positions
    clauses: Positions


class Reading(NamedTuple):
    """`shown` has a row for each ad and a column for each indicator. Ad `rows[i]` has `values[i]` of `columns[i]`.

    `matches` are the indicators' phrases among the terms that were `read`. `low_weights` has each stated weight.
    """

    shown: Flags
    rows: Positions
    columns: Positions
    values: Floats
    terms: Terms
    unread: Unread
    read: ReadTerms
    matches: Matches
    low_weights: dict[int, str]

    def add(self, several_names: Sequence[bool], disguised_phones: Sequence[bool]) -> None:
        """Adds what the name tagger and the masker found."""
        self.shown[:, COLUMN["several_people"]] |= np.array(several_names, bool)
        self.shown[:, COLUMN["disguised_phone"]] = disguised_phones

    def tfidf(self, terms: int) -> "csr_array":
        from scipy.sparse import csr_array

        places = (self.rows.astype(np.int32), self.columns.astype(np.int32))
        return csr_array((self.values, places), (len(self.shown), terms), np.float32)


class Reader:
    def __init__(
        self,
        phrases: Phrases,
        with_origin: bool,
        vocabulary: Sequence[str] = (),
        idf: Sequence[float] = (),
        common_phrases: Sequence[str] = (),
    ) -> None:
        written = {name: expand(getattr(phrases, name, [])) for name in COLUMN}
        written |= {name: [phrase] for name, phrase in zip(COMMON_PHRASES, common_phrases, strict=False)}
        if not with_origin:
            written["countries_of_interest"] = []
        self._written = written
        self._longest_gap = phrases.longest_gap
        origins = OriginList(phrases, with_origin)
        lists = [
            [*filter(None, map(origins.without_joining_words, split_phrases(listed)))] for listed in written.values()
        ]
        self.indicator_terms = {phrase[0] for listed in lists for phrase in listed if len(phrase) == 1}
        in_phrases = dict.fromkeys(term for listed in lists for phrase in listed for term in phrase)
        self.stop_terms = stop_terms = [term for phrase in split_phrases(phrases.stop_words) for term in phrase]

        # The vocabulary comes first, so that a term's column is its number less one.
        self.dictionary = Dictionary([*vocabulary, *in_phrases, *stop_terms, *WEIGHT_CUES, *origins.terms()])
        self.origins = OriginFinder(origins, self.dictionary)
        self._phrases = PhraseFinder(self.dictionary, lists)
        self._is_known = self.dictionary.marks([*vocabulary, *in_phrases, *stop_terms])
        self._is_weight_cue = self.dictionary.marks(WEIGHT_CUES)
        self._in_entropy = ~self.dictionary.marks(stop_terms) & [
            term[:1].isalnum() for term in self.dictionary.spellings
        ]
        self._idf = np.zeros(len(self.dictionary))
        self._idf[1 : len(vocabulary) + 1] = idf

    def check_phrases(self) -> None:
        """Refuses a phrase that could never be found."""
        for name, listed in self._written.items():
            terms = Terms(Words([MaskedText(phrase) for phrase in listed]))
            unread = self.origins.find(terms, self.dictionary.find(terms.hashes))
            for at in terms.owners[unread.origin][:1]:
                raise AdwatchError(
                    f'the phrase "{listed[at]}" in {name} states a nationality or an ethnicity, which the priority'
                    " doesn't read. Take it out, or train with --with-origin"
                )
            for at in np.setdiff1d(np.arange(len(listed)), terms.owners[~unread.skipped])[:1]:
                raise AdwatchError(f'the phrase "{listed[at]}" in {name} has no word that the priority reads')

    def read(self, words: Words) -> Reading:
        terms = Terms(words)
        numbers = self.dictionary.find(terms.hashes)
        unread = self.origins.find(terms, numbers)
        shown = np.zeros((len(words), len(INDICATORS)), bool)
        low_weights = self._low_weights(terms, numbers)
        shown[list(low_weights), COLUMN["low_weight"]] = True

        known = self._is_known.take(numbers)
        at = np.flatnonzero(known & ~unread.skipped)
        numbers, owners = numbers.take(at), terms.owners.take(at)
        read = ReadTerms(at, numbers, self._clauses(terms, at, owners, ~(known | unread.skipped)))
        matches = self._phrases.find(numbers, read.clauses)
        shown[owners.take(matches.firsts), matches.lists] = True

        rows, numbers, counts = _count(owners, numbers, len(words))
        logs = np.log(np.arange(1, counts.max(initial=1) + 1)).take(counts - 1)
        shown[:, COLUMN["high_entropy"]] = _is_varied(rows, counts * self._in_entropy.take(numbers), logs, len(words))
        values = (1 + logs) * self._idf.take(numbers)
        values /= np.sqrt(np.bincount(rows, values * values, len(words)) + LENGTH_PADDING).take(rows)
        used = np.flatnonzero(values)
        tfidf = rows.take(used), numbers.take(used) - 1, values.take(used)
        return Reading(shown, *tfidf, terms, unread, read, matches, low_weights)

    def _clauses(self, terms: Terms, at: Positions, owners: Positions, unknown: Flags) -> Positions:
        """Numbers the clause of each term that is read. No phrase runs from one into the next."""
        begins = np.ones(len(at), bool)
        begins[1:] = terms.ends_clause(at[:-1]) | (owners[1:] != owners[:-1])
        if self._longest_gap is not None:
            gaps = np.flatnonzero(unknown)
            # An unknown word that ends a clause makes any gap too long.
            lengths = np.bincount(at.searchsorted(gaps), 1 + self._longest_gap * terms.ends_clause(gaps), len(at))
            begins |= lengths[: len(at)] > self._longest_gap
        return begins.cumsum()

    def _low_weights(self, terms: Terms, numbers: Positions) -> dict[int, str]:
        """The ads that state a low weight, and their words for it."""
        words = terms.words
        cues = [np.flatnonzero(self._is_weight_cue.take(numbers))]
        glued = terms.numbers()
        glued = glued[terms.ends.take(glued) - terms.starts.take(glued) > 2]
        for digits in (1, 2, 3):
            units = words.hash_folded_span(terms.starts.take(glued) + digits, terms.ends.take(glued))
            cues.append(glued[self._is_weight_cue.take(self.dictionary.find(units))])
        low: dict[int, str] = {}
        for cue in np.concatenate(cues).tolist():
            ad, start, end = int(terms.owners[cue]), terms.starts[cue], terms.ends[cue]
            first = max(start - CUE_REACH, words.char_offsets[ad])
            around = words.folded_chars[first : min(end + CUE_REACH, words.char_offsets[ad + 1])]
            if span := find_low_weight(
                around.tobytes().decode("utf-32-le", "surrogatepass"), start - first, end - first
            ):
                low.setdefault(ad, words.joined[first + span[0] : first + span[1]])
        return low


def _count(owners: Positions, numbers: Positions, ads: int) -> tuple[Positions, Positions, Positions]:
    """Each different pair of an ad and a term, in order, and how often it occurs."""
    # 32 bits sort twice as fast, and hold any batch that is served.
    pairs = ((owners << _NUMBER_BITS) | numbers).astype(np.uint32 if ads <= 2 ** (32 - _NUMBER_BITS) else np.int64)
    pairs, counts = np.unique(pairs, return_counts=True)
    pairs = pairs.astype(np.intp)
    return pairs >> _NUMBER_BITS, pairs & (2**_NUMBER_BITS - 1), counts


def _is_varied(rows: Positions, counts: Positions, logs: Floats, ads: int) -> Flags:
    totals = np.maximum(np.bincount(rows, counts, ads), 1)
    bits = (np.log(totals) - np.bincount(rows, counts * logs, ads) / totals) / np.log(2)
    return bits.round(9) > HIGH_ENTROPY
