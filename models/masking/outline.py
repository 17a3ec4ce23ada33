"""A text in a mark or so a word. Looking in the outline tells at almost no cost which finders have work to do."""

import re
import string

from adwatch.models.masking.dates import MESES, MONTHS
from adwatch.models.masking.digits import FILLERS, INTERLEAVED, read_digits
from adwatch.models.masking.handles import PLATFORM_WORDS
from adwatch.models.masking.mailboxes import MAIL_HOSTS
from adwatch.models.masking.wordlists import is_given_name

# One mark for each digit, in any spelling. The others are for words that a finder starts from.
DIGIT, OTHER, ADDRESS, PLATFORM, HALF_PLATFORM, MONTH, AGE_BEFORE, AGE_AFTER, YEARS, OLD, ID = "0.@PHMBAYOI"
LETTER, NAME, ACCOUNT, LINE, LABEL_START, LABEL_END = "LNUEVW"
# A spelled dot or a word such as "five55" may be part of a number too, so these marks move to the outline's front.
DOT, COINED = "DC"
_MARKS = {
    **dict.fromkeys("bcdeghjknpqruvwz", LETTER),
    **dict.fromkeys([*FILLERS, "st", "nd", "rd", "th", "of", "only", "just", "barely", "still", "now"], ""),
    **dict.fromkeys(["actually", "really", "currently", "no", "number", "is", "the", "de"], ""),
    **dict.fromkeys(
        [*MAIL_HOSTS, "mail", "proton", "com", "c0m", "org", "net", "www", "http", "https", "hxxp", "hxxps"], ADDRESS
    ),
    **dict.fromkeys([*PLATFORM_WORDS, "tok"], PLATFORM),
    **dict.fromkeys(["cash", "fans", "chat", "lineid"], HALF_PLATFORM),
    **dict.fromkeys(["handle", "username", "screenname", "twitch", "viber", "zelle", "socials"], ACCOUNT),
    **dict.fromkeys(["user", "screen", "add", "dm", "follow"], LABEL_START),
    **dict.fromkeys(["name", "me"], LABEL_END),
    **dict.fromkeys(MONTHS | MESES, MONTH),
    **dict.fromkeys(
        ["m", "im", "am", "she", "shes", "he", "hes", "tengo", "tiene", "aged", "edad", "turned"], AGE_BEFORE
    ),
    **dict.fromkeys(["f", "female"], AGE_AFTER),
    **dict.fromkeys(["yo", "yro", "anos", "anitos", "yearsold", "yrsold", "yrold"], OLD),
    **dict.fromkeys(["year", "years", "yr", "yrs"], YEARS),
    **dict.fromkeys(["old", "young"], OLD),
    **dict.fromkeys(["post", "posting", "ad", "advert", "listing", "ref", "reference", "postid", "adid"], ID),
    "age": OLD + AGE_BEFORE,
    "id": ID,
    "line": LINE,
    "s": "",
}
# A long word is seldom seen twice, and the vocabulary of an endless feed has no bound.
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 40, 100_000
_COINED = re.compile(r"[a-zA-Z]{3}\d")
_IN_ADDRESS = re.compile(f"dot|(?:^|at)(?:{'|'.join(sorted(MAIL_HOSTS))})(?:com)?$")
_ALPHANUMERIC = (string.ascii_letters + string.digits).encode()
_WORDS_ONLY = bytes(byte if byte in _ALPHANUMERIC else ord(" ") for byte in range(256))


def _mark(word: str) -> str:
    lower = word.lower()
    if _MARKS.get(lower) in (PLATFORM, ADDRESS):
        return _MARKS[lower]
    if lower in ("dot", "d0t", "dott", "d0tt", "punto"):
        return DOT
    if _IN_ADDRESS.search(lower):
        return ADDRESS + _mark_parts(word)
    return NAME if lower not in _MARKS and is_given_name(lower) else _mark_parts(word)


def _mark_parts(word: str) -> str:
    marks, done = "", 0
    if not word.isalpha():
        marks = COINED if _COINED.search(word) else ""
        if INTERLEAVED.re.search(word):
            return marks + DIGIT * len(word)
    for piece in read_digits(word):
        if piece.start > done:
            marks += _MARKS.get(word[done : piece.start].lower(), OTHER)
        marks += DIGIT * len(piece.digits)
        done = piece.end
    if done < len(word):
        marks += _MARKS.get(word[done:].lower(), OTHER)
    return marks


class _Vocabulary(dict[bytes, str]):
    def __missing__(self, word: bytes) -> str:
        marks = _mark(word.decode())
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(word) <= _LONGEST_REMEMBERED:
            self[word] = marks
        return marks


_marks_of = _Vocabulary().__getitem__


def outline(text: bytes) -> str:
    marks = "".join(map(_marks_of, text.translate(_WORDS_ONLY).split()))
    if COINED in marks:
        marks = COINED + marks.replace(COINED, "")
    return ADDRESS + marks.replace(DOT, "") if DOT in marks else marks
