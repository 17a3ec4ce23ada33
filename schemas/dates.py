"""Reads a date as feeds and spreadsheets write it. The order of day and month is never guessed."""

import re
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from functools import lru_cache

from adwatch.schemas.errors import UnreadField


class Order(StrEnum):
    """Which comes first in a date such as 03/04/2026."""

    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class AmbiguousDate(UnreadField):
    def __init__(self) -> None:
        super().__init__(
            "ambiguous_date",
            "posted_at could have the day or the month first. "
            "Pass --date-order day-first or month-first, or write dates as YYYY-MM-DD",
        )


LONGEST_DATE = 100
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Both ranges run from 1990 to 2100, so that no number could be of two kinds.
_SERIAL_DAYS = (32_874, 73_051)
_EPOCH_SECONDS = (631_152_000, 4_102_444_800)
_ZONE_HOURS = {
    **{"UTC": 0, "UT": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10, "AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11},
}
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE]\+?\d\d?)?")
_YEAR_LAST = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(?P<time>\d\d?:[\d:]+(?: ?[ap]m)?),? )?"
    r"(?P<first>\d\d?)(?P<mark>[/.-]|[/.]? )(?P<second>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)(?![\d:]),?(?P<rest>.*)",
    re.IGNORECASE,
)
# dateutil reads GMT+2 as POSIX does, two hours behind. Browsers also add the zone's name in brackets.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=\d{4}) \(.*\)$")
# A time, a zone's name and an offset, as in 18:30 GMT +2 or 13:30 EST-0500. The offset is what is meant.
_NAMED_OFFSET = re.compile(
    r"(\d:\d\d(?:[.,]\d+)?(?: ?[ap]m)?(?: \d{4})?) *\(?(?:UTC|[A-Z]{1,4}T) *([+−-]) *(\d\d?):?(\d\d)?\)?(?!\d)",
    re.IGNORECASE,
)


def parse_date(value: object, order: Order | None = None) -> datetime:
    """The moment in UTC, which is also the zone of a date that names none."""
    if isinstance(value, str) and len(value) <= LONGEST_DATE:
        value = _NAMED_OFFSET.sub(_plain_offset, value)
    return _in_utc(value, order)


def parse_basic_date(value: object, order: Order | None) -> tuple[datetime, bool]:
    """The moment as stores of format 1 have it, and whether `parse_date` is sure to agree."""
    return _in_utc(value, order), not (isinstance(value, str) and value[-1] != "Z" and _NAMED_OFFSET.search(value))


def bad_date() -> UnreadField:
    return UnreadField(
        "bad_date", "posted_at is not a whole date in a known zone. Write it as YYYY-MM-DD HH:MM, in UTC"
    )


def _plain_offset(found: re.Match[str]) -> str:
    time, sign, hours, minutes = found.groups()
    return f"{time} {'+' if sign == '+' else '-'}{int(hours):02}{minutes or '00'}"


def _in_utc(value: object, order: Order | None) -> datetime:
    try:
        moment = _read(value, order)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        raise bad_date() from None


def shown_order(value: object) -> Order | None:
    """The order that a date proves, as 31/01/2026 does."""
    parts = _YEAR_LAST.match(value.strip()) if isinstance(value, str) else None
    return _proven_order(int(parts["first"]), int(parts["second"])) if parts else None


def _proven_order(first: int, second: int) -> Order | None:
    if second <= 12 < first <= 31:
        return Order.DAY_FIRST
    return Order.MONTH_FIRST if first <= 12 < second <= 31 else None


def _read(value: object, order: Order | None) -> datetime:
    if isinstance(value, str) and len(value) <= LONGEST_DATE:
        if _NUMBER.fullmatch(value):
            return _from_number(float(value.replace(",", ".")))
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            return _from_spelling(" ".join(value.split()), order)
    if isinstance(value, date):
        return datetime.fromisoformat(value.isoformat())
    if isinstance(value, int | float):
        return _from_number(value)
    raise ValueError


def _from_number(number: float) -> datetime:
    if _SERIAL_DAYS[0] <= number < _SERIAL_DAYS[1]:
        return _SERIAL_ZERO + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if _EPOCH_SECONDS[0] <= number / per_second < _EPOCH_SECONDS[1]:
            return _EPOCH + timedelta(seconds=number / per_second)
    digits = f"{number:.0f}"
    if len(digits) not in (8, 12, 14) or not digits.startswith(("19", "20")):
        raise ValueError
    return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")


def _from_spelling(text: str, order: Order | None) -> datetime:
    parts = _YEAR_LAST.match(text)
    if not parts:
        return _from_words(text)
    first, second = int(parts["first"]), int(parts["second"])
    order = _proven_order(first, second) or order
    if order is None and first != second and max(first, second) <= 12:
        raise AmbiguousDate
    day, month = (first, second) if order == Order.DAY_FIRST else (second, first)
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 70 else 1900
    time = re.sub(r"^[T ]*(?=\d:)", "0", f"{parts['time'] or ''}{parts['rest']}").lstrip("T ")
    iso = f"{date(year, month, day)} {time}".strip()
    try:
        return datetime.fromisoformat(iso)
    except ValueError:
        return _from_words(iso)


def _zone_offset(name: str | None, offset: int | None) -> int:
    if offset is None and name and name not in _ZONE_HOURS:
        raise ValueError
    return round(_ZONE_HOURS[name or "UTC"] * 3600) if offset is None else offset


@lru_cache(maxsize=4096)
def _from_words(text: str) -> datetime:
    from dateutil.parser import parse

    text = _ZONE_WORDS.sub(" ", text)
    # dateutil fills in what is missing and guesses the order. Two readings agree only if it had to do neither.
    moment = parse(text, default=datetime(2000, 1, 1), tzinfos=_zone_offset)
    if moment != parse(text, default=datetime(2004, 3, 3), tzinfos=_zone_offset, dayfirst=not text[:4].isdigit()):
        raise ValueError
    return moment
