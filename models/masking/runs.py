"""Collects the digits of a text, in any spelling, into runs with no other word between them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from adwatch.models.masking.digits import FILLERS, Piece, read_digits

# Characters between two groups: room for " (dash) " or a row of emoji.
MAX_GAP = 24

_WORD = re.compile(r"[0-9A-Za-z]+")
_read_digits = lru_cache(4096)(read_digits)


def find_runs(text: str) -> Iterator[list[Piece]]:
    run: list[Piece] = []
    for piece in _pieces(text):
        if run and (piece is None or piece.start - run[-1].end > MAX_GAP):
            yield run
            run = []
        if piece:
            joined = _join(run[-1], piece, text) if run else None
            if joined:
                run[-1] = joined
            else:
                run += _split(piece, text)


def _pieces(text: str) -> Iterator[Piece | None]:
    """The pieces of the text, with None wherever other letters stand, and at the end."""
    broken = True
    for word in _WORD.finditer(text):
        written, done = word[0], 0
        for start, end, digits, form in _read_digits(written):
            if start > done and written[done:start].lower() not in FILLERS:
                yield None
            yield Piece(word.start() + start, word.start() + end, digits, form)
            done, broken = end, False
        if not broken and done < len(written) and written[done:].lower() not in FILLERS:
            broken = True
            yield None
    yield None


def _join(left: Piece, right: Piece, text: str) -> Piece | None:
    """The one piece that "double four", "forty three", "five hundred" or "five hundred fifty" is."""
    digits = ""
    if left.form == "repeat" and right.form != "repeat":
        digits = right.digits[0] * len(left.digits) + right.digits
    elif left.form == "word" and text[left.end : right.start].strip(" ") in ("", "-", "y", "Y"):
        spelled = right.form == "word"
        is_tens = len(left.digits) in (2, 3) and left.digits[-2] > "1" and left.digits[-1] == "0"
        is_hundreds = len(left.digits) == 3 and left.digits.endswith("00")
        if is_tens and len(right.digits) == 1 and right.digits > "0" and (spelled or right.form == "figure"):
            digits = left.digits[:-1] + right.digits
        elif spelled and len(right.digits) == 2 and (is_hundreds or (len(left.digits) == 1 and right.digits == "00")):
            digits = left.digits[0] + right.digits
    return Piece(left.start, right.end, digits, "word") if digits else None


def _split(piece: Piece, text: str) -> list[Piece]:
    """Parts a ten-digit number from a second one, or from "24/7", with nothing between them."""
    if len(piece.digits) == 20 and piece.digits[0] > "1" and piece.digits[10] > "1":
        cut = 10
    elif len(piece.digits) in (4, 11) and text.endswith("24/7", 0, piece.start + 1):
        cut = 1
    elif len(piece.digits) in (6, 12) and text.startswith("24/7", piece.end - 2):
        cut = len(piece.digits) - 2
    else:
        return [piece]
    return [
        Piece(piece.start, piece.start + cut, piece.digits[:cut], "figure"),
        Piece(piece.start + cut, piece.end, piece.digits[cut:], "figure"),
    ]
