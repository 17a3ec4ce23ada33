"""Reads the digits in a word, however they are written: `617`, `5I0`, `five03`, `doubleseven`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from ahocorasick_rs import AhoCorasick

from adwatch.models.masking.spans import Pattern
from adwatch.models.masking.vocabulary import LANGUAGES, any_of, in_order, listed


def _counted(name: str, language: str, first: int, step: int = 1) -> Iterator[tuple[str, int]]:
    """Each spelling under a key, with the number that its place in the list stands for."""
    for place, spellings in enumerate(in_order(name, language)):
        yield from ((spelling, first + place * step) for spelling in spellings.split("/"))


def _number_words(language: str) -> Iterator[tuple[str, int]]:
    tens = list(_counted("numbers.tens_from_twenty", language, 20, 10))
    yield from _counted("numbers.from_zero", language, 0)
    yield from tens
    yield from _counted("numbers.hundreds", language, 100, 100)
    for unit, value in _counted("numbers.units_before_tens", language, 1):
        yield from ((unit + word, value + ten) for word, ten in tens)
    yield from _table("others", language).items()


def _table(key: str, language: str) -> dict[str, int]:
    return LANGUAGES[language].get("numbers", {}).get(key, {})


# A number of several words has a hyphen between them here, as in "dix-sept".
NUMBER_WORDS = {word: str(value) for language in LANGUAGES for word, value in _number_words(language)}
NUMBER_WORDS |= dict.fromkeys(listed("numbers.hundred"), "00")
_REPEATS = {word: times for language in LANGUAGES for word, times in _counted("numbers.from_double", language, 2)}
_SOUND_ALIKES = {word: str(value) for language in LANGUAGES for word, value in _table("sound_alikes", language).items()}
# "Un" is an article far more often than a digit.
_SOUND_ALIKES |= {word: NUMBER_WORDS[word] for word in listed("words.articles") & NUMBER_WORDS.keys()}
_LOOK_ALIKES = dict(zip("oOIliLSsBZGgq", "0011115582699", strict=True))
# With no digit beside them, the others spell ordinary words: "is", "so", "oil".
_LOOK_ALIKES_ALONE = "oOIlS"
FILLERS = listed("numbers.fillers")

# One letter between every two digits, as in "8a1a7a5a5".
INTERLEAVED = Pattern(r"\d([a-z])(?:\d\1){5,}\d")


def _undoubled(word: str) -> str:
    return "".join([letter for letter, _ in groupby(word)])


# "sevven" and "fiiive". Without its doubled letter, "teen" would be ten.
_DRAWN_OUT = {_undoubled(word): word for word in NUMBER_WORDS if word != "ten"}
_NUMBER_LETTERS = set(map(frozenset, _DRAWN_OUT))

_SPELLINGS = [word for word in (*NUMBER_WORDS, *_REPEATS, *_SOUND_ALIKES) if "-" not in word]
_SPELLING_FINDER = AhoCorasick(_SPELLINGS)
_FIGURES = re.compile("[0-9]+")
# The words of one number, or else any word.
WORD = re.compile(
    "(?i:{})(?![A-Za-z])|[0-9A-Za-z]+".format(
        any_of(word for word in NUMBER_WORDS if "-" in word).replace(r"\-", "[ -]")
    )
)

Form = Literal["figure", "word", "look", "sound", "repeat"]


class Piece(NamedTuple):
    """Part of a text that reads as digits. A `repeat`, such as "double", has a zero for each copy that it adds."""

    start: int
    end: int
    digits: str
    form: Form


def _spelled(start: int, word: str) -> Piece:
    end = start + len(word)
    if word in _REPEATS:
        return Piece(start, end, "0" * (_REPEATS[word] - 1), "repeat")
    if word in _SOUND_ALIKES:
        return Piece(start, end, _SOUND_ALIKES[word], "sound")
    return Piece(start, end, NUMBER_WORDS[word], "word")


@lru_cache(4096)
def read_digits(word: str) -> tuple[Piece, ...]:
    """The pieces of a `WORD`. The "one" in "phone" is none."""
    if word.isdigit():
        return (Piece(0, len(word), word, "figure"),)
    lower = word.lower().replace(" ", "-")
    if lower in NUMBER_WORDS or lower in _REPEATS or lower in _SOUND_ALIKES:
        return (_spelled(0, lower),)
    meant = frozenset(lower) in _NUMBER_LETTERS and _DRAWN_OUT.get(_undoubled(lower))
    if meant and len(word) > len(meant):
        return (Piece(0, len(word), NUMBER_WORDS[meant], "word"),)
    if not word.strip(_LOOK_ALIKES_ALONE):
        return tuple(Piece(index, index + 1, _LOOK_ALIKES[char], "look") for index, char in enumerate(word))
    # "n1ne" and "thr33".
    lettered = lower.replace("0", "o").replace("3", "e").replace("1", "i")
    found = _SPELLING_FINDER.find_matches_as_indexes(lettered, overlapping=True)
    if len(found) < 2 and word.isalpha():
        return ()
    # Of the spellings that start at one place, the longest ends last.
    spellings = {start: _SPELLINGS[index] for index, start, _ in found if _is_spelled(_SPELLINGS[index], lower, start)}
    pieces = list(_parts(word, spellings))
    words = [piece.form for piece in pieces].count("word")
    is_whole = sum(piece.end - piece.start for piece in pieces) == len(word)
    if is_whole and not words and not word.isalpha():
        return tuple(pieces)
    if is_whole and words > word.isalpha():
        # In a word made of digits alone, a sound-alike is one too: "zero1for3".
        return tuple(piece._replace(form="word") if piece.form == "sound" else piece for piece in pieces)
    sure = {start: spelling for start, spelling in spellings.items() if _is_sure(spelling, word, start)}
    stretches: list[list[Piece]] = []
    for piece in _parts(word, sure):
        if not stretches or stretches[-1][-1].end != piece.start:
            stretches.append([])
        stretches[-1].append(piece)
    return tuple(piece for stretch in stretches if _is_meant(stretch, word) for piece in stretch)


def _is_spelled(spelling: str, word: str, start: int) -> bool:
    """A figure is no letter of a sound-alike, and it belongs to the figures before it, but for the zero of "0ne"."""
    if spelling in _SOUND_ALIKES:
        return word.startswith(spelling, start)
    return word[start] not in "13" or not word[start - 1 : start].isdigit()


def _is_sure(spelling: str, word: str, start: int) -> bool:
    """Whether a spelling counts in a word that has other letters too. A sound-alike needs a figure on each side."""
    end = start + len(spelling)
    return spelling not in _SOUND_ALIKES or (word[start - 1 : start].isdigit() and word[end : end + 1].isdigit())


def _parts(word: str, spellings: dict[int, str]) -> Iterator[Piece]:
    position = 0
    while position < len(word):
        char = word[position]
        if position in spellings:
            piece = _spelled(position, spellings[position])
        elif figures := _FIGURES.match(word, position):
            end = next((at for at in range(position + 1, figures.end()) if at in spellings), figures.end())
            piece = Piece(position, end, word[position:end], "figure")
        elif char in _LOOK_ALIKES and _looks_like_digit(word, position):
            piece = Piece(position, position + 1, _LOOK_ALIKES[char], "look")
        else:
            position += 1
            continue
        position = piece.end
        yield piece


def _looks_like_digit(word: str, position: int) -> bool:
    """A g or a q needs a figure on each side, and the s of "1st" is none."""
    if word[position] in "Ggq":
        return word[position - 1 : position].isdigit() and word[position + 1 : position + 2].isdigit()
    return word[max(0, position - 1) :].lower() != "1st"


def _is_meant(stretch: list[Piece], word: str) -> bool:
    forms = [piece.form for piece in stretch]
    if word.isalpha():
        return forms.count("word") + forms.count("repeat") > 1
    return "figure" in forms or forms.count("word") > 1 or stretch[-1].end - stretch[0].start == len(word)
