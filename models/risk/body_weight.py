"""Reads a stated body weight."""

import re

# The paper's threshold.
LOW_POUNDS = 115
# Anything lighter is luggage or a pet.
_LEAST_POUNDS = 70
_POUNDS_IN = {"k": 2.20462, "s": 14.0}

# Only text around one of these terms, or around a number that is glued to one, is searched.
WEIGHT_CUES = (
    *("lb", "lbs", "ib", "ibs", "pound", "pounds", "kg", "kgs", "kilo", "kilos", "kilograms", "stone"),
    *("weight", "weigh", "weighs", "weighing", "wt"),
)
CUE_REACH = 32

_WEIGHT = re.compile(
    r"""
    (?P<not_a_person> \b(?:up\ to|max|maximum|limit|over|lost|lose|lift|bench|dogs?|pets?)\b
        \W{0,3} (?:(?:under|of|is)\ )? )?
    (?P<cue> \b(?:weigh(?:t|s|ing)?|wt)\b [^\w\n]{0,4} (?:(?:is|only|just|about|around)\ )? )?
    (?<![\d$£€]) (?<!\d[.,]) (?P<amount> \d{1,3}(?:[.,]\d)? ) (?!\d)
    (?: [ -]{0,2} (?P<unit> [li]bs? | pounds? | kgs? | kilo(?:gram)?s? | stone ) \b )?
    (?: (?<=stone) \ (?P<more>\d\d?) \b )?
    (?P<price> \ ?(?:/\ ?h|(?:per|an?|for|each)\ (?:the\ |an?\ )?(?:\d|h|night|day|week|visit)
        | deposit|cash|extra|fee) )?
    """,
    re.VERBOSE,
)


def find_low_weight(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Where that part of a text in plain lower case gives a person's weight as under 115 lb."""
    for found in _WEIGHT.finditer(text):
        unit = found["unit"] or ""
        if found.end() < start or found.start() >= end or found["not_a_person"] or not (unit or found["cue"]):
            continue
        if unit.startswith("pound") and found["price"]:
            continue
        amount = float(found["amount"].replace(",", "."))
        if _LEAST_POUNDS <= amount * _POUNDS_IN.get(unit[:1], 1) + int(found["more"] or 0) < LOW_POUNDS:
            return found.start(), max(found.end("amount"), found.end("unit"), found.end("more"))
    return None
