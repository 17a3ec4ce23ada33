"""Quotes the words of an ad that raised its priority.

A quote leaves out placeholders, origins, and unknown words, which may be origins that no list has. So no reason says
where anyone is from: "two Thai girls" is quoted as “two” … “girls”.
"""

from itertools import pairwise

import numpy as np

from adwatch.models.risk.reader import Flags, Floats, Reading
from adwatch.models.words import DIGIT, Positions

# "She" or "we" says little alone, so up to this many of the next words are quoted with it.
WORDS_AFTER_PRONOUN = 4
# A weighty word is quoted with up to this many words on each side.
WORDS_AROUND = 2


def quote(words: str) -> str:
    return f"“{' '.join(words.split())}”"


class Quoter:
    """Positions count the terms that were read. A run is a stretch of them that can be quoted with no gap."""

    def __init__(self, reading: Reading, is_stop_word: Flags) -> None:
        terms, at = reading.terms, reading.read.at
        self._reading = reading
        self._is_stop_word = is_stop_word
        self._text = terms.words.joined
        self._starts, self._ends = terms.starts.take(at), terms.ends.take(at)
        chars = terms.words.chars
        # The last two are the halves of [POST_ID].
        self._is_placeholder = chars.take(terms.starts) == ord("[")
        self._is_placeholder |= (chars.take(terms.starts - 1) == ord("[")) & (chars.take(terms.ends) == ord("_"))
        self._is_placeholder |= (chars.take(terms.starts - 1) == ord("_")) & (chars.take(terms.ends) == ord("]"))
        left_out = reading.unread.origin | ~reading.unread.skipped
        left_out[at] = False
        left_out |= self._is_placeholder
        self._is_placeholder = self._is_placeholder.take(at)
        self._runs = left_out.cumsum().take(at) + self._is_placeholder.cumsum() - self._is_placeholder
        self._runs += reading.read.clauses

    def phrases(self, wanted: Flags) -> dict[tuple[int, int], str]:
        """The longest phrase for each ad and each wanted indicator that it shows."""
        matches = self._reading.matches
        firsts, lasts, indicators = matches.where(
            wanted.take(matches.lists) & ~self._is_placeholder.take(matches.firsts)
        )
        pronouns = np.flatnonzero((firsts == lasts) & self._is_stop(firsts))
        lasts[pronouns] = self._widen(firsts.take(pronouns), WORDS_AFTER_PRONOUN)
        ads = self._ads(firsts)
        best = _best_of_each(ads * len(wanted) + indicators, lasts - firsts)
        quotes = self._quote(firsts.take(best), lasts.take(best))
        return dict(zip(zip(ads.take(best).tolist(), indicators.take(best).tolist(), strict=True), quotes, strict=True))

    def wording(self, ads: Flags, gains: Floats, named: Flags) -> dict[int, str]:
        """For each of those ads, the words around the term with the highest gain that no named indicator covers."""
        read, matches = self._reading.read, self._reading.matches
        free = ads.take(self._reading.terms.owners.take(read.at)) & ~self._is_placeholder
        free[matches.where(named.take(matches.lists)).covered()] = False
        at = np.flatnonzero(free)
        at = at[(gains.take(read.numbers.take(at)) > 0) & ~self._is_stop(at)]
        gain = gains.take(read.numbers.take(at))
        # A symbol is quoted only where no word has a gain.
        is_word = self._reading.terms.words.kinds.take(self._starts.take(at)) >= DIGIT
        at = at.take(_best_of_each(self._ads(at), np.where(is_word, gain, -1 / gain)))
        quotes = self._quote(self._widen(at, -WORDS_AROUND), self._widen(at, WORDS_AROUND))
        return dict(zip(self._ads(at).tolist(), quotes, strict=True))

    def _ads(self, at: Positions) -> Positions:
        return self._reading.terms.owners.take(self._reading.read.at.take(at))

    def _is_stop(self, at: Positions) -> Flags:
        return self._is_stop_word.take(self._reading.read.numbers.take(at))

    def _widen(self, at: Positions, reach: int) -> Positions:
        """For each term, the farthest within that reach that is in its run and is no stop word, or else itself."""
        near = (at[:, None] + np.sign(reach) * np.arange(abs(reach), -1, -1)).clip(0, len(self._runs) - 1)
        fit = (self._runs.take(near) == self._runs.take(at)[:, None]) & ~self._is_stop(near)
        fit &= ~self._is_placeholder.take(near)
        fit[:, -1] = True
        return near[np.arange(len(at)), fit.argmax(axis=1)]

    def _quote(self, firsts: Positions, lasts: Positions) -> list[str]:
        spans = zip(self._starts.take(firsts).tolist(), self._ends.take(lasts).tolist(), strict=True)
        quotes = [quote(self._text[start:end]) for start, end in spans]
        for at in np.flatnonzero(self._runs.take(firsts) != self._runs.take(lasts)).tolist():
            quotes[at] = self._quote_in_parts(firsts[at], lasts[at])
        return quotes

    def _quote_in_parts(self, first: int, last: int) -> str:
        gaps = [at for at in range(first + 1, last + 1) if self._runs[at] != self._runs[at - 1]]
        parts = [part for part in pairwise([first, *gaps, last + 1]) if not self._is_placeholder[part[0]]]
        return " … ".join(quote(self._text[self._starts[start] : self._ends[end - 1]]) for start, end in parts)


def _best_of_each(groups: Positions, merits: Positions | Floats) -> Positions:
    """Where each group's highest merit first stands."""
    order = np.lexsort((-merits, groups))
    return order[np.diff(groups.take(order), prepend=-1) != 0]
