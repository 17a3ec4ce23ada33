"""Turns words into terms, and finds known terms and phrases among them.

A term is a word as the priority model sees it: "she's", "24/7" and "[URL]" are one each, and punctuation is none.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from adwatch.models.words import DIGIT, LOWER, Hashes, Positions, Words, hashes_of
from adwatch.schemas.enriched import MaskedText

# Punctuation that may come and go with a nationality: "Afro-Cuban", "Thai/Lao", "(Irish)", "Korean, 25".
_IS_PUNCTUATION = np.isin(np.arange(0x2020), [ord(char) for char in ".,;:-/&+'\"()[]_*|–—“”"])
_ENDS_CLAUSE = np.isin(np.arange(129), [ord(char) for char in ".,;!?\n"])
_BUCKET_BITS = 19
_SHARED_BUCKET = -1


def _is_among(table: NDArray[np.bool_], chars: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return table.take(chars, mode="clip")


class Terms:
    """The terms of a batch of texts. Term i is `words.joined[starts[i]:ends[i]]`, in text `owners[i]`."""

    def __init__(self, words: Words) -> None:
        self.words = words
        chars, kinds = words.folded_chars, words.kinds
        firsts = chars.take(words.starts)
        kept = ~_is_among(_IS_PUNCTUATION, firsts)
        ends, hashes = words.ends.copy(), words.folded.copy()

        # The first word of a contraction, a fraction or a placeholder takes over the rest of it.
        quotes = np.flatnonzero(firsts[:-1] == ord("'"))
        at = words.starts.take(quotes)
        quotes = quotes[(kinds.take(at - 1) >= LOWER) & (kinds.take(at + 1) >= LOWER)]
        slashes = np.flatnonzero(firsts[:-1] == ord("/"))
        at = words.starts.take(slashes)
        joints = np.concatenate([quotes, slashes[(kinds.take(at - 1) == DIGIT) & (kinds.take(at + 1) == DIGIT)]])
        brackets = np.flatnonzero(firsts[:-2] == ord("["))
        brackets = brackets[words.ends.take(brackets + 1) == words.starts.take(brackets + 2)]
        brackets = brackets[firsts.take(brackets + 2) == ord("]")]
        brackets = brackets[np.isin(hashes.take(brackets + 1), _placeholders())]
        heads = np.concatenate([joints - 1, brackets])
        ends[heads] = words.ends.take(heads + 2)
        hashes[heads] = words.hash_folded_span(words.starts.take(heads), ends.take(heads))
        kept[brackets] = True
        kept[joints + 1] = kept[brackets + 1] = False

        at = np.flatnonzero(kept)
        self.starts, self.ends, self.hashes = words.starts.take(at), ends.take(at), hashes.take(at)
        self.owners = words.owners.take(at)

    def ends_clause(self, at: Positions) -> NDArray[np.bool_]:
        return _is_among(_ENDS_CLAUSE, self.words.chars.take(self.ends.take(at)))

    def numbers(self) -> Positions:
        """The terms that start with a digit."""
        return np.flatnonzero(self.words.kinds.take(self.starts) == DIGIT)

    def spellings(self, at: Positions) -> list[str]:
        """Those terms in plain lower case."""
        folded = self.words.folded_chars.tobytes().decode("utf-32-le", "surrogatepass")
        return [folded[start:end] for start, end in zip(self.starts[at].tolist(), self.ends[at].tolist(), strict=True)]


@cache
def _placeholders() -> Hashes:
    return hashes_of(["phone", "email", "url", "handle", "age", "date"])


def split_phrases(phrases: Sequence[str]) -> list[tuple[str, ...]]:
    """Each phrase as its terms."""
    terms = Terms(Words([MaskedText(phrase) for phrase in phrases]))
    spellings = terms.spellings(np.arange(len(terms.starts)))
    bounds = np.searchsorted(terms.owners, np.arange(len(phrases) + 1)).tolist()
    return [tuple(spellings[start:end]) for start, end in pairwise(bounds)]


class Dictionary:
    """Numbers some terms from 1, and finds their numbers by hash."""

    def __init__(self, spellings: Iterable[str]) -> None:
        self.spellings = ["", *dict.fromkeys(spellings)]
        self.numbers = {spelling: number for number, spelling in enumerate(self.spellings)}
        self._hashes = hashes_of(self.spellings)
        self._by_hash = self._hashes.argsort()
        self._sorted = self._hashes.take(self._by_hash)
        buckets = self._bucket(self._hashes)
        self._in_bucket = np.zeros(2**_BUCKET_BITS, np.int32)
        self._in_bucket[buckets] = np.arange(len(buckets))
        self._in_bucket[buckets[self._in_bucket.take(buckets) != np.arange(len(buckets))]] = _SHARED_BUCKET

    def __len__(self) -> int:
        return len(self.spellings)

    @staticmethod
    def _bucket(hashes: Hashes) -> NDArray[np.int64]:
        return (hashes >> np.uint64(64 - _BUCKET_BITS)).view(np.int64)

    def find(self, hashes: Hashes) -> Positions:
        """Each term's number, or 0."""
        numbers = self._in_bucket.take(self._bucket(hashes)).astype(np.intp)
        shared = np.flatnonzero(numbers == _SHARED_BUCKET)
        numbers[shared] = self._by_hash.take(self._sorted.searchsorted(hashes.take(shared)), mode="clip")
        return numbers * (self._hashes.take(numbers) == hashes)

    def marks(self, spellings: Iterable[str]) -> NDArray[np.bool_]:
        """For each number, whether its term is one of these."""
        marked = np.zeros(len(self), bool)
        marked[[self.numbers[spelling] for spelling in spellings]] = True
        return marked


class Matches(NamedTuple):
    """Each phrase found runs from the term at `firsts` to that at `lasts`. `lists` numbers the list that holds it."""

    firsts: Positions
    lasts: Positions
    lists: Positions

    def where(self, kept: NDArray[np.bool_]) -> "Matches":
        return Matches(*(column[kept] for column in self))

    def covered(self) -> Positions:
        """Every term of every match."""
        lengths = self.lasts - self.firsts + 1
        return np.repeat(self.firsts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())


class PhraseFinder:
    """Finds the phrases of several lists with Aho-Corasick, in a text that has one character for each term."""

    def __init__(self, dictionary: Dictionary, lists: Sequence[Sequence[Sequence[str]]]) -> None:
        phrases = [phrase for listed in lists for phrase in listed]
        numbers = np.array([dictionary.numbers[term] for phrase in phrases for term in phrase], np.intp)
        # The terms of no phrase share one character, which the search passes quickest. A surrogate is no character.
        self._characters = np.zeros(len(dictionary), np.uint32)
        self._characters[numbers] = numbers + 0x800 * (numbers >= 0xD800)
        text = self._as_text(numbers)
        bounds = accumulate(map(len, phrases), initial=0)
        self._automaton = AhoCorasick([text[start:end] for start, end in pairwise(bounds)], store_patterns=False)
        self._lists = np.repeat(np.arange(len(lists)), [len(listed) for listed in lists])

    def find(self, numbers: Positions, passages: Positions) -> Matches:
        """The phrases among these terms that lie within one passage. `passages` numbers each term's."""
        found = self._automaton.find_matches_as_indexes(self._as_text(numbers), overlapping=True)
        phrases, firsts, ends = np.fromiter(chain.from_iterable(found), np.intp).reshape(-1, 3).T
        matches = Matches(firsts, ends - 1, self._lists.take(phrases))
        return matches.where(passages.take(matches.firsts) == passages.take(matches.lasts))

    def _as_text(self, numbers: Positions) -> str:
        return self._characters.take(numbers).tobytes().decode("utf-32-le")
