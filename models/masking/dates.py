"""Finds dates and post ids, which differ between reposts and say nothing of the author."""

import re
from collections.abc import Iterator

from adwatch.models.masking.spans import Pattern, Span
from adwatch.models.masking.vocabulary import Clues, Phrases, any_of, listed, one_of

_MONTHS = Clues(listed("dates.months", "dates.weak_months"))
_ORDINAL, _OF = one_of("dates.ordinals"), one_of("dates.of")
_WEAK = listed("dates.weak_months")
# "May" and "mar" are months with a capital, an ordinal or a year. After a day, so is any but the English verb.
_MONTH = rf"""(?: {one_of("dates.months")} | (?=(?-i:[A-Z])){any_of(_WEAK)}
    | {any_of(_WEAK)}(?=\ \d\d?{_ORDINAL}|,?\ (?:{_OF}\ )?20\d\d) )"""
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_NTH = rf"{_DAY}{_ORDINAL}?"
_YEAR = r"(?:19|20)\d\d"
_NAMED = Pattern(rf"""
    \b(?: {_MONTH}\.?\ (?: (?:the\ )?{_NTH}(?:\ ?-\ ?{_NTH})?(?:,?\ {_YEAR})?(?!\ ?{one_of("ages.years")}\b)
                      | (?:{_OF}\ )?{_YEAR} )
        | {_NTH}(?:□?\ {_OF}\ |\.\ ?|[\ -])?
          (?:{_MONTH}|{any_of(_WEAK - {"may", "mar"})})(?:,?[\ -](?:{_OF}\ )?{_YEAR})? )\b
    (?![:'%]\d|\ ?(?:min|hour|[ap]m\b))""")
_FIGURE = re.compile(r"\d")
# Each starts with its separator, a literal that the engine finds quickly; `_HEAD` then reads what stands before.
_TAILS = [re.compile(rf"{mark}(\d\d?)(?:{mark}(\d{{4}}|\d\d?))?(?![\d%]|{mark}\d)") for mark in ("/", "-", r"\.")]
_HEAD = re.compile(r"(?<![\w$£€/])(?<!\d\.)(?:(?<!\d-)|(?<=/\d-)|(?<=/\d\d-)|(?<=/\d{4}-))(\d{4}|\d\d?)\Z")
_DATE_CUES = Phrases.of("dates.cues")
_AFTER_CUE = re.compile(r"\W{1,2}(?:\d\d?/\d\d? ?(?:-|[a-z]{1,3}) ?)?")
_ID_LABELS = Clues(listed("dates.post_ids"))
_AFTER_LABEL = Pattern(r"""
    (?: [\ ,-]{0,2} (?:id|number|numero|n[or]\b\.?|n[°□]|ref) | ,(?=\ ?\#) )? \.? \s?\#?\s?[:=-]?\s?\#?\ ?
    (?P<id> (?:[a-z]{1,4}-?)?\d{5,}[a-z\d]*+(?:-(?:\d+|[a-z]\b))* | (?<=\#)\d{4}
          | (?<=[:\#\ ])(?=[a-z]*\d[a-z]*\d[a-z]*\d)[a-z\d]{7,}+ )\b""")


def find_dates(text: str) -> Iterator[Span]:
    months = [(start, end) for start, end in _MONTHS.find(text) if _FIGURE.search(text, max(0, start - 8), end + 8)]
    if months:
        yield from (Span(*found.span(), "date") for found in _NAMED.around(text, months, 10, 24))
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
    cued = _DATE_CUES.ending(head.string, head.start(), _AFTER_CUE) is not None
    if third:
        return len(third) == 2 and (cued or (tail[0][0] == "/" and 15 <= int(third) <= 39))
    return cued and (first, second) not in (("24", "7"), ("10", "10"), ("1", "2"), ("1", "4"), ("3", "4"))


def find_post_ids(text: str) -> Iterator[Span]:
    for _, end in _ID_LABELS.find(text):
        if found := _AFTER_LABEL.re.match(text, end):
            yield Span(*found.span("id"), "post_id")
