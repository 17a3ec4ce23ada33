"""Tells which language a feed's terms belong to. A weight on a foreign or misspelt word would fall on a group."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate

from wordfreq import available_languages, get_frequency_dict

from adwatch.models.words import fold
from adwatch.schemas.errors import AdwatchError

LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "ro", "pl", "ru", "tr", "vi", "fil", "zh")
# Loan words and shared abbreviations are seldom this many times as frequent in another language.
_FOREIGN_RATIO = 30
# A tenth of the frequency at which wordfreq's lists end.
_UNLISTED = 1e-7
# Shorter ones are mostly abbreviations and dialect spellings.
_SHORTEST_WORD = 4


@cache
def _frequencies(language: str) -> dict[str, float]:
    listed = get_frequency_dict(language, "small")
    # Rarest first, so that of the words that fold alike the most frequent counts.
    words = sorted(listed, key=listed.__getitem__)
    folded, ends = fold("".join(words)), accumulate(map(len, words))
    return {folded[end - len(word) : end]: listed[word] for word, end in zip(words, ends, strict=True)}


def foreign_terms(ads_with: Mapping[str, int]) -> set[str]:
    """`ads_with` counts the ads that have each term. The feed's own language is the one that knows most of its text."""
    lists = [_frequencies(language) for language in LANGUAGES]
    words = {term: ads for term, ads in ads_with.items() if term.isalpha()}
    own = max(lists, key=lambda listed: sum(ads * listed.get(term, 0) ** 0.25 for term, ads in words.items()))
    return {
        term
        for term in words
        if max(listed.get(term, 0) for listed in lists) > _FOREIGN_RATIO * own.get(term, _UNLISTED)
    }


def ordinary_words(terms: Iterable[str], languages: Sequence[str]) -> set[str]:
    """The terms that are common words in one of these languages."""
    known = available_languages("small")
    for language in set(languages).difference(known):
        raise AdwatchError(
            f'there is no word list for the language "{language}". Choose from {", ".join(sorted(known))}'
        )
    lists = [_frequencies(language) for language in languages]
    words = (term for term in terms if term.isalpha() and len(term) >= _SHORTEST_WORD)
    return {word for word in words if any(word in listed for listed in lists)}
