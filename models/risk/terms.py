"""Turns words into terms, and finds known terms and phrases among them.

A term is a word as the priority model sees it: "she's", "24/7" and "[URL]" are one each, and punctuation is none.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.words import DIGIT, LOWER, Hashes, Positions, Words, hashes_of
from adwatch.schemas.enriched import MaskedText

Closes = Callable[[Positions], NDArray[np.bool_]]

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


@lru_cache(1)
def _placeholders() -> Hashes:
    return hashes_of(["phone", "email", "url", "handle", "age", "date"])


def split_phrases(phrases: Sequence[str]) -> list[tuple[str, ...]]:
    """Each phrase as its terms."""
    terms = Terms(Words([MaskedText(phrase) for phrase in phrases]))
    spellings = terms.spellings(np.arange(len(terms.starts)))
    bounds = np.searchsorted(terms.owners, np.arange(len(phrases) + 1)).tolist()
    return [tuple(spellings[bounds[at] : bounds[at + 1]]) for at in range(len(phrases))]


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
    """Where each phrase found starts, how many terms it has, and a bit for each list that holds it."""

    starts: Positions
    lengths: Positions
    lists: NDArray[np.int64]


class PhraseFinder:
    """Walks a trie of phrases from every term of a batch at once."""

    def __init__(self, dictionary: Dictionary, lists: Sequence[Iterable[Sequence[str]]]) -> None:
        self._size = len(dictionary)
        steps: dict[int, int] = {}
        ending = [0]
        for bit, phrases in enumerate(lists):
            for phrase in phrases:
                node = 0
                for term in phrase:
                    node = steps.setdefault(node * self._size + dictionary.numbers[term], len(ending))
                    if node == len(ending):
                        ending.append(0)
                ending[node] |= 1 << bit
        self._ending = np.array(ending, np.int64)
        self._steps, self._targets = np.array([(-1, 0), *sorted(steps.items())]).T.copy()
        self._first = self._follow(np.arange(self._size))

    def _follow(self, steps: Positions) -> Positions:
        at = self._steps.searchsorted(steps, side="right") - 1
        return self._targets.take(at) * (self._steps.take(at) == steps)

    def find(self, numbers: Positions, owners: Positions, closes: Closes | None = None) -> Matches:
        """The phrases among these terms. None runs on past its text, or past a term that `closes` a clause."""
        nodes = self._first.take(numbers)
        starts = np.flatnonzero(nodes)
        nodes, length = nodes.take(starts), 1
        found = [(starts[:0], starts[:0], self._ending[:0])]
        while len(starts):
            lists = self._ending.take(nodes)
            whole = np.flatnonzero(lists)
            found.append((starts.take(whole), np.full(len(whole), length), lists.take(whole)))
            nodes = self._follow(nodes * self._size + numbers.take(starts + length, mode="clip"))
            going = (nodes > 0) & (starts + length < len(numbers))
            starts, nodes = starts[going], nodes[going]
            going = owners.take(starts) == owners.take(starts + length)
            if closes:
                going &= ~closes(starts + length - 1)
            starts, nodes, length = starts[going], nodes[going], length + 1
        return Matches(*map(np.concatenate, zip(*found, strict=True)))
