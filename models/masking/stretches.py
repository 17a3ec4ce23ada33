"""A run of digits, a stretch of it, and what their groups and gaps look like."""

import re
from functools import cached_property
from itertools import accumulate, pairwise

from adwatch.models.masking import phone_signs as signs
from adwatch.models.masking.digits import Piece
from adwatch.models.masking.numbering import MIN_DIGITS, Plan
from adwatch.models.masking.vocabulary import listed, one_of

# Other countries' groups, and a whole number beside a price or an age.
_NOT_NORTH_AMERICAN = ((2, 4, 4), (2, 8), (8, 2), (1, 9), (1, 8, 1))
_LOCAL_GROUPS = ((7,), (3, 4), (3, 2, 2), (2, 2, 3), (2, 5), (2, 3, 2))
_USUAL_MARKS = {"", "-", ".", "(", ")", ")-"}
_AND = listed("words.and")
_OR = re.compile(one_of("words.or"))
GUESSED = ("look", "sound")
# A random code, or a few capitals before its number.
_CODE = re.compile(r"(?=.*[a-f].*[a-f])[\da-f]+|[A-Z]{1,3}\d+[A-Z]{0,3}|(?:[A-Z]*\d+[A-Z]+){2,}\d*")
_LETTERS_AND_DIGITS = re.compile(r"[A-Za-z\d]*")
# The shortest number that is a country's own without an area code, and the longest as written at home.
SHORTEST_WHOLE, LONGEST_NATIONAL = 8, 13
_LONGEST_USUAL = 11


class Run:
    """Pieces in a row, which may hold several phone numbers and other numbers beside them."""

    def __init__(self, text: str, pieces: list[Piece], plan: Plan) -> None:
        self.text, self.pieces, self.plan = text, pieces, plan
        self.gaps = [text[left.end : right.start] for left, right in pairwise(pieces)]
        self.counts = list(accumulate((len(piece.digits) for piece in pieces), initial=0))
        quantities = signs.QUANTITY.re.finditer(text, max(0, pieces[0].start - 4), pieces[-1].end + 12)
        measured = {position for quantity in quantities for position in range(*quantity.span())}
        self.measured = [piece.start in measured for piece in pieces]
        rest = self.counts[-1] - len(pieces[0].digits)
        # What is left must be a whole number, or a postcode.
        if rest >= min([length - zero for length, zero in plan.shapes], default=0) or (len(pieces), rest) == (2, 5):
            self.measured[0] |= (
                len(pieces[0].digits) < 5
                and pieces[0].digits[0] != "0"
                and signs.takes_one_number(text, pieces[0].start)
            )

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
        whole = len(neighbour.digits) >= SHORTEST_WHOLE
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
        self.apart = self.apart or int(self.is_shaped())
        self.alone = self.apart == 2
        # The first piece doesn't count: "Columbus OH 43215-2207" is no disguise.
        self.respelt = any(form != "figure" for form in self.forms[1:])
        self.spelled_out = len(self.groups) >= MIN_DIGITS

    def is_shaped(self) -> bool:
        """Whether the groups are those of a Spanish, a French or a Cuban number, which shows even in a longer row."""
        counts, lengths = self.run.counts, self.lengths
        if lengths == (2, 2, 2, 2):
            return counts[-1] == 16 and counts[self.first] % 8 == 0
        return len(set(self.gaps)) == 1 and (lengths == (3, 3, 3) or (lengths == (2,) * 5 and self.digits[0] == "0"))

    @property
    def cued(self) -> bool:
        return self.run.counts[self.first] <= 1 and self.run.cued

    def ends_in_or(self) -> bool:
        """Whether the first or last zero is the Spanish "o" between two numbers."""
        pieces, ends = self.run.pieces, (self.first, self.last)
        between = [at for at in ends if 0 < at < len(pieces) - 1 and self.run.gaps[at - 1 : at + 1] == [" ", " "]]
        return (
            self.forms.count("figure") == len(self.forms) - 1
            and not self.spelled_out
            and any(_OR.fullmatch(self.text, pieces[at].start, pieces[at].end) for at in between)
        )

    def is_disguised(self, number: str) -> bool:
        if any(gap.strip(" -./()") for gap in self.gaps) or set(self.forms) != {"figure"} or self.lengths.count(1) > 2:
            return True
        return number.startswith("+1") and len(self.groups) > 1 and self.lengths[-1] not in (4, 7)

    def is_labelled(self) -> bool:
        """Whether a label such as "ISBN" stands before the stretch, or before groups that hyphens join to it."""
        joined = self.first < 4 and set(self.run.gaps[: self.first]) == {"-"}
        return signs.is_labelled(self.text, self.run.pieces[0].start if joined else self.start)

    def may_follow_sentence(self) -> bool:
        """Whether labelled digits could as well be a phone number after a sentence's last word."""
        sized = self.alone and SHORTEST_WHOLE <= len(self.digits) <= _LONGEST_USUAL and not self.is_other_figure()
        dialled = self.digits[0] != "0" or self.plan.fits(self.digits)
        return sized and dialled and self.forms[0] == "figure" and signs.may_only_mention_label(self.text, self.start)

    def is_round_sum(self) -> bool:
        """Whether the digits end as prices do. One price that is as long as a phone number ends in thousands."""
        return self.digits.endswith("000" if len(self.groups) == 1 or self.lengths == (3, 3, 3) else "0")

    def is_in_series(self) -> bool:
        """Whether the digits are among model years or model numbers, as in "07 08 09 10 11" and "206 207 307 308"."""
        length = self.lengths[-1]
        if len(self.groups) < 3 or not 2 <= length <= 4 or self.respelt or self.run.cued:
            return False
        row = self.run.pieces[max(0, self.first - 2) : self.last + 3]
        values = [int(piece.digits) for piece in row if len(piece.digits) == length]
        if length == 2:
            return len(values) > 3 and all((later - earlier) % 100 == 1 for earlier, later in pairwise(values))
        return len(values) > 6 - length and values == sorted(set(values)) and values[-1] < 2 * values[0]

    def is_price(self) -> bool:
        if not self.start or self.text[self.start - 1] not in signs.CURRENCY:
            return False
        if self.lengths[0] >= SHORTEST_WHOLE and not self.digits.endswith("000"):
            return False
        if self.text[max(0, self.start - 2)].isdigit() and len(self.digits) >= SHORTEST_WHOLE:
            # The sign ends the price before: "150€612555014".
            return False
        return not (self.lengths == (3, 3, 4) and (self.groups[2][0] == "0" or self.gaps == ["-", "-"]))

    def joins_dimensions(self) -> bool:
        """Whether the groups end one size and start the next, as in "1920x1080 2560x1440"."""
        outer = self.run.gaps[max(0, self.first - 1) : self.first] + self.run.gaps[self.last : self.last + 1]
        return self.lengths == (4, 4) and any(gap in ("x", "×") for gap in outer)

    def is_part_of_list(self) -> bool:
        """Whether commas part the groups, and more numbers of the same list stand beside them."""
        if self.alone or set(self.gaps) != {", "} or self.spelled_out or self.respelt:
            return False
        return not any(group[0] == "0" for group in self.groups)

    def is_measured(self, lengths: tuple[int, ...]) -> bool | None:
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
        if not self.only_ends_measured():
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

    def only_ends_measured(self) -> bool:
        """Whether the last piece reads as a quantity, but is joined to the others as a number's groups are."""
        return bool(self.gaps) and not any(self.run.measured[self.first : self.last]) and not self.gaps[-1].strip(" .-")

    def is_enumeration(self) -> bool:
        """Whether plain figures are joined as scores or sums are: "6-4, 7-5" and "5 800 et 14 000"."""
        marks = {gap.strip(" ") for gap in self.gaps}
        mixed = any("," in mark for mark in marks) and any("-" in mark for mark in marks)
        return "word" not in self.forms and (mixed or ("" in marks and not marks.isdisjoint(_AND)))

    def is_tidy(self) -> bool:
        """Whether the digits are one thing. Outside North America, nearly any nine or ten digits are in service."""
        forms, marks = self.forms, {gap.strip(" ") for gap in self.gaps}
        if self.cued or forms.count("word") > 2:
            return True
        if (forms[0] in GUESSED and self.digits[0] != "0") or (forms[-1] in GUESSED and self.gaps[-1]):
            return False
        if self.is_enumeration():
            return False
        if self.digits[0] == "0" or marks <= _USUAL_MARKS:
            return not ({". ", " "} <= set(self.gaps) or ("," in marks and len(marks) > 1 and not self.respelt))
        odd = {mark for mark in marks if mark and mark.isascii()}
        return len(odd) <= 1 and (self.spelled_out or self.lengths == (3, 3, 3) or not odd & {",", ";", "x"})

    def follows_area_code(self) -> bool:
        """Whether the digits are the end of another country's number, as in "01 234567890" and "(11) 96123-4567"."""
        run = self.run
        if self.first != 1 or run.measured[0] or run.counts[1] > 5 or self.digits[0] == "0":
            return False
        return (run.pieces[0].form in ("figure", "word") and run.pieces[0].digits[0] == "0") or self.lengths == (5, 4)

    def may_be_american(self) -> bool:
        """A Mexican, a Chinese or a Russian number has as many digits, in groups of its own."""
        if (
            self.lengths == (3, 3, 2, 2)
            and self.first == 1
            and self.run.pieces[0].digits == "8"
            and "(" in self.run.gaps[0]
        ):
            return False
        if set(self.forms) != {"figure"}:
            return not (self.lengths[0] >= SHORTEST_WHOLE and len(self.lengths) > 1 and self.lengths[0] < 9)
        if len(self.digits) == 11 and len(self.lengths) > 1:
            return self.lengths[0] in (1, 4, 7) or len(self.lengths) > 3
        return self.lengths not in _NOT_NORTH_AMERICAN or self.gaps == [")"]

    def leads_to_measure(self) -> bool:
        """Whether the groups share the unit of the last, or rise to a quantity after them: "128 256 512 1024 GB"."""
        if self.digits[0] == "0":
            return False
        values = [int(piece.digits) for piece in self.run.pieces[self.first : self.last + 2]]
        rises = len(values) > 2 and values == sorted(values) and self.run.measured[self.first + len(values) - 1]
        return rises or self.run.measured[self.last]

    def has_phone_groups(self) -> bool:
        """Whether the groups, and the marks between them, are such as some country writes a number in."""
        lengths, dialled = self.lengths, self.digits[0] == "0"
        if self.forms[0] in GUESSED or self.forms[-1] in GUESSED or (self.forms[0] == "word" and not self.respelt):
            return False
        if self.forms.count("word") > 2:
            return True
        # Russia and its neighbours dial an eight where others dial a zero.
        if not (dialled or self.respelt or (self.groups[0] == "8" and lengths[-2:] == (2, 2))):
            few = len(lengths) <= (5 if lengths[0] == 1 else 4) and 1 not in lengths[3:]
            if not few or (len(self.digits) > 9 and lengths[-1] < 3 and lengths[-3:] != (3, 2, 2)) or lengths == (6, 5):
                return False
        marks = {gap.strip(" ") for gap in self.gaps}
        if marks <= _USUAL_MARKS or (dialled and marks <= {"", "-", "/"}):
            # Some sites put a space after every full stop.
            return ". " not in self.gaps or (set(self.gaps) == {". "} and len(lengths) > 2 and min(lengths) > 1)
        odd = marks - {""}
        return (
            len(odd) == 1
            and len(lengths) > 2
            and not odd & {",", ";", "x", "×", "X", "\n", ":", *_AND}
            and (odd != {"/"} or "" not in marks)
        )

    def is_other_figure(self) -> bool:
        if self.lengths == (5, 4) and not self.plan.is_north_american:
            # A Brazilian mobile without its area code, which elsewhere is a postcode.
            return False
        return signs.is_other_figure(self.groups, [gap for gap in self.gaps if gap])

    def is_code(self) -> bool:
        """Whether the digits are a part of a word such as `AB12345678`."""
        before = self.text[max(0, self.start - 40) : self.start][::-1]
        head, tail = _LETTERS_AND_DIGITS.match(before), _LETTERS_AND_DIGITS.match(self.text, self.end, self.end + 40)
        word = (head[0][::-1] if head else "") + self.text[self.start : self.end] + (tail[0] if tail else "")
        return _CODE.fullmatch(word) is not None and not self.cued

    def looks_local(self) -> bool:
        """Whether seven digits are written as a local number is, and not as a sum or a range such as `950-1100`."""
        if self.spelled_out:
            return not self.is_enumeration()
        if self.is_other_figure() or self.is_code() or self.run.priced or self.respelt or self.digits.endswith("00"):
            return self.lengths == (3, 4) and self.groups[1][0] == "0"
        return self.lengths in _LOCAL_GROUPS and set(self.gaps) <= {"-", " ", "."}
