"""The words and phrases in each language's `masking.toml`, and how to find them in a text.

A name such as "phones.cues" is a key of that file.
"""

import re
import string
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from typing import ClassVar

from ahocorasick_rs import BytesAhoCorasick, Implementation

from adwatch.models.languages import tables
from adwatch.models.masking.reading import read
from adwatch.models.masking.spans import Clue

LANGUAGES = tables("masking.toml")
_LETTERS = string.ascii_letters.encode()
_ONLY_LETTERS = bytes(bytes([byte]).lower()[0] if byte in _LETTERS else ord(" ") for byte in range(256))
_SHAPES = bytes(
    ord("a" if byte in _LETTERS else "0" if chr(byte) in string.digits else chr(byte)) for byte in range(256)
)
# No listed phrase is longer, with the marks that may stand between it and a number.
_REACH = 48
_LANGUAGE_SAMPLE = 400
_NO_END = 2**30


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def in_order(name: str, language: str) -> list[str]:
    """One language's phrases under a key, in plain lower case."""
    section, key = name.split(".")
    phrases = read(LANGUAGES[language].get(section, {}).get(key, "")).lower().split(",")
    return [" ".join(phrase.split()) for phrase in phrases if phrase.strip()]


@cache
def listed(*names: str, languages: tuple[str, ...] = tuple(LANGUAGES)) -> frozenset[str]:
    return frozenset(phrase for name in names for language in languages for phrase in in_order(name, language))


def any_of(phrases: Iterable[str]) -> str:
    """A regular expression for one of the phrases, the longest first."""
    ordered = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    if not ordered:
        return "(?!)"
    # Case-blind choices are each tried in full, so one look at the first letter spares most places all of them.
    initials = re.escape("".join(sorted({phrase[0] for phrase in ordered})))
    choices = "|".join([re.escape(phrase).replace(r"\*", "[a-z]*") for phrase in ordered])
    return f"(?:(?=[{initials}])(?:{choices}))"


def one_of(*names: str) -> str:
    return any_of(listed(*names))


@lru_cache(8)
def letters_of(text: str) -> bytes:
    """The text in lower case with a space for all but its letters, and one more at each end."""
    return b" " + text.encode("ascii", "replace").translate(_ONLY_LETTERS) + b" "


@lru_cache(8)
def shape_of(text: str) -> str:
    """The text with an a for each letter and a zero for each figure. One character is found far faster than a class."""
    return text.encode("ascii", "replace").translate(_SHAPES).decode()


def languages_near(text: str, position: int, ignoring: str = "") -> list[str]:
    """All languages, by how many of their common words stand near the position. English wins a draw."""
    words = set(letters_of(text)[max(0, position - 100) : position + 100].decode().split()) - {ignoring}
    return sorted(_ENGLISH_FIRST, key=lambda language: -len(words & _COMMON[language]))


def language_of(text: str) -> str | None:
    """The language with the most common words in the text's start. None where no language leads by two words."""
    words = set(letters_of.__wrapped__(read(text[:_LANGUAGE_SAMPLE])).decode().split())
    (second, _), (most, language) = sorted((len(words & common), code) for code, common in _COMMON.items())[-2:]
    return language if most - second >= 2 else None


def is_native(word: str, text: str, position: int) -> bool:
    """Whether a word such as "com" or "yo" is a common one in the language of the text around it."""
    return word.lower() in _COMMON[languages_near(text, position, word.lower())[0]]


def _patterns(phrases: Iterable[str]) -> list[bytes]:
    """The phrases as they stand in `letters_of` a text."""
    spaced = {(letters_of.__wrapped__(phrase).strip(), phrase.endswith("*")) for phrase in phrases}
    return [b" " + letters + b" " * (not is_stem) for letters, is_stem in spaced if letters]


class Clues:
    """The phrases that a finder starts from. One pass over a text finds those of all finders."""

    _all: ClassVar[list[tuple[bytes, "Clues"]]] = []

    def __init__(self, phrases: Iterable[str], inside_words: Iterable[str] = ()) -> None:
        self._all.extend((pattern, self) for pattern in [*_patterns(phrases), *map(str.encode, inside_words)])
        self._automaton.cache_clear()
        self._search.cache_clear()

    def find(self, text: str) -> list[Clue]:
        """Where each phrase starts and ends. For one inside a word, that is within a character."""
        return self._search(text).get(self) or []

    @staticmethod
    @cache
    def _automaton() -> BytesAhoCorasick:
        return BytesAhoCorasick([pattern for pattern, _ in Clues._all], implementation=Implementation.DFA)

    @staticmethod
    @lru_cache(2)
    def _search(text: str) -> dict["Clues", list[Clue]]:
        found: dict[Clues, list[Clue]] = {}
        for index, start, end in Clues._automaton().find_matches_as_indexes(letters_of(text), True):
            found.setdefault(Clues._all[index][1], []).append((start, end - 2))
        return found


class Phrases:
    """Finds any of many phrases at once, as whole words and whatever their case. Only their letters count."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._patterns = _patterns(phrases)

    @classmethod
    def of(cls, *names: str) -> "Phrases":
        return cls(listed(*names))

    @cached_property
    def _automaton(self) -> BytesAhoCorasick:
        return BytesAhoCorasick(self._patterns, implementation=Implementation.DFA)

    def find(self, text: str, start: int = 0, end: int = _NO_END) -> list[tuple[int, int]]:
        """Where each phrase between the two positions starts and ends. They may overlap."""
        letters, start = letters_of(text), start if start > 0 else 0
        found = self._automaton.find_matches_as_indexes(letters[start : end + 2], True)
        if not found:
            return []
        return [(start + first, letters.index(b" ", start + last - 1) - 1) for _, first, last in found]

    def ending(self, text: str, position: int, gap: re.Pattern[str]) -> int | None:
        """The start of the longest phrase that only `gap` parts from the position."""
        best = None
        for start, end in self.find(text, position - _REACH, position):
            if end <= position and (best is None or start < best) and gap.fullmatch(text, end, position):
                best = start
        return best

    def starting(self, text: str, position: int, gap: re.Pattern[str]) -> int | None:
        """The end of the longest phrase that only `gap` parts from the position."""
        best = None
        for start, end in self.find(text, position, position + _REACH):
            if (best is None or end > best) and gap.fullmatch(text, position, start):
                best = end
        return best


COMMON_WORDS = listed("words.common")
_ENGLISH_FIRST = sorted(LANGUAGES, key=lambda language: language != "en")
_COMMON = {language: listed("words.common", languages=(language,)) for language in LANGUAGES}
