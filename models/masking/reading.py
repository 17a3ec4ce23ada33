"""How a person reads a text: styled digits and letters as plain ones, invisible characters not at all."""

import re
import unicodedata
from functools import cache

from adwatch.models.masking.spans import Span
from adwatch.models.words import fold

# Stands for a character of a script written without spaces, so that it doesn't join a contact beside it.
_IDEOGRAPH = "□"
_LOOK_ALIKES = {
    **dict(zip("аеорсхуіјѕАВЕКМНОРСТХІЗοΟΙØø", "aeopcxyijsABEKMHOPCTXI3oOIOo", strict=True)),
    **dict(zip("〇零一二三四五六七八九壹贰叁肆伍陆柒捌玖", "00123456789123456789", strict=True)),
    **dict(zip("。｡․’‘“”➕➖−⭕", "...''\"\"+--O", strict=True)),
    # Stands in for the small capital F in generators of styled text.
    "ғ": "f",
    # WeChat's name, as Chinese ads abbreviate it.
    "微": " w",
    "信": "x ",
    "🔟": "10",
    "👻": " 👻 ",
    # Blank letters, and what a lone surrogate becomes.
    **dict.fromkeys("\u115f\u1160\u3164\uffa0\u2800\ufffd", ""),
}
_USUAL = b"\t\n\r" + bytes(range(ord(" "), ord("~") + 1))
_UNUSUAL = re.compile(r"[^\t\n\r -~]")


@cache
def _read(char: str) -> str:
    if char in _LOOK_ALIKES:
        return _LOOK_ALIKES[char]
    category = unicodedata.category(char)
    if category[0] == "Z" or char.isspace():
        return " "
    if category in ("Cc", "Cf", "Cs", "Mn", "Me"):
        return ""
    if category == "Pd":
        return "-"
    if category == "Lo":
        return _IDEOGRAPH
    if category in ("Nd", "No") and unicodedata.numeric(char).is_integer():
        return str(int(unicodedata.numeric(char)))
    plain = unicodedata.normalize("NFKD", char)
    if plain.isascii() and len(plain) == 1:
        return plain
    if "LATIN" in unicodedata.name(char, ""):
        return fold(char).upper() if char.isupper() else fold(char)
    return char


def read(text: str) -> str:
    if text.isascii() and not text.encode().translate(None, _USUAL):
        return text
    return _UNUSUAL.sub(lambda char: _read(char[0]), text)


def place(spans: list[Span], text: str) -> list[Span]:
    """Moves spans from `read(text)` to the text. A phone with styled or invisible characters in it is disguised."""
    origins = [index for index, char in enumerate(text) for _ in _read(char)] + [len(text)]
    placed = []
    for span in spans:
        start, end = origins[span.start], max(origins[span.end], origins[span.end - 1] + 1)
        inside = text[start : origins[span.end - 1] + 1]
        styled = span.kind == "phone" and any(not char.isascii() and _read(char) not in ("-", " ") for char in inside)
        placed.append(span._replace(start=start, end=end, disguised=span.disguised or styled))
    return placed
