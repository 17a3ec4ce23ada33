"""Collects the digits of a text, in any spelling, into runs with no other word between them."""

import re
import string
from collections.abc import Iterator
from functools import cache

from adwatch.models.masking.digits import FILLERS, INTERLEAVED, WORD, Piece, read_digits
from adwatch.models.masking.spans import Clue, Regex
from adwatch.models.masking.vocabulary import listed

# Characters between two groups: room for " (dash) " or a row of emoji.
MAX_GAP = 24

_ALPHANUMERIC = (string.ascii_letters + string.digits).encode()
_ONLY_WORDS = bytes(byte if byte in _ALPHANUMERIC else ord(" ") for byte in range(256))
_JOINERS = {"", "-", *listed("words.and")}
# The vocabulary of an endless feed has no bound, nor has the length of its words.
_REMEMBERED_WORDS, _USUAL_WORD = 100_000, 40


def find_crowds(text: str, shortest: int) -> list[Clue]:
    """Where enough digits stand close together to be a number of `shortest` digits, or two of its groups."""
    words = text.encode("ascii", "replace").translate(_ONLY_WORDS).decode().split(" ")
    marks = " ".join(map(_marks, words))
    if _marks.cache_info().currsize > _REMEMBERED_WORDS or len(text) > _USUAL_WORD * len(words) + 1000:
        _marks.cache_clear()
    return [found.span() for found in _crowd(shortest).finditer(marks)]


@cache
def _crowd(shortest: int) -> Regex:
    more = f"(?: {{0,{MAX_GAP}}}+0)"
    group = f"0{more}{{2}}"
    groups = f"{more}*+(?:.{{1,{MAX_GAP + 4}}}?{group}{more}*+)++"
    return re.compile(f"{group}(?:{groups}|{more}{{{shortest - 3},}}+)", re.DOTALL)


@cache
def _marks(word: str) -> str:
    """As long as the word: a zero for each digit that it reads as, and dots for a word that ends a run."""
    if not word or word.lower() in FILLERS:
        return " " * len(word)
    if not word.isalpha() and INTERLEAVED.re.search(word):
        return "0" * len(word)
    pieces = read_digits(word)
    if not pieces:
        return "." * len(word)
    zeros = "0" * sum(len(piece.digits) for piece in pieces)
    return zeros.ljust(len(word))[: len(word)]


def find_runs(text: str, start: int, end: int) -> Iterator[list[Piece]]:
    run: list[Piece] = []
    for piece in _pieces(text, start, end):
        if run and (piece is None or piece.start - run[-1].end > MAX_GAP):
            yield run
            run = []
        if piece:
            joined = _join(run[-1], piece, text) if run else None
            if joined:
                run[-1] = joined
            elif piece.digits == "00" and piece.form == "word" and not (run and len(run[-1].digits) <= 2):
                run.append(piece._replace(digits="100"))
            else:
                run.append(piece)


def _pieces(text: str, first: int, last: int) -> Iterator[Piece | None]:
    """The pieces of the text, with None wherever other letters stand, and at the end."""
    broken = True
    for word in WORD.finditer(text, first, last):
        written, done = word[0], 0
        for start, end, digits, form in read_digits(written):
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
    elif left.form == "word" and (gap := text[left.end : right.start].strip(" -").lower()) in _JOINERS:
        written = text[right.start : right.end].lower()
        spelled = right.form == "word" or written in listed("words.articles") & listed("numbers.from_zero") or bool(gap)
        is_unit = len(right.digits) == 1 and right.digits > "0"
        is_tens = len(left.digits) in (2, 3) and left.digits[-2] > "1" and left.digits[-1] == "0"
        is_hundreds = len(left.digits) == 3 and left.digits.endswith("00")
        # "Seiscientos cinco" is 605, but "eight hundred five" opens a toll-free number.
        takes_unit = is_hundreds and not text[left.start : left.end].lower().endswith("hundred")
        if is_unit and ((is_tens and (spelled or right.form == "figure")) or (takes_unit and spelled)):
            digits = left.digits[:-1] + right.digits
        elif spelled and len(right.digits) == 2 and (is_hundreds or (len(left.digits) == 1 and right.digits == "00")):
            digits = left.digits[0] + right.digits
    return Piece(left.start, right.end, digits, "word") if digits else None
