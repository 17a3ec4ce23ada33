"""Finds the terms that the priority must not read: those that state an origin, and those that come with one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.risk.phrases import Phrases, expand
from adwatch.models.risk.terms import Dictionary, PhraseFinder, Terms, split_phrases
from adwatch.models.words import LOWER, Positions

_ORIGINS, _PRONOUNS = range(2)


class Unread(NamedTuple):
    """For each term, whether it states an origin, and whether it is skipped for that or as a joining word."""

    origin: NDArray[np.bool_]
    skipped: NDArray[np.bool_]


class OriginList:
    """The origins as terms. "Us" is a country, except in the listed phrases that use it as a pronoun."""

    def __init__(self, phrases: Phrases, with_origin: bool) -> None:
        self.origins = [] if with_origin else [phrase for phrase in split_phrases(phrases.origins()) if phrase]
        plural = split_phrases(expand(phrases.first_person_plural))
        self.pronouns = [phrase for phrase in plural if phrase[1:] == ("us",)]
        # Whether an age is recognised depends on the word before it, so ages come and go with origins too.
        joining = split_phrases(["[AGE]", *phrases.before_origin, *phrases.between_origins])
        self.joining = {term for phrase in joining for term in phrase}

    def terms(self) -> Iterator[str]:
        yield from sorted(self.joining)
        yield from (term for phrase in self.origins + self.pronouns for term in phrase)

    def without_joining_words(self, phrase: tuple[str, ...]) -> tuple[str, ...]:
        if self.joining.isdisjoint(phrase):
            return phrase
        return tuple(term for term in phrase if term not in self.joining)


class OriginFinder:
    def __init__(self, listed: OriginList, dictionary: Dictionary) -> None:
        self._finder = PhraseFinder(dictionary, [listed.origins, listed.pronouns])
        self._is_joining = dictionary.marks(listed.joining)

    def find(self, terms: Terms, numbers: Positions) -> Unread:
        matches = self._finder.find(numbers, terms.owners)
        origin = np.zeros(len(numbers), bool)
        origin[matches.where(matches.lists == _ORIGINS).covered()] = True
        verbs = matches.firsts[matches.lists == _PRONOUNS]
        origin[verbs[~terms.ends_clause(verbs)] + 1] = False
        origin[_spelt_out(terms, (terms.ends - terms.starts == 1) & ~origin)] = True
        return Unread(origin, origin | self._is_joining.take(numbers))


def _spelt_out(terms: Terms, single: NDArray[np.bool_]) -> Positions:
    """Three or more single letters, evenly spaced, are a word spelt out, as in T H A I."""
    firsts = np.flatnonzero(single[:-2] & single[1:-1] & single[2:])
    triples = firsts[:, None] + np.arange(3)
    starts = terms.starts.take(triples)
    even = (np.diff(starts, 2)[:, 0] == 0) & (terms.owners.take(firsts) == terms.owners.take(firsts + 2))
    return triples[even & (terms.words.kinds.take(starts) >= LOWER).all(axis=1)].ravel()
