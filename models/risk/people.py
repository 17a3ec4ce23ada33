"""Says which ads advertise several names, whatever origin they state.

The name tagger reads the words around a name, and may take "Latina" for one. So where an ad states an origin, its
names are found again with the origin cut out.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from adwatch.models.names.tagger import Names
from adwatch.models.risk.terms import Terms
from adwatch.models.words import Words
from adwatch.schemas.enriched import MaskedText

FindNames = Callable[[Words], list[Names]]

# A longer ad in which no name was found is not read again: that would double the tagger's work on most listings.
SHORT_AD = 70

_CUT = "\uffff"
_STATEMENT = re.compile(
    rf"(?:\b(?:from|the|an?|part) ){{0,3}}{_CUT}(?:[\W_]{{0,3}}(?:(?:and|n|or|of|part) ){{0,2}}{_CUT})*"
    r"(?:\.(?=[.,!?]))?\ufe0f? ?",
    re.I,
)


def several_names(terms: Terms, origin: NDArray[np.bool_], names: Sequence[Names], find: FindNames) -> list[bool]:
    several = [len(found.advertised) > 1 for found in names]
    at = np.flatnonzero(origin)
    doubtful = np.array([bool(found.mentions) for found in names], bool) | (np.diff(terms.words.offsets) <= SHORT_AD)
    at = at[doubtful.take(terms.owners.take(at))]
    if len(at):
        ads, firsts = np.unique(terms.owners.take(at), return_index=True)
        texts = [_without(terms, ad, cuts) for ad, cuts in zip(ads.tolist(), np.split(at, firsts[1:]), strict=True)]
        for ad, found in zip(ads.tolist(), find(Words(texts)), strict=True):
            several[ad] = len(found.advertised) > 1
    return several


def _without(terms: Terms, ad: int, cuts: NDArray[np.intp]) -> MaskedText:
    words = terms.words
    starts = [words.char_offsets[ad], *terms.ends[cuts].tolist()]
    ends = [*terms.starts[cuts].tolist(), words.char_offsets[ad + 1] - 1]
    marked = _CUT.join(words.joined[start:end] for start, end in zip(starts, ends, strict=True))
    return MaskedText(_STATEMENT.sub("", marked))
