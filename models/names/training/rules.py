"""Labelling functions that need no training: context rules, the gazetteer, and the antirules."""

import re

import numpy as np
import wordfreq
from numpy.typing import NDArray

from adwatch.models.names.lexicon import keys_of, word_keys
from adwatch.models.names.training.gazetteer import load_gazetteer
from adwatch.models.names.units import Units
from adwatch.models.words import UPPER, fold

Votes = NDArray[np.bool_]

# The shares of a feed's distinct words, commonest first, that the five antirules mark.
ANTIRULE_PERCENTS = (10, 20, 30, 40, 50)
# Words among so many of the commonest in English need a capital to be taken for a name by a rule.
ORDINARY_WORDS = 3000

_BEFORE_A_NAME = re.compile(
    r"\b(?:my name(?: is|'s)|call me|ask for|i go by|introducing|meet|i'? ?a?m|it'?s|this is|miss|mrs?\.?|ms\.?|"
    r"xoxo|kisses|love,) +(?=\w)"
)
_AFTER_A_NAME = re.compile(r"\b(?=\w+(?: here\b|,? \(?\[age\]| is back\b| xx))")


def _among(units: Units, words: list[str]) -> Votes:
    return np.isin(keys_of(units.hashes), word_keys(words))


def _ordinary(units: Units) -> Votes:
    return _among(units, wordfreq.top_n_list("en", ORDINARY_WORDS))


def _given_names(units: Units) -> Votes:
    return _among(units, list(load_gazetteer().given))


def context_rules(units: Units) -> Votes:
    """A word that could be a name, in a phrase that introduces one: "I'm …", "ask for …", "… here"."""
    text = fold(units.words.joined)
    places = [found.end() for rule in (_BEFORE_A_NAME, _AFTER_A_NAME) for found in rule.finditer(text)]
    capitalised = (units.first_kinds == UPPER) & (units.last_kinds != UPPER)
    plausible = np.where(_ordinary(units), capitalised & _given_names(units), capitalised | _given_names(units))
    return np.isin(units.starts, places) & (plausible | units.spaced) & units.nameable


def gazetteer_rule(units: Units) -> Votes:
    """A capitalised given name that is not also a very common word."""
    return _given_names(units) & ~_ordinary(units) & (units.first_kinds == UPPER)


def antirules(units: Units, support: NDArray[np.floating]) -> dict[str, Votes]:
    """Votes that a word is not a name, for being among the commonest of the feed.

    In ads the commonest words include the commonest names. So a word is spared where its mean `support`, the share
    of the teachers that call it a name, is a half or more.
    """
    _, words, counts = np.unique(units.hashes, return_inverse=True, return_counts=True)
    commoner = np.searchsorted(np.sort(-counts), -counts, "right")
    spared = np.bincount(words, support, len(counts)) >= counts / 2
    return {
        f"antirule {percent}%": ((commoner * 100 <= percent * len(counts)) & ~spared)[words]
        for percent in ANTIRULE_PERCENTS
    }
