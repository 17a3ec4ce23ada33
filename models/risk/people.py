"""Says whom each ad advertises, whatever origin it states.

The name tagger reads the words around a name, and may take "Latina" for one. So where an ad states an origin, its
names are found again with the origin cut out.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from adwatch.models.names.tagger import Names
from adwatch.models.risk.origins import Unread
from adwatch.models.risk.phrases import Phrases
from adwatch.models.risk.terms import Terms
from adwatch.models.words import Positions, Words
from adwatch.schemas.enriched import MaskedText, Place

Places = Sequence[Place | None] | None
FindNames = Callable[[Words, Places], list[Names]]

# A longer ad is read again only if it may have two names: listings are long, and most of them state some origin.
# The count leaves out origins and joining words, so that they cannot tip it.
SHORT_AD = 50

_CUT = "\uffff"
# Three joining words fit in this many characters.
_BEFORE_REACH = 24
# Masking takes this for an age after some origins and not after others.
_AGE_AFTER = re.compile(rf"({_CUT}[ ,]{{1,2}})(?:1[89]|[2-6]\d)\b")


class People:
    def __init__(self, phrases: Phrases, find: FindNames) -> None:
        self._find = find
        before, between = (
            "|".join(map(re.escape, words)) for words in (phrases.before_origin, phrases.between_origins)
        )
        # Marked origins with the words and signs that join them, as in "half Thai, half Greek" or "the U.K.".
        self._statement = re.compile(
            rf"{_CUT}(?:[\W_]{{0,3}}(?:(?:{between}) ){{0,2}}{_CUT})*(?:\.(?=[.,!?]))?\ufe0f? ?", re.I
        )
        self._before = re.compile(rf"(?:\b(?:{before}) ){{1,3}}\Z", re.I)

    def without_origins(
        self, terms: Terms, unread: Unread, names: Sequence[Names], places: Places = None
    ) -> list[Names]:
        found = list(names)
        doubtful = np.bincount(terms.owners[~unread.skipped], minlength=len(names)) <= SHORT_AD
        doubtful |= np.array([max(len(named.chances), len(named.advertised)) > 1 for named in names], bool)
        at = np.flatnonzero(unread.origin)
        at = at[doubtful.take(terms.owners.take(at))]
        if len(at):
            marked = _mark_cuts(terms, at)
            words = Words([self._cut(text) for text in marked.values()])
            for ad, again in zip(marked, self._find(words, places and [places[ad] for ad in marked]), strict=True):
                found[ad] = again
        return found

    def _cut(self, marked: str) -> MaskedText:
        *parts, last = self._statement.split(_AGE_AFTER.sub(r"\1[AGE]", marked))
        befores = (self._before.search(part, max(len(part) - _BEFORE_REACH, 0)) for part in parts)
        kept = (part[: before.start()] if before else part for part, before in zip(parts, befores, strict=True))
        return MaskedText("".join(kept) + last)


def _mark_cuts(terms: Terms, at: Positions) -> dict[int, str]:
    """The text of each ad that has one of those terms, with a mark in place of each."""
    joined, offsets = terms.words.joined, terms.words.char_offsets.tolist()
    marked: dict[int, list[str]] = {}
    rest: dict[int, int] = {}
    for ad, start, end in np.column_stack([terms.owners[at], terms.starts[at], terms.ends[at]]).tolist():
        marked.setdefault(ad, []).append(joined[rest.get(ad, offsets[ad]) : start])
        rest[ad] = end
    return {ad: _CUT.join([*parts, joined[rest[ad] : offsets[ad + 1] - 1]]) for ad, parts in marked.items()}
