"""Plain spellings of names that are styled, spaced (J a d e), stretched (Miaaaa) or in digits and signs (K4YL@)."""

import re
import unicodedata
from itertools import islice, product

from adwatch.models.words import fold

_DIGITS = {"0": "o", "1": "i l", "3": "e", "4": "a", "5": "s", "7": "t", "8": "b ate", "9": "g"}
_LETTER_SYMBOLS = str.maketrans("@$!", "asi")
_DISTORTION = re.compile(r"([a-z])\1{2,}|[01345789]")
MOST_READINGS = 8


def unstyled(written: str) -> str:
    """In lower case and ordinary letters. Accents stay, as they are part of a name."""
    if written.isascii():
        return written.lower()
    letters = unicodedata.normalize("NFC", written)
    return "".join(
        char.lower() if len(unicodedata.normalize("NFD", char)) > 1 else plain
        for char, plain in zip(letters, fold(letters), strict=True)
        if not unicodedata.combining(char) or not unicodedata.name(char).startswith("COMBINING")
    )


def readings(written: str) -> list[str]:
    """The words that one distorted word may stand for, the likeliest first."""
    word = "".join(filter(str.isalnum, unstyled(written).translate(_LETTER_SYMBOLS)))
    choices: list[tuple[str, ...]] = []
    done = 0
    for found in _DISTORTION.finditer(word):
        choices.append((word[done : found.start()],))
        done = found.end()
        if not (letter := found[1]):
            choices.append(tuple(_DIGITS[found[0]].split()))
        elif letter in "aiouy" or found.start() == 0 or (done == len(word) and letter not in "ls"):
            choices.append((letter, letter * 2))
        else:
            choices.append((letter * 2, letter))
    return ["".join(parts) for parts in islice(product(*choices, (word[done:],)), MOST_READINGS)]
