"""Finds dates and post ids, which differ between reposts and say nothing of the author."""

import re
from collections.abc import Iterator

from adwatch.models.masking.spans import Pattern, Span
from adwatch.models.masking.vocabulary import word_set

MONTHS = word_set("""
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec""")
MESES = word_set("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre")
_MONTH = (
    rf"(?:{'|'.join(sorted(MONTHS - {'may', 'mar'}))}|(?-i:Ma[yr]|MA[YR])|ma[yr](?=\ \d\d?(?:st|nd|rd|th)|,?\ 20\d\d))"
)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_NTH = rf"{_DAY}(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_NAMED = Pattern(rf"""
    \b(?=\d|[jfmasond][aepuco][nbrylgptvc])
    (?: {_MONTH}\.?\ (?: (?:the\ )?{_NTH}(?:\ ?-\ ?{_NTH})?(?:,?\ {_YEAR})? | {_YEAR} )
        | {_NTH}(?:\ of\ |[\ -])?{_MONTH}(?:,?[\ -]{_YEAR})?
        | {_DAY}\ de\ (?:{"|".join(sorted(MESES))})(?:\ del?\ {_YEAR})? )\b (?![:'%]\d|\ ?(?:min|hour|[ap]m\b))""")
# Each starts with its separator, a literal that the engine finds quickly; `_HEAD` then reads what stands before.
_TAILS = [re.compile(rf"{mark}(\d\d?)(?:{mark}(\d{{4}}|\d\d?))?(?![\d%]|{mark}\d)") for mark in ("/", "-", r"\.")]
_HEAD = re.compile(r"(?<![\w$£€/])(?<!\d\.)(?:(?<!\d-)|(?<=/\d-)|(?<=/\d\d-)|(?<=/\d{4}-))(\d{4}|\d\d?)\Z")
_DATE_CUE = Pattern(r"""
    \b(?: from|until|till?|thru|through|on|posted|updated|starting|starts|available|avail|by|due|since|dated?|dates|ends
        | visiting|here|back|leaving|arriving|town|expires
        | (?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)? )
    \W{1,2} (?: \d\d?/\d\d?\ ?(?:-|to)\ ? )? \Z""")
_POST_ID = Pattern(r"""
    \b (?: (?:post|posting|ad|advert|listing)\ ?(?:id|number|no\b\.?|ref|,?\ ?\#)?
         | ref(?:erence)?(?:\ (?:no|number|id))?\.? | id )
    \ ?[:\#=-]?\s?\#?\ ? (?P<id> (?:[a-z]{1,4}-?)?\d{5,}[a-z\d]*+(?:-(?:\d+|[a-z]\b))* | (?<=\#)\d{4}
    | (?<=[:\#\ ])(?=[a-z]*\d[a-z]*\d[a-z]*\d)[a-z\d]{7,}+ )\b""")


def find_named_dates(text: str) -> Iterator[Span]:
    return (Span(*found.span(), "date") for found in _NAMED.re.finditer(text))


def find_numeric_dates(text: str) -> Iterator[Span]:
    for pattern in _TAILS:
        for tail in pattern.finditer(text):
            if not tail[2] and tail[0][0] != "/":
                continue
            head = _HEAD.search(text, max(0, tail.start() - 4), tail.start())
            if head and _is_date(head, tail):
                yield Span(head.start(), tail.end(), "date")


def _is_date(head: re.Match[str], tail: re.Match[str]) -> bool:
    first, second, third = head[1], tail[1], tail[2] or ""
    if len(first) == 4:
        return first[:2] in ("19", "20") and len(third) in (1, 2) and 1 <= int(second) <= 12 and 1 <= int(third) <= 31
    low, high = sorted((int(first), int(second)))
    if not (1 <= low <= 12 and high <= 31):
        return False
    if len(third) == 4:
        return third[:2] in ("19", "20")
    # Without a full year, it may be sizes, a fraction or "24/7".
    cued = _DATE_CUE.before(head.string, head.start())
    if third:
        return len(third) == 2 and (cued or (tail[0][0] == "/" and 15 <= int(third) <= 39))
    return cued and (first, second) not in (("24", "7"), ("10", "10"), ("1", "2"), ("1", "4"), ("3", "4"))


def find_post_ids(text: str) -> Iterator[Span]:
    return (Span(*found.span("id"), "post_id") for found in _POST_ID.re.finditer(text))
