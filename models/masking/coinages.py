"""Tells a name that somebody made up for an account from an ordinary word."""

import re

from adwatch.models.masking.spans import Pattern
from adwatch.models.masking.vocabulary import COMMON_WORDS
from adwatch.models.masking.wordlists import is_ordinary

# What opens a name that is one wherever it stands: `velvet_q`, `velvetq22`.
SURE_NAME = r"(?=[a-z\d.]{0,30}(?:[a-z]{2}_|_[a-z]{2}|[a-z]{3}(?<!covid)\d))"
# A count with its unit, or two sentences with no space between them.
_NO_NAME = Pattern(r"[\d.-]+[a-z]{0,4}\Z | (?-i:[a-z]+\.[A-Z][a-z]*\Z)")
_ENDING = re.compile(r"(.+?)(.)\2?(?:able|ing|ly|ed)")
_SHORTEST_RARE = 4


def is_coined(name: str) -> bool:
    """Whether no dictionary would hold the name: it has a digit, an underscore, a dot or a capital inside."""
    if re.search(r"_|[a-z]\d", name):
        return True
    return bool(re.search(r"[\d.]|[a-z][A-Z]", name)) and not _NO_NAME.at(name, 0)


def is_rare(name: str) -> bool:
    """Whether the name is no ordinary word, nor one with an ending, nor a phrase such as "must-see"."""
    name = name.lower()
    if len(name) < _SHORTEST_RARE or is_ordinary(name) or _NO_NAME.at(name, 0):
        return False
    if derived := _ENDING.fullmatch(name):
        stem = derived[1] + derived[2]
        if stem.startswith("instagram") or any(
            map(is_ordinary, (stem, stem + "e", stem + derived[2], derived[1] + "y"))
        ):
            return False
    return COMMON_WORDS.isdisjoint(name.split("-"))
