"""One key for all the ways to write a place's name."""

import re
import unicodedata

from adwatch.models.words import fold

_WORD = re.compile(r"[^\W_]+")
_IN_FULL = {"st": "saint", "ste": "sainte", "sankt": "saint", "ft": "fort", "mt": "mount", "cd": "ciudad"}
_PLAIN = str.maketrans({"ß": "ss", "ø": "o", "ł": "l", "œ": "oe", "æ": "ae", "ı": "i", "đ": "d", "'": None})


def plain_words(text: str) -> list[str]:
    """The words in plain lower case, with "St" written out and without postcodes."""
    words = _WORD.findall(fold(unicodedata.normalize("NFC", text)).translate(_PLAIN))
    return [_IN_FULL.get(word, word) for word in words if word.isalpha()]


def key_of(name: str) -> str:
    return "".join(plain_words(name))
