"""Cheap tests of whether a finder could find anything. Most texts hold nothing, and pass none.

A gate may open in vain, but must open for every text in which its finder would find something.
"""

import re
import string

from adwatch.models.masking.addresses import SURE_TOP_LEVELS, TOP_LEVELS
from adwatch.models.masking.outline import (
    ACCOUNT,
    ADDRESS,
    AGE_AFTER,
    AGE_BEFORE,
    COINED,
    DIGIT,
    HALF_PLATFORM,
    ID,
    LABEL_END,
    LABEL_START,
    LETTER,
    LINE,
    MONTH,
    NAME,
    OLD,
    OTHER,
    PLATFORM,
    YEARS,
    outline,
)

_TWO_DIGITS, _THREE_DIGITS, _FOUR_DIGITS = DIGIT * 2, DIGIT * 3, DIGIT * 4
_LETTERS = string.ascii_letters.encode()
_ZEROS = bytes.maketrans(string.digits.encode(), b"0" * 10)

# These read the outline, where a zero is a digit in any spelling.
_PHONE = re.compile("000(?:0000|.{0,5}?000.{0,5}?0000|000.{1,5}?0000)")
_POST_ID = re.compile(f"{ID}[{OTHER}{LETTER}{DIGIT}{LABEL_START}{LABEL_END}]{{0,5}}{_TWO_DIGITS}")
_SPACED = re.compile(f"{LETTER}(?:.?.?{LETTER}|{DIGIT}{AGE_BEFORE})")
# These read the text. Each starts with a literal, which the engine finds quickly.
_AFTER_DOT = re.compile(r"\.(?:[\])}>*]| (?<= \. )| (?=[a-z]{2}/))?([A-Za-z]{2,})(/?)")
_SIGNED_PLATFORM = re.compile(r"(?i:sn@p)|(?:OF|X|LINE|Line) ?@")
_DOLLAR_SNAP = re.compile(r"\$[nN][aA][pP]")
_Y_SLASH_O, _Y_DOT_O = re.compile("/(?<=[yY].)[oO]"), re.compile(r"\.(?<=[yY].)[oO]")
_BEFORE_18 = re.compile(r" 18\b(?<=[a-zA-Z] 18)")
_TWO_WORD_PLATFORM = re.compile(r"cash.app|only.fans|we.chat|lineid")
_SLASH_M = re.compile("/ ?[mM]")
_CASHTAG = re.compile(r"\$[A-Za-z]")
_INITIALS = [re.compile(rf"{mark}[cCgG]\b(?<=\b[sSiItT]..)") for mark in ("/", r"\.")]


class Gates:
    """Looks at a text's outline and at its shape, which has no letters and a zero for each digit."""

    __slots__ = ("_marks", "_shape", "_text", "digits", "figures", "two_digits")

    def __init__(self, text: str) -> None:
        encoded = text.encode("ascii", "replace")
        self._text, self._marks, self._shape = text, outline(encoded), encoded.translate(_ZEROS, _LETTERS).decode()
        self.digits = DIGIT in self._marks
        self.two_digits = _TWO_DIGITS in self._marks
        self.figures = "00" in self._shape

    def addresses(self) -> bool:
        if ADDRESS in self._marks or "@" in self._shape:
            return True
        for word, slash in _AFTER_DOT.findall(self._text):
            if word.lower() in TOP_LEVELS and (slash or not word.istitle() or word.lower() in SURE_TOP_LEVELS):
                return True
        return False

    def handles(self) -> bool:
        text, marks = self._text, self._marks
        return bool(
            PLATFORM in marks
            or "👻" in text
            or (HALF_PLATFORM in marks and _TWO_WORD_PLATFORM.search(text.lower()))
            or ("X" in text and (" on X" in text or "y X" in text or "X:" in text))
            or ("F" in text and "OF" in text and (" on OF" in text or "y OF" in text or "OF:" in text))
            or (LINE in marks and (LINE + ID in marks or "Line:" in text or "LINE:" in text))
            or ("@" in text and _SIGNED_PLATFORM.search(text))
            or ("$" in text and _DOLLAR_SNAP.search(text))
            or (LETTER in marks and any(initials.search(text) for initials in _INITIALS))
        )

    def labelled_handles(self) -> bool:
        return ACCOUNT in self._marks or LABEL_START + LABEL_END in self._marks

    def sure_names(self) -> bool:
        return COINED in self._marks or "_" in self._shape

    def cashtags(self) -> bool:
        return "$" in self._shape and _CASHTAG.search(self._text) is not None

    def spaced_letters(self) -> bool:
        return ADDRESS in self._marks or (LETTER in self._marks and _SPACED.search(self._marks) is not None)

    def phones(self) -> bool:
        return _FOUR_DIGITS in self._marks and _PHONE.search(self._marks) is not None

    def vanity_numbers(self) -> bool:
        return _THREE_DIGITS in self._marks and ("000-" in self._shape or "000.000." in self._shape)

    def post_ids(self) -> bool:
        return ID in self._marks and _POST_ID.search(self._marks) is not None

    def named_dates(self) -> bool:
        return MONTH in self._marks and (MONTH + DIGIT in self._marks or DIGIT + MONTH in self._marks)

    def numeric_dates(self) -> bool:
        shape = self._shape
        return "0/0" in shape or "-0-0" in shape or "-00-0" in shape or ".0.0" in shape or ".00.0" in shape

    def ages_in_years(self) -> bool:
        marks = self._marks
        return (
            (YEARS in marks and (DIGIT + YEARS + OLD in marks or _TWO_DIGITS + YEARS in marks))
            or (OLD in marks and DIGIT + OLD in marks)
            # In an outline, "y/o" is a filler and a zero.
            or (_THREE_DIGITS in marks and bool(_Y_SLASH_O.search(self._text) or _Y_DOT_O.search(self._text)))
        )

    def stated_ages(self) -> bool:
        return AGE_BEFORE + _TWO_DIGITS in self._marks

    def ages_short_of_18(self) -> bool:
        return " 18" in self._text and _BEFORE_18.search(self._text) is not None

    def ages_with_sex(self) -> bool:
        return _TWO_DIGITS + AGE_AFTER in self._marks or (
            _TWO_DIGITS + AGE_BEFORE in self._marks and _SLASH_M.search(self._text) is not None
        )

    def ages_after_names(self) -> bool:
        return ", 00" in self._shape or ",00" in self._shape or "(00)" in self._shape

    def ages_after_given_names(self) -> bool:
        return NAME + _TWO_DIGITS in self._marks
