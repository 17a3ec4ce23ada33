"""Finds phone numbers: collects runs of digits in any spelling, then picks the stretches that read as a number."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from adwatch.models.masking.digits import INTERLEAVED, Piece
from adwatch.models.masking.numbering import is_north_american, parse_number
from adwatch.models.masking.phone_signs import CUE, OTHER_NUMBER, PRICED, QUANTITY, TAKES_NUMBER, is_list
from adwatch.models.masking.runs import MAX_GAP, find_runs
from adwatch.models.masking.spans import Pattern, Span

# A local number, and the limit of E.164 with an exit code.
MIN_DIGITS, MAX_DIGITS = 7, 17

# Digits in a run that is still searched at every change of spelling: several numbers and some prices.
_LONGEST_ROW = 60
_NORTH_AMERICAN = ("US", "CA")
_USUAL_GROUPS = ((3, 3, 4), (6, 4), (3, 7))
_DRAWN_DIGIT = Pattern(r"""
    (?<=\d)[|!]{1,3}(?=[\d\ -]) | (?<=[\d\ -])[|!]{1,3}(?=\d) | \(\)(?=\d) | (?<=\d)(?:\(\)|<3)
    | (?<=\d)@(?=\d) | (?<=\d{3}[\ .-])@(?=\d{3}\b)""")
_DRAWN = {"()": "O ", "<3": "<>", "@": "O"}
# The "four" of "last four" counts digits, and is none.
_GROUP_NAME = Pattern(r"\b(?:first|next|middle|last)\ (?:three|four|[34])\b")
_VANITY = re.compile(r"\b(?:1-8(\d)\1-(?:[A-Z\d]-?){6,9}[A-Z\d]|(?:1-)?\d{3}([-.])\d{3}\2[A-Z\d]{4})\b")
_KEYPAD = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "22233344455566677778889999")
_PLUS = Pattern(r"(?: \(?\+ | \b(?:plus|mas) ) [\ (]{0,2} \Z")
_CURRENCY = "$£€"
_PLACEHOLDER = re.compile(r"\+?\d{0,3}?(?:(\d)\1{8,}|0?1234567890?|9876543210)")


class _Candidate(NamedTuple):
    score: int
    first: int
    last: int
    span: Span


def find_phones(text: str, region: str) -> list[Span]:
    """The numbers in a text, which may overlap. Those that give a token come first."""
    spans = _find(text, region)
    # A bar may part two groups or stand for a one. Parting comes first.
    drawn = _DRAWN_DIGIT.re.sub(lambda mark: _DRAWN.get(mark[0], "l" * len(mark[0])), text)
    drawn = INTERLEAVED.re.sub(lambda number: "*".join(number[0][::2]), drawn)
    drawn = _GROUP_NAME.re.sub(lambda name: "*" * len(name[0]), drawn)
    if drawn != text:
        spans += _find(drawn, region)
    return sorted(spans, key=lambda span: not span.value)


def find_vanity_numbers(text: str, region: str) -> Iterator[Span]:
    """Numbers with letters for keys, as in 1-800-FLOWERS."""
    for found in _VANITY.finditer(text):
        keys = re.sub(r"\W", "", found[0]).translate(_KEYPAD).removeprefix("1")[:10]
        if region in _NORTH_AMERICAN and re.search("[A-Z]", found[0]) and is_north_american(keys):
            yield Span(*found.span(), "phone", "+1" + keys)


def _find(text: str, region: str) -> list[Span]:
    runs = list(find_runs(text))
    spans = [span for run in runs if len(_digits(run)) >= MIN_DIGITS for span in _Run(text, run, region).phones()]
    return [*spans, *_interrupted(text, runs)] if region in _NORTH_AMERICAN else spans


def _digits(pieces: list[Piece]) -> str:
    return "".join([piece.digits for piece in pieces])


def _interrupted(text: str, runs: list[list[Piece]]) -> Iterator[Span]:
    """Numbers with a few words between their groups, as in "702 babe 555 last four are 0143"."""
    runs = [run for run in runs if len(_digits(run)) > 2]
    for parts in (runs[at : at + count] for at in range(len(runs)) for count in (2, 3)):
        groups = list(map(_digits, parts))
        if tuple(map(len, groups)) not in _USUAL_GROUPS:
            continue
        start, end = parts[0][0].start, parts[-1][-1].end
        between = [text[left[-1].end : right[0].start] for left, right in pairwise(parts)]
        if any(len(words) > MAX_GAP or re.search(r"[a-z][.!?]\s|s,", words) for words in between):
            continue
        # Prices and years are what else stands like this.
        if groups[-1][0] != "0" and all(int(group) % 5 == 0 for group in groups):
            continue
        if sum(group[-1] == "0" for group in groups) > 1 or groups[-1][:2] in ("19", "20") or groups[-1][-2:] == "00":
            plausible = CUE.before(text, start)
        else:
            plausible = not QUANTITY.re.search(text, max(0, start - 2), end + 10)
        number = parse_number("".join(groups), "US") if plausible else None
        if number and number.assigned:
            yield Span(start, end, "phone", number.e164, disguised=True)


class _Run:
    """Pieces in a row, which may hold several phone numbers and other numbers beside them."""

    def __init__(self, text: str, pieces: list[Piece], region: str) -> None:
        self.text, self.region = text, region
        self.pieces = pieces
        self.gaps = [text[left.end : right.start] for left, right in pairwise(pieces)]
        self.counts = list(accumulate((len(piece.digits) for piece in pieces), initial=0))
        quantities = QUANTITY.re.finditer(text, max(0, pieces[0].start - 2), pieces[-1].end + 10)
        measured = {position for quantity in quantities for position in range(*quantity.span())}
        self.measured = [piece.start in measured for piece in pieces]
        if self.counts[-1] - len(pieces[0].digits) >= 10 and TAKES_NUMBER.before(text, pieces[0].start):
            self.measured[0] = True
        self.cued = CUE.before(text, pieces[0].start)
        self.priced = PRICED.before(text, pieces[0].start)
        self.guesses = list(accumulate((piece.form in ("look", "sound") for piece in pieces), initial=0))

    def phones(self) -> list[Span]:
        taken = [False] * len(self.pieces)
        spans = []
        for candidate in sorted(self._candidates(), key=lambda candidate: (-candidate.score, candidate.first)):
            stretch = slice(candidate.first, candidate.last + 1)
            if not any(taken[stretch]):
                taken[stretch] = [True] * len(taken[stretch])
                spans.append(candidate.span)
        return spans

    def _candidates(self) -> Iterator[_Candidate]:
        for first in range(len(self.pieces)):
            if not self._may_start(first):
                continue
            for last in range(first, min(first + MAX_DIGITS, len(self.pieces))):
                count = self.counts[last + 1] - self.counts[first]
                if count > MAX_DIGITS:
                    break
                written = count - (self.guesses[last + 1] - self.guesses[first])
                if count >= MIN_DIGITS and written >= 3 and (candidate := self._judge(first, last)):
                    yield candidate

    def _may_start(self, first: int) -> bool:
        """In a long, even row of short groups, a number starts only near the front or where one before it would end."""
        piece = self.pieces[first]
        glued = self.text[max(0, piece.start - 1) : piece.start].isalpha()
        if glued and piece.form == "word" and piece.digits == "1" and (not first or self.gaps[first - 1]):
            # The end of "phone" or "anyone".
            return False
        if first <= 2 or len(piece.digits) > 2 or self.counts[first] % 10 == 0:
            return True
        if self.counts[-1] > _LONGEST_ROW:
            return self.gaps[first - 1] not in self.gaps[first : first + 4] and piece.form in ("figure", "word")
        before = first - 1
        changes = (
            self.gaps[first : first + 1] != [self.gaps[before]] or self.pieces[first].form != self.pieces[before].form
        )
        return changes or self.measured[before] or len(self.pieces[before].digits) != len(self.pieces[first].digits)

    def _stands_apart(self, inner: int, outer: int, gaps: list[str]) -> bool:
        """Whether a number's outermost piece is set off from its neighbour in the run, if it has one."""
        if not 0 <= outer < len(self.pieces):
            return True
        neighbour, gap = self.pieces[outer], self.gaps[min(inner, outer)]
        if neighbour.form in ("look", "sound", "repeat") or len(self.pieces[inner].digits) == 10:
            return True
        other_form = (neighbour.form == "word") != (self.pieces[inner].form == "word")
        return bool(gap) and (gap not in gaps or self.measured[outer] or other_form)

    def _judge(self, first: int, last: int) -> _Candidate | None:
        pieces, gaps = self.pieces[first : last + 1], self.gaps[first:last]
        forms = [piece.form for piece in pieces]
        digits = _digits(pieces)
        if "repeat" in forms or ("sound" in forms and forms.count("word") < 3):
            return None
        groups = "".join(
            [" " * bool(gap) + piece.digits for gap, piece in zip(["", *gaps], pieces, strict=True)]
        ).split()
        apart = self._stands_apart(first, first - 1, gaps) + self._stands_apart(last, last + 1, gaps)
        start, end = pieces[0].start, pieces[-1].end
        plus = _PLUS.re.search(self.text, max(0, start - 7), start)
        # A quantity may follow a whole number, but "123 hours" ends one that is short without it.
        short = len(digits) - len(pieces[-1].digits) < 11 and self._only_ends_measured(first, last)
        reading = self._international(digits) if plus and (short or not self.measured[last]) else None
        if plus and reading:
            start = plus.start()
        else:
            reading = self._national(first, last, digits, groups, apart)
        if reading is None:
            return None
        strength, number = reading
        if self.text[start - 1 : start] in ("(", "[", "{") and any(mark in self.text[start:end] for mark in ")]}"):
            start -= 1
        odd_gaps = any(gap.strip(" \xa0-./()") for gap in gaps)
        disguised = odd_gaps or set(forms) != {"figure"} or sum(len(group) == 1 for group in groups) > 2
        disguised |= number.startswith("+1") and len(groups) > 1 and len(groups[-1]) not in (4, 7)
        span = Span(start, end, "phone", "" if _PLACEHOLDER.fullmatch(number) else number, disguised)
        loose_ends = (forms[0] in ("look", "sound")) + (forms[-1] in ("look", "sound"))
        return _Candidate(10 * strength + 6 * apart - 3 * loose_ends + len(digits) // 3, first, last, span)

    def _international(self, digits: str) -> tuple[int, str] | None:
        if len(digits) == 11 and digits[0] == "1":
            return 9, "+" + digits
        number = parse_number("+" + digits, self.region) if len(digits) > 8 else None
        return number and (8 + number.assigned, number.e164)

    def _national(self, first: int, last: int, digits: str, groups: list[str], apart: int) -> tuple[int, str] | None:
        """How surely digits with no plus are a phone number, and its canonical form. A cue lowers the bar."""
        start = self.pieces[first].start
        gaps = self.gaps[first:last]
        if start and self.text[start - 1] in _CURRENCY and len(groups[0]) < 10:
            no_price = list(map(len, groups)) == [3, 3, 4] and (groups[2][0] == "0" or gaps == ["-", "-"])
            if not no_price:
                return None
        cued = self.cued and self.counts[first] <= 1
        trunk = len(digits) == 11 and digits[0] == "1" and self.pieces[first].form != "look"
        lengths = tuple(map(len, " ".join(groups)[trunk:].split()))
        spelled = any(piece.form == "word" for piece in self.pieces[first + 1 : last])
        measured = any(self.measured[first : last + 1]) and not (spelled and len(digits) == self.counts[-1])
        dialled = cued or any(group[0] == "0" for group in groups)
        if self.measured[last] and self._ends_before_unit(first, last, lengths, dialled):
            measured = False
        elif (
            self.measured[last] and groups[-1][0] != "0" and all(gap.strip().lower() in ("x", "×", "") for gap in gaps)
        ):
            return None
        # The first piece doesn't count: "Columbus OH 43215-2207" is no disguise.
        respelt = any(piece.form != "figure" for piece in self.pieces[first + 1 : last + 1])
        listed = is_list(groups, gaps, self.priced) and not (respelt and "0" in groups[1:-1])
        usual = lengths in _USUAL_GROUPS and (digits[trunk] > "1" or cued) and (cued or not listed)
        if usual and self.region in _NORTH_AMERICAN and digits[trunk] > "0" and (lengths == (3, 3, 4) or not measured):
            return 7, "+1" + digits[trunk:]
        doubtful = measured or (listed and not (cued and len(digits) >= 10)) or not apart
        if doubtful and self.counts[-1] % 10 == 0 and len(groups) == 10 == len(digits):
            doubtful = measured or listed
        if not doubtful and not OTHER_NUMBER.before(self.text, start):
            reading = self._by_plan(digits, groups, cued, apart == 2, respelt)
            if reading:
                return reading
        if usual and lengths == (3, 3, 4):
            return 3, "+1" + digits[trunk:]
        return (1, "") if gaps == ["-", "-"] and list(map(len, groups)) == [3, 3, 4] and not listed else None

    def _ends_before_unit(self, first: int, last: int, lengths: tuple[int, ...], dialled: bool) -> bool:
        """Whether a group that reads as a quantity only completes a number, as in "817 555 01 28 ft worth"."""
        if not self._only_ends_measured(first, last):
            return False
        spelled_out = len(lengths) >= MIN_DIGITS
        if self.pieces[first].digits[0] == "0":
            # Another country's national form.
            return (
                sum(lengths) in (10, 11) and (lengths[-1] > 2 or spelled_out) and sum(lengths[:-1]) < 10 + spelled_out
            )
        whole = sum(lengths) == 10 and 6 in accumulate(lengths)
        return whole and (dialled or spelled_out or (lengths[0] == 3 and len(lengths) > 3))

    def _only_ends_measured(self, first: int, last: int) -> bool:
        """Whether the last piece reads as a quantity, but is joined to the others as a number's groups are."""
        return last > first and not any(self.measured[first:last]) and not self.gaps[last - 1].strip(" .-")

    def _by_plan(
        self, digits: str, groups: list[str], cued: bool, alone: bool, respelt: bool
    ) -> tuple[int, str] | None:
        """Reads an unusual grouping, or another country's number, by the numbering plans."""
        if not alone and len(digits) < 10:
            return None
        spelled_out = len(groups) >= MIN_DIGITS
        number = parse_number(digits, self.region) if len(digits) >= 10 or digits[0] == "0" or cued else None
        # Groups of one length in a longer row are a list, unless they are single digits.
        if number and number.assigned and (alone or cued or spelled_out or len(set(map(len, groups))) > 2):
            return (6 if len(groups) == 1 or digits[0] == "0" else 5), number.e164
        if not alone:
            return None
        if number and (cued or spelled_out or respelt or (digits[0] == "0" and len(groups[0]) > 1)):
            return 4, number.e164
        if digits.startswith("00") and (reading := self._international(digits[2:])):
            return (8 if len(groups[0]) <= 5 else 4), reading[1]
        if (
            digits[0] == "0"
            and digits[1] > "0"
            and 10 <= len(digits) <= 11
            and (cued or respelt or spelled_out or len(groups[0]) > 1)
        ):
            # Another country's national form. Of those with eleven digits, English text mostly holds British ones.
            return (5, "+44" + digits[1:]) if len(digits) == 11 else (4, digits)
        abroad = parse_number("+" + digits, self.region) if len(digits) > 10 else None
        if abroad and (
            cued
            or (abroad.assigned and len(groups[0]) != 3)
            or (groups[0] == abroad.country_code and len(groups) < 5 and len(groups[0]) == 2)
        ):
            return 3, abroad.e164
        if len(digits) == 10 and len(groups) == 1 and digits[0] > "1":
            return 2, "+1" + digits
        if len(groups) == 1 and 12 <= len(digits) <= 15:
            # A number with a price or an age run into it. Where it ends is a guess, so it links nothing.
            start = parse_number(digits[:10], self.region)
            return (1, "") if cued or digits[0] == "0" or (start and start.assigned) else None
        # With no area code, a number would link strangers in different cities.
        local = len(digits) == MIN_DIGITS and (spelled_out or (len(groups[0]) == 3 and self._looks_local(groups)))
        return (1, digits if len(digits) >= 10 else "") if cued or local else None

    def _looks_local(self, groups: list[str]) -> bool:
        """Whether the run is just `555-0143`, and no range such as `950-1100`."""
        if len(self.gaps) != 1 or len(groups) != 2 or groups[0] < "2":
            return False
        return groups[1][0] == "0" or (self.gaps == ["-"] and int(groups[1]) > 4 * int(groups[0]))
