"""Judges whether some pieces in a row are a phone number, and which.

Whatever could be a number in any country is one. The ad's country decides only the canonical form: where no country's
plan clearly fits, that is the digits as written, which equal digits share and no international number has.
"""

import re
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from adwatch.models.masking import phone_signs as signs
from adwatch.models.masking.digits import Piece
from adwatch.models.masking.numbering import MIN_DIGITS, Plan, parse_number
from adwatch.models.masking.spans import Pattern, Span
from adwatch.models.masking.vocabulary import one_of

NORTH_AMERICAN_GROUPS = ((3, 3, 4), (6, 4), (3, 7))
# Other countries' groups, and a whole number beside a price or an age.
_NOT_NORTH_AMERICAN = ((2, 4, 4), (2, 8), (8, 2), (1, 9), (1, 8, 1))
_LOCAL_GROUPS = ((7,), (3, 4), (3, 2, 2), (2, 2, 3), (2, 5), (2, 3, 2), (1, 3, 3))
_USUAL_MARKS = {"", "-", ".", "(", ")", ")-"}
_PLUS = Pattern(rf"(?: \(?\+ | \b{one_of('numbers.plus')} ) [\ (]{{0,2}} \Z")
_STAND_IN = re.compile(r"\+?\d{0,3}?(\d)\1{7,}|(?:\+?1)?(?:0?1234567(?:8|890?)|9876543210)")
# Britain's mobiles for fiction are in no table of assigned numbers.
_BRITISH = re.compile(r"0(?:7[1-9]|[12])\d+")
_GUESSED = ("look", "sound")
# A random code, or a few capitals before its number.
_CODE = re.compile(r"(?=.*[a-f].*[a-f])[\da-f]+|[A-Z]{1,3}\d+[A-Z]{0,3}|(?:[A-Z]*\d+[A-Z]+){2,}\d*")
_LETTERS_AND_DIGITS = re.compile(r"[A-Za-z\d]*")
# The shortest number that is a country's own without an area code, and the longest as written at home.
_SHORTEST_WHOLE, _LONGEST_NATIONAL = 8, 13


class Sure(IntEnum):
    """How surely digits are a phone number, by which overlapping readings are ranked."""

    COULD_BE = 1
    BARE = 2
    FOREIGN = 3
    POSSIBLE = 4
    ASSIGNED = 5
    WELL_FORMED = 6
    USUAL = 7
    INTERNATIONAL = 8
    INTERNATIONAL_ASSIGNED = 9


Reading = tuple[Sure, str]


class Candidate(NamedTuple):
    score: int
    sure: Sure
    first: int
    last: int
    span: Span


class Run:
    """Pieces in a row, which may hold several phone numbers and other numbers beside them."""

    def __init__(self, text: str, pieces: list[Piece], plan: Plan) -> None:
        self.text, self.pieces, self.plan = text, pieces, plan
        self.gaps = [text[left.end : right.start] for left, right in pairwise(pieces)]
        self.counts = list(accumulate((len(piece.digits) for piece in pieces), initial=0))
        quantities = signs.QUANTITY.re.finditer(text, max(0, pieces[0].start - 2), pieces[-1].end + 12)
        measured = {position for quantity in quantities for position in range(*quantity.span())}
        self.measured = [piece.start in measured for piece in pieces]
        rest = self.counts[-1] - len(pieces[0].digits)
        if rest >= min([length for length, _ in plan.shapes], default=_SHORTEST_WHOLE) - 1 + plan.is_north_american or (
            len(pieces) == 2 and rest == 5
        ):
            self.measured[0] |= len(pieces[0].digits) < 5 and signs.takes_one_number(text, pieces[0].start)

    @cached_property
    def cued(self) -> bool:
        return signs.is_cued(self.text, self.pieces[0].start)

    @cached_property
    def priced(self) -> bool:
        return signs.opens_list(self.text, self.pieces[0].start) and not self.cued

    def stands_apart(self, inner: int, outer: int, gaps: list[str]) -> bool:
        """Whether a number's outermost piece is set off from its neighbour in the run, if it has one."""
        if not 0 <= outer < len(self.pieces):
            return True
        piece, neighbour, gap = self.pieces[inner], self.pieces[outer], self.gaps[min(inner, outer)]
        if neighbour.form in ("look", "sound", "repeat") or len(piece.digits) == 10:
            return True
        other_form = (neighbour.form == "word") != (piece.form == "word")
        whole = len(neighbour.digits) >= _SHORTEST_WHOLE
        return (bool(gap) or whole) and (gap not in gaps or self.measured[outer] or other_form or whole)


class Stretch:
    """The pieces of a run from `first` to `last`."""

    def __init__(self, run: Run, first: int, last: int) -> None:
        self.run, self.first, self.last = run, first, last
        self.text, self.plan = run.text, run.plan
        self.pieces, self.gaps = run.pieces[first : last + 1], run.gaps[first:last]
        self.start, self.end = self.pieces[0].start, self.pieces[-1].end
        self.forms = [piece.form for piece in self.pieces]
        parted = [" " * bool(gap) + piece.digits for gap, piece in zip(["", *self.gaps], self.pieces, strict=True)]
        self.groups = "".join(parted).split()
        self.digits = "".join(self.groups)
        self.lengths = tuple(map(len, self.groups))
        self.ends_apart = run.stands_apart(last, last + 1, self.gaps)
        self.apart = run.stands_apart(first, first - 1, self.gaps) + self.ends_apart
        self.alone = self.apart == 2
        # The first piece doesn't count: "Columbus OH 43215-2207" is no disguise.
        self.respelt = any(form != "figure" for form in self.forms[1:])
        self.spelled_out = len(self.groups) >= MIN_DIGITS

    @property
    def cued(self) -> bool:
        return self.run.counts[self.first] <= 1 and self.run.cued

    def judge(self) -> Candidate | None:
        if "repeat" in self.forms:
            return None
        start, run = self.start, self.run
        plus = _PLUS.re.search(self.text, max(0, start - 7), start)
        # A quantity may follow a whole number, but "123 hours" ends one that is short without it.
        short = len(self.digits) - len(self.pieces[-1].digits) < 11 and self._only_ends_measured()
        reading = self._after_plus(plus[0]) if plus and (short or not run.measured[self.last]) else None
        if plus and reading:
            start = plus.start()
        else:
            reading = self._national()
        if reading is None or ("sound" in self.forms and not self._sounds_are_meant(reading[0])):
            return None
        sure, number = reading
        if self.text[start - 1 : start] in ("(", "[", "{") and any(
            mark in self.text[start : self.end] for mark in ")]}"
        ):
            start -= 1
        span = Span(start, self.end, "phone", "" if _STAND_IN.fullmatch(number) else number, self._is_disguised(number))
        loose_ends = (self.forms[0] in _GUESSED) + (self.forms[-1] in _GUESSED)
        score = 10 * sure + 6 * self.apart - 3 * loose_ends + len(self.digits) // 3
        return Candidate(score, sure, self.first, self.last, span)

    def _sounds_are_meant(self, sure: Sure) -> bool:
        """Whether "to" or "for" is a digit here: among number words, or inside what is surely a phone number."""
        words, inside = self.forms.count("word"), "sound" not in (self.forms[0], self.forms[-1])
        if words >= 3:
            return True
        singles = self.lengths.count(1) - self.forms.count("sound")
        glued = "" in self.gaps
        return (
            sure >= Sure.ASSIGNED
            and self.alone
            and (words >= 2 or (inside and (glued or (self.cued and singles >= 2))))
        )

    def _is_disguised(self, number: str) -> bool:
        if any(gap.strip(" -./()") for gap in self.gaps) or set(self.forms) != {"figure"} or self.lengths.count(1) > 2:
            return True
        return number.startswith("+1") and len(self.groups) > 1 and self.lengths[-1] not in (4, 7)

    def _after_plus(self, plus: str) -> Reading | None:
        digits = self.digits
        if reading := _international(digits, self.plan):
            return reading
        # No plan knows it. Ten of its digits must not pass for a number of the ad's own country.
        unknown = self.ends_apart and plus.endswith("+") and 12 <= len(digits) <= 15 and not self.respelt
        return (Sure.USUAL, f"+{digits}") if unknown and digits[0] > "1" else None

    def _national(self) -> Reading | None:
        """Reads digits with no plus. A cue lowers the bar."""
        digits, groups, run = self.digits, self.groups, self.run
        if self._is_price() or self._is_part_of_list():
            return None
        trunk = len(digits) == 11 and digits[0] == "1" and self.forms[0] != "look"
        lengths = tuple(map(len, " ".join(groups)[trunk:].split()))
        measured = self._is_measured(lengths)
        if measured is None:
            return None
        listed = signs.is_list(groups, self.gaps, run.priced) and not (self.respelt and "0" in groups[1:-1])
        usual = lengths in NORTH_AMERICAN_GROUPS and (digits[trunk] > "1" or self.cued) and (not listed or self.cued)
        american = "+1" + digits[trunk:]
        if self.plan.is_north_american:
            if usual and digits[trunk] > "0" and (lengths == (3, 3, 4) or not measured):
                return Sure.USUAL, american
        elif usual and lengths == (3, 3, 4) and self._is_written_as_american(american, trunk):
            return Sure.USUAL, american
        if not measured and not signs.is_labelled(self.text, self.start):
            doubtful = (listed and not (self.cued and len(digits) >= _SHORTEST_WHOLE)) or not self.apart
            if doubtful and run.counts[-1] % 10 == 0 and len(groups) == 10 == len(digits):
                doubtful = listed
            reading = self._with_exit_code() or self._at_home(listed)
            if reading := reading or (None if doubtful else self._by_plan() or self._abroad() or self._could_be()):
                return reading
        if usual and lengths == (3, 3, 4):
            return Sure.FOREIGN, american if _is_assigned(american) else digits
        return (Sure.COULD_BE, "") if self.gaps == ["-", "-"] and self.lengths == (3, 3, 4) and not listed else None

    def _is_price(self) -> bool:
        if not self.start or self.text[self.start - 1] not in signs.CURRENCY or self.lengths[0] >= 10:
            return False
        if self.text[: self.start - 1][-1:].isdigit() and len(self.digits) >= _SHORTEST_WHOLE:
            # The sign ends the price before: "150€612555014".
            return False
        return not (self.lengths == (3, 3, 4) and (self.groups[2][0] == "0" or self.gaps == ["-", "-"]))

    def _is_part_of_list(self) -> bool:
        """Whether commas part the groups, and more numbers of the same list stand beside them."""
        if self.alone or set(self.gaps) != {", "} or self.spelled_out or self.respelt:
            return False
        return not any(group[0] == "0" for group in self.groups)

    def _is_measured(self, lengths: tuple[int, ...]) -> bool | None:
        """Whether a part reads as a quantity. None where the whole does, as in "1920x1080 mm"."""
        run = self.run
        spelled = "word" in self.forms[1:-1] and len(self.digits) == run.counts[-1]
        if run.measured[self.last]:
            if self._ends_before_unit(lengths):
                return False
            if self.groups[-1][0] != "0" and all(gap.strip().lower() in ("x", "×", "") for gap in self.gaps):
                return None
        return any(run.measured[self.first : self.last + 1]) and not spelled

    def _ends_before_unit(self, lengths: tuple[int, ...]) -> bool:
        """Whether a group that reads as a quantity only completes a number, as in "817 555 01 28 ft worth"."""
        if not self._only_ends_measured():
            return False
        if not self.plan.is_north_american and self.plan.fits(self.digits) and len(self.groups) > 2:
            return self.digits[0] == "0" or self.digits[-1] != "0" or self.cued
        if self.digits[0] == "0":
            # Another country's national form.
            count, spelled_out = sum(lengths), self.spelled_out
            return count in (10, 11) and (lengths[-1] > 2 or spelled_out) and sum(lengths[:-1]) < 10 + spelled_out
        whole = sum(lengths) == 10 and 6 in accumulate(lengths)
        dialled = self.cued or any(group[0] == "0" for group in self.groups)
        return whole and (dialled or self.spelled_out or (lengths[0] == 3 and len(lengths) > 3))

    def _only_ends_measured(self) -> bool:
        """Whether the last piece reads as a quantity, but is joined to the others as a number's groups are."""
        return bool(self.gaps) and not any(self.run.measured[self.first : self.last]) and not self.gaps[-1].strip(" .-")

    def _is_written_as_american(self, number: str, trunk: bool) -> bool:
        """Whether three, three and four digits outside North America are a number from there all the same."""
        if not _is_assigned(number) or self.plan.fits(self.digits):
            return False
        home = parse_number(self.digits, self.plan.country)
        return trunk or self.gaps in (["-", "-"], [".", "."]) or not (home and home.assigned)

    def _with_exit_code(self) -> Reading | None:
        """Most countries dial abroad with two zeros, and people write them where their own country doesn't."""
        if not self.digits.startswith("00") or not self.ends_apart or len(self.digits) < 10:
            return None
        number = parse_number("+" + self.digits[2:], self.plan.country)
        return (Sure.INTERNATIONAL, number.e164) if number and number.assigned else None

    def _at_home(self, listed: bool) -> Reading | None:
        """A number of the ad's own country, outside North America."""
        digits, plan = self.digits, self.plan
        if plan.is_north_american or (self.run.priced and (listed or digits.endswith("00"))) or self._is_code():
            return None
        number = parse_number(digits, plan.country)
        if not number or number.country_code != plan.code or (listed and ", " in self.gaps and not self.cued):
            return None
        if self._follows_area_code() or not self._is_tidy():
            return None
        fits = plan.fits(digits)
        # A national number that leads with a zero is often written without it, but so are many other figures.
        whole = len(digits) >= _SHORTEST_WHOLE and not self._is_other_figure() and not listed
        in_a_row = self.run.counts[-1] % len(digits) == 0 == self.run.counts[self.first] % len(digits)
        set_off = self.alone or in_a_row or (self.apart and (digits[0] == "0" or len(set(self.lengths)) <= 2))
        if not set_off or (not self.alone and listed) or (len(digits) < MIN_DIGITS and not fits):
            return None
        if number.assigned and (fits or whole or self.cued) and not (digits.endswith("00000") and not self.cued):
            return Sure.USUAL if fits or self.alone else Sure.ASSIGNED, number.e164
        return (Sure.WELL_FORMED, number.e164) if fits and (whole or self.cued) else None

    def _is_tidy(self) -> bool:
        """Whether the digits are one thing. Outside North America, nearly any nine or ten digits are in service."""
        forms, marks = self.forms, {gap.strip(" ") for gap in self.gaps}
        if self.cued or forms.count("word") > 2:
            return True
        if (forms[0] in _GUESSED and self.digits[0] != "0") or (forms[-1] in _GUESSED and self.gaps[-1]):
            return False
        if self.digits[0] == "0" or marks <= _USUAL_MARKS:
            return not ({". ", " "} <= set(self.gaps) or ("," in marks and len(marks) > 1 and not self.respelt))
        odd = marks - {""}
        odd = {mark for mark in odd if mark.isascii()}
        return len(odd) <= 1 and (self.spelled_out or not odd & {",", ";", "x"})

    def _follows_area_code(self) -> bool:
        """Whether the digits are the end of another country's number, as in "01 234567890" and "(11) 96123-4567"."""
        run = self.run
        if self.first != 1 or run.measured[0] or run.counts[1] > 5 or self.digits[0] == "0":
            return False
        return (run.pieces[0].form in ("figure", "word") and run.pieces[0].digits[0] == "0") or self.lengths == (5, 4)

    def _by_plan(self) -> Reading | None:
        """Reads an unusual grouping by the plan of the ad's country."""
        digits, lengths = self.digits, self.lengths
        if len(digits) < 10 and not (self.alone and (digits[0] == "0" or self.cued) and len(digits) >= _SHORTEST_WHOLE):
            return None
        number = parse_number(digits, self.plan.country)
        if not number or not (self._may_be_american() if number.country_code == "1" else self._is_tidy()):
            return None
        # Groups of one length in a longer row are a list, unless they are single digits.
        if number.assigned and (self.alone or self.cued or self.spelled_out or len(set(lengths)) > 2):
            return (Sure.WELL_FORMED if len(lengths) == 1 or digits[0] == "0" else Sure.ASSIGNED), number.e164
        if self.alone and (self.cued or self.spelled_out or self.respelt or (digits[0] == "0" and lengths[0] > 1)):
            return Sure.POSSIBLE, number.e164
        return None

    def _may_be_american(self) -> bool:
        """A Mexican, a Chinese or a Russian number has as many digits, in groups of its own."""
        if self.lengths == (3, 3, 2, 2) and self.first == 1 and self.run.pieces[0].digits in ("7", "8"):
            return False
        if set(self.forms) != {"figure"}:
            return not (self.lengths[0] >= _SHORTEST_WHOLE and len(self.lengths) > 1 and self.lengths[0] < 9)
        if len(self.digits) == 11 and len(self.lengths) > 1:
            return self.lengths[0] in (1, 4, 7) or len(self.lengths) > 3
        return self.lengths not in _NOT_NORTH_AMERICAN or self.gaps == [")"]

    def _abroad(self) -> Reading | None:
        """Another country's number, with its country code but no plus, or as Britain and North America write theirs."""
        digits, lengths = self.digits, self.lengths
        if not self.alone:
            return None
        if digits.startswith("00") and (reading := _international(digits[2:], self.plan)):
            return (Sure.INTERNATIONAL if lengths[0] <= 5 else Sure.POSSIBLE), reading[1]
        if digits[0] == "0" and digits[1] > "0" and 10 <= len(digits) <= 11:
            if not (
                self.cued
                or self.respelt
                or self.spelled_out
                or (lengths[0] > 1 and self.forms[0] == "figure")
                or self._has_phone_groups()
            ):
                return None
            return (Sure.ASSIGNED, "+44" + digits[1:]) if self._is_british() else (Sure.POSSIBLE, digits)
        number = parse_number("+" + digits, self.plan.country) if len(digits) > 10 else None
        if number and self._leads_with_code(number.country_code, number.assigned):
            return Sure.FOREIGN, number.e164
        if lengths == (10,) and digits[0] > "1" and self.plan.is_north_american:
            return Sure.BARE, "+1" + digits
        return None

    def _is_british(self) -> bool:
        """Of the national numbers with eleven digits, English text mostly holds British ones."""
        digits = self.digits
        if len(digits) != 11 or not _BRITISH.fullmatch(digits) or self.lengths == (6, 5):
            return False
        return digits.startswith("077009") or (
            _is_assigned("+44" + digits[1:]) and (digits[1] != "1" or self.lengths[-1] < 7 or len(self.lengths) == 1)
        )

    def _leads_with_code(self, code: str, assigned: bool) -> bool:
        if code == "1":
            return assigned and self._may_be_american()
        if self.groups[0] == code:
            return assigned or self.cued or (len(self.groups) < 5 and len(code) == 2)
        # Brazil and Italy lead with an area code that reads as a country's.
        return (
            (assigned or self.cued) and (len(self.groups) == 1 or self.spelled_out or self.respelt) and self._is_tidy()
        )

    def _could_be(self) -> Reading | None:
        """Digits that no plan at hand knows, but some country's might."""
        digits, lengths = self.digits, self.lengths
        if not self.alone:
            return None
        if len(lengths) == 1 and len(digits) >= 12:
            # A number with a price or an age run into it. Where it ends is a guess, so it links nothing.
            dialled = self.cued or digits[0] == "0" or any(_starts_with_number(digits, self.plan))
            return (Sure.COULD_BE, "") if dialled else None
        if self.cued:
            # With no area code, a number would link strangers in different cities.
            return self._bare() if len(digits) >= _SHORTEST_WHOLE else (Sure.COULD_BE, "")
        if len(digits) == MIN_DIGITS:
            return (Sure.COULD_BE, "") if self._looks_local() else None
        if not _SHORTEST_WHOLE <= len(digits) <= _LONGEST_NATIONAL or self.run.priced:
            return None
        even = self.spelled_out and not {"/", " "} <= set(self.gaps)
        if (
            self._is_other_figure()
            or self._is_code()
            or self._leads_to_measure()
            or not (even or self._has_phone_groups())
        ):
            return None
        # A time in seconds since 1970 has ten digits that lead with a one.
        is_serial = (lengths == (10,) and digits[0] == "1") or self.text.endswith("#", 0, self.start)
        return (Sure.COULD_BE, "") if is_serial else self._bare()

    def _leads_to_measure(self) -> bool:
        """Whether the groups share the unit of the last, or rise to a quantity after them: "128 256 512 1024 GB"."""
        if self.digits[0] == "0":
            return False
        values = [int(piece.digits) for piece in self.run.pieces[self.first : self.last + 2]]
        rises = len(values) > 2 and values == sorted(values) and self.run.measured[self.first + len(values) - 1]
        return rises or self.run.measured[self.last]

    def _bare(self) -> Reading:
        """A group that is a whole number by itself beats the same with a price or an age beside it."""
        has_whole = len(self.lengths) > 1 and max(self.lengths) >= _SHORTEST_WHOLE
        if has_whole and self.digits[0] != "0":
            return Sure.COULD_BE, ""
        return Sure.FOREIGN if has_whole else Sure.BARE, self.digits

    def _has_phone_groups(self) -> bool:
        """Whether the groups, and the marks between them, are such as some country writes a number in."""
        lengths, dialled = self.lengths, self.digits[0] == "0"
        if self.forms[0] in _GUESSED or self.forms[-1] in _GUESSED or (self.forms[0] == "word" and not self.respelt):
            return False
        if not dialled and not self.respelt:
            few = len(lengths) <= (5 if lengths[0] == 1 else 4) and 1 not in lengths[3:]
            if not few or (len(self.digits) > 9 and lengths[-1] < 3 and lengths[-3:] != (3, 2, 2)) or lengths == (6, 5):
                return False
        marks = {gap.strip(" ") for gap in self.gaps}
        if marks <= _USUAL_MARKS or (dialled and marks <= {"", "-", "/"}):
            return ". " not in self.gaps
        odd = marks - {""}
        return (
            len(odd) == 1
            and len(lengths) > 2
            and not odd & {",", "x", "×", "X", "\n", ":"}
            and (odd != {"/"} or "" not in marks)
        )

    def _is_other_figure(self) -> bool:
        return signs.is_other_figure(self.groups, [gap for gap in self.gaps if gap])

    def _is_code(self) -> bool:
        """Whether the digits are a part of a word such as `AB12345678`."""
        before = self.text[max(0, self.start - 40) : self.start][::-1]
        head, tail = _LETTERS_AND_DIGITS.match(before), _LETTERS_AND_DIGITS.match(self.text, self.end, self.end + 40)
        word = (head[0][::-1] if head else "") + self.text[self.start : self.end] + (tail[0] if tail else "")
        return _CODE.fullmatch(word) is not None and not self.cued

    def _looks_local(self) -> bool:
        """Whether seven digits are written as a local number is, and not as a sum or a range such as `950-1100`."""
        if self.spelled_out:
            return True
        if self._is_other_figure() or self._is_code() or self.run.priced or self.respelt or self.digits.endswith("00"):
            return self.lengths == (3, 4) and self.groups[1][0] == "0"
        return self.lengths in _LOCAL_GROUPS and set(self.gaps) <= {"-", " ", "."}


def _is_assigned(international: str) -> bool:
    number = parse_number(international, "US")
    return bool(number and number.assigned)


def _international(digits: str, plan: Plan) -> Reading | None:
    if len(digits) == 11 and digits[0] == "1":
        return Sure.INTERNATIONAL_ASSIGNED, "+" + digits
    number = parse_number("+" + digits, plan.country)
    if not number or not (number.assigned or len(digits) > 8):
        return None
    return Sure.INTERNATIONAL_ASSIGNED if number.assigned else Sure.INTERNATIONAL, number.e164


def _starts_with_number(digits: str, plan: Plan) -> list[bool]:
    numbers = [parse_number(digits[:length], plan.country) for length, _ in plan.shapes]
    return [bool(number and number.assigned) for number in numbers]
