"""Reads ages that are told by a birthday, to come or just past, or by words after the number."""

import re

from adwatch.models.masking.age_context import (
    ADULT,
    MEASURE,
    NEAR,
    TIGHT,
    WORD_BEFORE,
    YOUNGEST_BARE,
    SmallNumber,
    earliest,
    is_own,
    starts_clause,
)
from adwatch.models.masking.wordlists import is_given_name

_ONE_WORD = re.compile(" (?:[A-Za-z]+ )?")
_QUESTION = re.compile(r"[A-Za-z ]{0,24}\?")


def is_yet_to_be(number: SmallNumber) -> bool:
    """Ages as in "I'm almost 18", "not yet 18" and "turning 17 soon"."""
    signs, text = number.signs, number.text
    nearly = number.before(signs.nearly, number.start)
    start = number.before(signs.not_yet, number.start)
    if start is None and number.after(signs.soon, number.last):
        start = number.before(signs.turning, number.start)
        if start is None and number.years == ADULT and number.after(signs.from_now, number.last):
            start = number.start
    if start is None and number.years == ADULT:
        start = _told_when_first(number)
    lead = earliest(nearly, start)
    if lead is None or MEASURE.match(text, number.end) or number.after(signs.durations, number.last):
        return False
    if not number.unit and number.after(signs.counted, number.end, TIGHT):
        return False
    if number.years < ADULT:
        # Photographers and dressmakers ask who will be fifteen.
        ends = number.ends(number.last) or number.after(signs.soon, number.last)
        if not ends or _QUESTION.match(text, number.last):
            return False
    # "Quase 18 anos" and "casi 18 años tengo". "Under 18" by itself is a limit.
    is_whole = number.unit and len(text[:lead].strip() + text[number.last :].strip()) < 2
    if number.is_said_afterwards(lead) or (is_whole and number.before(signs.rules, number.start) is None):
        start = lead
    if subject := number.subject(lead):
        return bool(is_own(number, *subject)) and not (number.unit is signs.years and number.goes_on_as_duration())
    word = WORD_BEFORE.search(text, max(0, lead - 20), lead)
    opens = (
        starts_clause(text, lead) or number.before(signs.and_, lead) is not None or (word and is_given_name(word[1]))
    )
    return bool(start is not None and opens and not number.is_relatives(lead, NEAR) and not number.is_things(lead))


def _told_when_first(number: SmallNumber) -> int | None:
    """Where the words start in "next month I turn 18" and "werde nächsten Monat 18"."""
    signs = number.signs
    if (verb := number.before(signs.turning, number.start)) is not None:
        return number.before(signs.soon, verb, _ONE_WORD) if number.ends(number.last) else None
    when = number.before(signs.soon, number.start, _ONE_WORD)
    return number.before(signs.turning, when) if when and number.ends(number.last) else None


def is_told_afterwards(number: SmallNumber) -> bool:
    """Ages as in "24 años tengo", "gerade 24 geworden" and "just had my 24th birthday"."""
    signs = number.signs
    had = number.after(signs.birthday, number.end, TIGHT) and number.before(signs.just_had, number.start) is not None
    if number.years < YOUNGEST_BARE or not (had or number.is_said_afterwards(number.lead)):
        return False
    return not number.is_relatives(number.lead, 50) and not number.is_things(number.lead)
