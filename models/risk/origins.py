"""Finds the terms that the priority must not read: those that state an origin, and those that come with one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.risk.phrases import Phrases
from adwatch.models.risk.terms import Dictionary, Matches, PhraseFinder, Terms, split_phrases
from adwatch.models.words import LOWER, Positions

# "An Asian" against "a Thai", "from Peru" against "Peruvian", "part Irish and part Greek" against "Irish". Whether an
# age is recognised depends on the word before it.
JOINING_TERMS = ("a", "an", "the", "of", "from", "and", "n", "or", "part", "[age]")
_ORIGIN, _PRONOUN = 1, 2


class Unread(NamedTuple):
    """For each term, whether it states an origin, and whether it is skipped for that or any other reason."""

    origin: NDArray[np.bool_]
    skipped: NDArray[np.bool_]


def without_joins(phrase: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(term for term in phrase if term not in JOINING_TERMS)


class OriginList:
    """The origins as terms. "Us" is a country, except in the listed phrases that use it as a pronoun."""

    def __init__(self, phrases: Phrases, with_origin: bool) -> None:
        self.origins = [] if with_origin else [phrase for phrase in split_phrases(phrases.origins()) if phrase]
        self.pronouns = [phrase for phrase in split_phrases(phrases.first_person_plural) if phrase[1:] == ("us",)]

    def terms(self) -> Iterator[str]:
        yield from (*JOINING_TERMS, *(term for phrase in self.origins + self.pronouns for term in phrase))


class OriginFinder:
    def __init__(self, listed: OriginList, dictionary: Dictionary) -> None:
        self._finder = PhraseFinder(dictionary, [listed.origins, listed.pronouns])
        self._joins = dictionary.marks(JOINING_TERMS)
        self.single_terms = {phrase[0] for phrase in listed.origins if len(phrase) == 1}

    def find(self, terms: Terms, numbers: Positions) -> Unread:
        matches = self._finder.find(numbers, terms.owners)
        origin = np.zeros(len(numbers), bool)
        origin[_covered(matches)] = True
        verbs = matches.starts[(matches.lists & _PRONOUN) > 0]
        origin[verbs[~terms.ends_clause(verbs)] + 1] = False
        origin[_spelt_out(terms, (terms.ends - terms.starts == 1) & ~origin)] = True
        return Unread(origin, origin | self._joins.take(numbers))


def _spelt_out(terms: Terms, single: NDArray[np.bool_]) -> Positions:
    """Three or more single letters, evenly spaced, are a word spelt out, as in T H A I."""
    firsts = np.flatnonzero(single[:-2] & single[1:-1] & single[2:])
    triples = firsts[:, None] + np.arange(3)
    starts = terms.starts.take(triples)
    even = (np.diff(starts, 2)[:, 0] == 0) & (terms.owners.take(firsts) == terms.owners.take(firsts + 2))
    return triples[even & (terms.words.kinds.take(starts) >= LOWER).all(axis=1)].ravel()


def _covered(matches: Matches) -> Positions:
    chosen = (matches.lists & _ORIGIN) > 0
    starts, lengths = matches.starts[chosen], matches.lengths[chosen]
    return np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
