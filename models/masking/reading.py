"""How a person reads a text: styled digits and letters as plain ones, invisible characters not at all."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from contextlib import suppress
from functools import lru_cache

from adwatch.models.languages import tables
from adwatch.models.masking.spans import Regex, Span
from adwatch.models.words import fold

# Stands for a character of a script written without spaces, so that it doesn't join a contact beside it.
IDEOGRAPH = "□"
_LOOK_ALIKES = {
    **dict(zip("аеорсхуіјѕАВЕКМНОРСТХІЗοΟΙØø", "aeopcxyijsABEKMHOPCTXI3oOIOo", strict=True)),
    **dict(zip("。｡․’‘´“”➕➖−⭕", "...'''\"\"+--O", strict=True)),
    # Stands in for the small capital F in generators of styled text.
    "ғ": "f",
    "ß": "ss",
    "œ": "oe",
    "🔟": "10",
    "👻": " 👻 ",
    # Blank letters, and what a lone surrogate becomes.
    **dict.fromkeys("\u115f\u1160\u3164\uffa0\u2800\ufffd", ""),
    # UTF-8 that a scraper has read as Windows-1252.
    **{char.encode().decode("cp1252"): plain for char, plain in zip("\xa0–—’ñéó", " --'neo", strict=True)},
    **{
        written.strip(): plain
        for table in tables("masking.toml").values()
        for plain, spellings in table.get("read_as", {}).items()
        for written in spellings.split(",")
    },
}
_USUAL = b"\t\n\r" + bytes(range(ord(" "), ord("~") + 1))
_SEVERAL = sorted((written for written in _LOOK_ALIKES if len(written) > 1), key=len, reverse=True)
# Each opens with a character beyond ASCII, so that the engine can skip the rest of the text.
_TAILS = "|".join(f"(?<={re.escape(one[0])}){re.escape(one[1:])}" for one in _SEVERAL)
_HEADS = "".join(sorted({one[0] for one in _SEVERAL}))
_UNUSUAL = re.compile(rf"[^\t\n\r -~](?:(?<=[{re.escape(_HEADS)}])(?:{_TAILS}))?")
_ESCAPED_BYTES = re.compile(r"\\x[c-f][0-9a-f](?:\\x[89ab][0-9a-f]){1,3}")
# A scraper that writes a list of strings into a cell leaves its escapes in the text.
_UNUSUAL_OR_ESCAPED = re.compile(
    rf"{_UNUSUAL.pattern}|{_ESCAPED_BYTES.pattern}"
    rf"|\\+(?:x[0-9a-f]{{2}}|u[0-9a-fA-F]{{4}}|U000[0-9a-fA-F]{{5}}|[nrt])|\\(?=/)"
)


@lru_cache(16_384)
def _read(char: str) -> str:
    if char in _LOOK_ALIKES:
        return _LOOK_ALIKES[char]
    if _ESCAPED_BYTES.fullmatch(char):
        written = bytes.fromhex(char.replace("\\x", ""))
        with suppress(UnicodeDecodeError):
            return read(written.decode())
        return read(written.decode("latin-1"))
    if char[0] == "\\":
        code = char.lstrip("\\")
        meant = chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "r": "\n", "t": " ", "": ""}[code]
        return _UNUSUAL.sub(lambda found: _read(found[0]), meant)
    category = unicodedata.category(char)
    if category[0] == "Z" or char.isspace():
        return " "
    if category in ("Cc", "Cf", "Cs", "Mn", "Me"):
        return ""
    if category == "Pd":
        return "-"
    if category == "Lo":
        return IDEOGRAPH
    if category in ("Nd", "No") and unicodedata.numeric(char).is_integer():
        return str(int(unicodedata.numeric(char)))
    plain = unicodedata.normalize("NFKD", char)
    if plain.isascii() and len(plain) == 1:
        return plain
    if "LATIN" in unicodedata.name(char, ""):
        return fold(char).upper() if char.isupper() else fold(char)
    return char


def _unusual(text: str) -> Regex:
    return _UNUSUAL_OR_ESCAPED if "\\" in text else _UNUSUAL


def read(text: str) -> str:
    if text.isascii() and "\\" not in text and not text.encode().translate(None, _USUAL):
        return text
    return _unusual(text).sub(lambda char: _read(char[0]), text)


def place(spans: list[Span], text: str) -> list[Span]:
    """Moves spans from `read(text)` to the text. A phone with styled or invisible characters in it is disguised."""
    origins: list[int] = []
    styled, done = [], 0
    for found in _unusual(text).finditer(text):
        start, plain = found.start(), _read(found[0])
        origins += range(done, start)
        origins += [start] * len(plain)
        done = found.end()
        if plain not in ("-", " ", "\n") and not found[0].isascii():
            styled.append(start)
    origins += range(done, len(text) + 1)
    placed = []
    for span in spans:
        start, last = origins[span.start], origins[span.end - 1]
        disguised = span.disguised or (span.kind == "phone" and bisect_left(styled, start) < bisect_right(styled, last))
        placed.append(span._replace(start=start, end=max(origins[span.end], last + 1), disguised=disguised))
    return placed
