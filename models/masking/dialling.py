"""Judges whether a stretch of digits is a phone number, and which.

Whatever could be a number in any country is one. The ad's country decides only the canonical form: where no country's
plan clearly fits, that is the digits as written, which equal digits share and no international number has.
"""

import re
from enum import IntEnum
from typing import NamedTuple

from adwatch.models.masking import phone_signs as signs
from adwatch.models.masking.numbering import MIN_DIGITS, Plan, parse_number
from adwatch.models.masking.spans import Pattern, Span
from adwatch.models.masking.stretches import GUESSED, LONGEST_NATIONAL, SHORTEST_WHOLE, Stretch
from adwatch.models.masking.vocabulary import one_of

NORTH_AMERICAN_GROUPS = ((3, 3, 4), (6, 4), (3, 7))
_PLUS = Pattern(rf"(?: \(?\+ | \b{one_of('numbers.plus')} ) [\ (]{{0,2}} \Z")
_STAND_IN = re.compile(r"\+?\d{0,3}?(\d)\1{7,}|(?:\+?1)?(?:0?1234567(?:8|890?)|9876543210)")
# Britain's mobiles for fiction are in no table of assigned numbers.
_BRITISH = re.compile(r"0(?:7[1-9]|[12])\d+")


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


def judge(stretch: Stretch) -> Candidate | None:
    if "repeat" in stretch.forms or stretch.ends_in_or():
        return None
    start, run = stretch.start, stretch.run
    plus = _PLUS.re.search(stretch.text, max(0, start - 7), start)
    # A quantity may follow a whole number, but "123 hours" ends one that is short without it.
    short = len(stretch.digits) - len(stretch.pieces[-1].digits) < 11 and stretch.only_ends_measured()
    reading = _after_plus(stretch, plus[0]) if plus and (short or not run.measured[stretch.last]) else None
    if plus and reading:
        start = plus.start()
    else:
        reading = _national(stretch)
    if reading is None or ("sound" in stretch.forms and not _sounds_are_meant(stretch, reading[0])):
        return None
    sure, number = reading
    if stretch.text[start - 1 : start] in ("(", "[", "{") and any(
        mark in stretch.text[start : stretch.end] for mark in ")]}"
    ):
        start -= 1
    links = not _STAND_IN.fullmatch(number) and (bool(plus) or not stretch.is_in_series())
    span = Span(start, stretch.end, "phone", number if links else "", stretch.is_disguised(number))
    loose_ends = (stretch.forms[0] in GUESSED) + (stretch.forms[-1] in GUESSED)
    score = 10 * sure + 6 * stretch.apart - 3 * loose_ends + len(stretch.digits) // 3
    return Candidate(score, sure, stretch.first, stretch.last, span)


def _sounds_are_meant(stretch: Stretch, sure: Sure) -> bool:
    """Whether "to" or "for" is a digit here: among number words, or inside what is surely a phone number."""
    words, inside = stretch.forms.count("word"), "sound" not in (stretch.forms[0], stretch.forms[-1])
    if words >= 3:
        return True
    singles = stretch.lengths.count(1) - stretch.forms.count("sound")
    beside = zip([" ", *stretch.gaps], stretch.forms, [*stretch.gaps, " "], strict=True)
    glued = all(not (left and right) for left, form, right in beside if form == "sound")
    return (
        sure >= Sure.ASSIGNED and stretch.alone and (words >= 2 or glued or (inside and stretch.cued and singles >= 2))
    )


def _after_plus(stretch: Stretch, plus: str) -> Reading | None:
    digits = stretch.digits
    if reading := _international(digits, stretch.plan):
        return reading
    # No plan knows it. Ten of its digits must not pass for a number of the ad's own country.
    unknown = stretch.ends_apart and plus.endswith("+") and 12 <= len(digits) <= 15 and not stretch.respelt
    return (Sure.USUAL, f"+{digits}") if unknown and digits[0] > "1" and ". " not in stretch.gaps else None


def _national(stretch: Stretch) -> Reading | None:
    """Reads digits with no plus. A cue lowers the bar."""
    digits, groups, run = stretch.digits, stretch.groups, stretch.run
    if stretch.is_price() or stretch.is_part_of_list() or stretch.joins_dimensions():
        return None
    trunk = len(digits) == 11 and digits[0] == "1" and stretch.forms[0] != "look"
    lengths = tuple(map(len, " ".join(groups)[trunk:].split()))
    measured = stretch.is_measured(lengths)
    if measured is None:
        return None
    listed = signs.is_list(groups, stretch.gaps, run.priced) and not (stretch.respelt and "0" in groups[1:-1])
    usual = lengths in NORTH_AMERICAN_GROUPS and (digits[trunk] > "1" or stretch.cued) and (not listed or stretch.cued)
    american = "+1" + digits[trunk:]
    if stretch.plan.is_north_american:
        if usual and digits[trunk] > "0" and (lengths == (3, 3, 4) or not measured):
            return Sure.USUAL, american
    elif usual and lengths == (3, 3, 4) and _is_written_as_american(stretch, american, trunk):
        return Sure.USUAL, american
    if not measured and not stretch.is_labelled():
        doubtful = (listed and not (stretch.cued and len(digits) >= SHORTEST_WHOLE)) or not stretch.apart
        if doubtful and run.counts[-1] % 10 == 0 and len(groups) == 10 == len(digits):
            doubtful = listed
        reading = _with_exit_code(stretch) or _at_home(stretch, listed)
        if reading := reading or (None if doubtful else _by_plan(stretch) or _abroad(stretch) or _could_be(stretch)):
            return reading
    elif (
        not measured
        and stretch.alone
        and len(groups) > 2
        and stretch.plan.fits(digits)
        and (home := _at_home(stretch, listed))
    ):
        # The label may end the clause before: "send the serial number 612 555 014".
        return home
    elif not measured and not listed and stretch.may_follow_sentence():
        return Sure.COULD_BE, ""
    if usual and lengths == (3, 3, 4):
        return Sure.FOREIGN, american if _is_assigned(american) else digits
    return (Sure.COULD_BE, "") if stretch.gaps == ["-", "-"] and stretch.lengths == (3, 3, 4) and not listed else None


def _is_written_as_american(stretch: Stretch, number: str, trunk: bool) -> bool:
    """Whether three, three and four digits outside North America are a number from there all the same."""
    if not _is_assigned(number) or stretch.plan.fits(stretch.digits):
        return False
    home = parse_number(stretch.digits, stretch.plan.country)
    return trunk or stretch.gaps in (["-", "-"], [".", "."], [") ", "-"], [")", "-"]) or not (home and home.assigned)


def _with_exit_code(stretch: Stretch) -> Reading | None:
    """Most countries dial abroad with two zeros, and people write them where their own country doesn't."""
    if not stretch.digits.startswith("00") or not stretch.ends_apart or len(stretch.digits) < 10:
        return None
    number = parse_number("+" + stretch.digits[2:], stretch.plan.country)
    return (Sure.INTERNATIONAL, number.e164) if number and number.assigned else None


def _at_home(stretch: Stretch, listed: bool) -> Reading | None:
    """A number of the ad's own country, outside North America."""
    digits, plan = stretch.digits, stretch.plan
    if plan.is_north_american or (stretch.run.priced and (listed or stretch.is_round_sum())) or stretch.is_code():
        return None
    number = parse_number(digits, plan.country)
    if not number or number.country_code != plan.code or (listed and ", " in stretch.gaps and not stretch.cued):
        return None
    if stretch.follows_area_code() or not stretch.is_tidy():
        return None
    fits = plan.fits(digits)
    # A national number that leads with a zero is often written without it, but so are many other figures.
    whole = len(digits) >= SHORTEST_WHOLE and not stretch.is_other_figure() and not listed
    in_a_row = stretch.run.counts[-1] % len(digits) == 0 == stretch.run.counts[stretch.first] % len(digits)
    set_off = bool(
        stretch.alone or in_a_row or (stretch.apart and (digits[0] == "0" or len(set(stretch.lengths)) <= 2))
    )
    # A price or an age may stand beside it.
    set_off |= number.assigned and len(stretch.run.pieces) == len(stretch.pieces) + 1
    if not set_off or (not stretch.alone and listed) or (len(digits) < MIN_DIGITS and not fits):
        return None
    fits |= plan.fits("0" + digits) and stretch.alone and (number.assigned or stretch.spelled_out) and not listed
    if number.assigned and (fits or whole or stretch.cued) and not (digits.endswith("00000") and not stretch.cued):
        return Sure.USUAL if fits or stretch.alone else Sure.ASSIGNED, number.e164
    return (Sure.WELL_FORMED, number.e164) if fits and (whole or stretch.cued) else None


def _by_plan(stretch: Stretch) -> Reading | None:
    """Reads an unusual grouping by the plan of the ad's country."""
    digits, lengths = stretch.digits, stretch.lengths
    if len(digits) < 10 and not (
        stretch.alone and (digits[0] == "0" or stretch.cued) and len(digits) >= SHORTEST_WHOLE
    ):
        return None
    number = parse_number(digits, stretch.plan.country)
    if not number or not (stretch.may_be_american() if number.country_code == "1" else stretch.is_tidy()):
        return None
    # Groups of one length in a longer row are a list, unless they are single digits.
    if number.assigned and (stretch.alone or stretch.cued or stretch.spelled_out or len(set(lengths)) > 2):
        return (Sure.WELL_FORMED if len(lengths) == 1 or digits[0] == "0" else Sure.ASSIGNED), number.e164
    if stretch.alone and (
        stretch.cued or stretch.spelled_out or stretch.respelt or (digits[0] == "0" and lengths[0] > 1)
    ):
        return Sure.POSSIBLE, number.e164
    return None


def _abroad(stretch: Stretch) -> Reading | None:
    """Another country's number, with its country code but no plus, or as Britain and North America write theirs."""
    digits, lengths = stretch.digits, stretch.lengths
    if not stretch.alone:
        return None
    if digits.startswith("00") and (reading := _international(digits[2:], stretch.plan)):
        return (Sure.INTERNATIONAL if lengths[0] <= 5 else Sure.POSSIBLE), reading[1]
    if digits[0] == "0" and digits[1] > "0" and 10 <= len(digits) <= 11:
        if not (
            stretch.cued
            or stretch.respelt
            or stretch.spelled_out
            or (lengths[0] > 1 and stretch.forms[0] == "figure")
            or stretch.has_phone_groups()
        ):
            return None
        return (Sure.ASSIGNED, "+44" + digits[1:]) if _is_british(stretch) else (Sure.POSSIBLE, digits)
    number = parse_number("+" + digits, stretch.plan.country) if len(digits) > 10 else None
    if number and _leads_with_code(stretch, number.country_code, number.assigned):
        return Sure.FOREIGN, number.e164
    if lengths == (10,) and digits[0] > "1" and stretch.plan.is_north_american:
        return Sure.BARE, "+1" + digits
    return None


def _is_british(stretch: Stretch) -> bool:
    """Of the national numbers with eleven digits, English text mostly holds British ones."""
    digits = stretch.digits
    if len(digits) != 11 or not _BRITISH.fullmatch(digits) or stretch.lengths == (6, 5):
        return False
    return digits.startswith("077009") or (
        _is_assigned("+44" + digits[1:]) and (digits[1] != "1" or stretch.lengths[-1] < 7 or len(stretch.lengths) == 1)
    )


def _leads_with_code(stretch: Stretch, code: str, assigned: bool) -> bool:
    if code == "1":
        return assigned and stretch.may_be_american()
    if stretch.groups[0] == code and (len(stretch.groups) == 2 or max(stretch.lengths) < SHORTEST_WHOLE):
        return assigned or stretch.cued or (len(stretch.groups) < 5 and len(code) == 2)
    if len(stretch.groups) > 1 and max(stretch.lengths) >= SHORTEST_WHOLE:
        return False
    # Brazil and Italy lead with an area code that reads as a country's.
    return (
        (assigned or stretch.cued)
        and (len(stretch.groups) == 1 or stretch.spelled_out or stretch.respelt)
        and stretch.is_tidy()
    )


def _could_be(stretch: Stretch) -> Reading | None:
    """Digits that no plan at hand knows, but some country's might."""
    digits, lengths = stretch.digits, stretch.lengths
    if not stretch.alone:
        shaped = stretch.is_shaped() and not stretch.is_other_figure() and not stretch.leads_to_measure()
        return (Sure.COULD_BE, digits if digits[0] == "0" else "") if shaped and stretch.has_phone_groups() else None
    if len(lengths) == 1 and len(digits) >= 12:
        # A number with a price or an age run into it. Where it ends is a guess, so it links nothing.
        dialled = stretch.cued or digits[0] == "0" or _starts_with_number(digits, stretch.plan)
        return (Sure.COULD_BE, "") if dialled else None
    if stretch.cued:
        # With no area code, a number would link strangers in different cities.
        return _bare(stretch) if len(digits) >= SHORTEST_WHOLE else (Sure.COULD_BE, "")
    if len(digits) == MIN_DIGITS:
        return (Sure.COULD_BE, "") if stretch.looks_local() else None
    if not SHORTEST_WHOLE <= len(digits) <= LONGEST_NATIONAL or (
        stretch.run.priced and (stretch.is_round_sum() or len(lengths) > 3)
    ):
        return None
    even = stretch.spelled_out and not {"/", " "} <= set(stretch.gaps) and not stretch.is_enumeration()
    if (
        stretch.is_other_figure()
        or stretch.is_code()
        or stretch.leads_to_measure()
        or not (even or stretch.has_phone_groups())
    ):
        return None
    # A time in seconds since 1970 has ten digits that lead with a one.
    is_serial = (lengths == (10,) and digits[0] == "1") or stretch.text.endswith("#", 0, stretch.start)
    return (Sure.COULD_BE, "") if is_serial else _bare(stretch)


def _bare(stretch: Stretch) -> Reading:
    """A group that is a whole number by itself beats the same with a price or an age beside it."""
    has_whole = len(stretch.lengths) > 1 and max(stretch.lengths) >= SHORTEST_WHOLE
    if has_whole and stretch.digits[0] != "0":
        return Sure.COULD_BE, ""
    return Sure.FOREIGN if has_whole else Sure.BARE, stretch.digits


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


def _starts_with_number(digits: str, plan: Plan) -> bool:
    numbers = [parse_number(digits[:length], plan.country) for length, _ in plan.shapes]
    return any(number and number.assigned for number in numbers)
