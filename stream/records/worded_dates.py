"""Reads dates in any shipped language, and those that count from the time of scraping, such as `2 hours ago`."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import MAXYEAR, UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from adwatch.schemas.dates import LONGEST_DATE, AmbiguousDate, Order, bad_date, parse_date
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.records.vocabulary import languages, listed, plain_name

# dateparser is slow to take a new present, so each text is read at these two, which shows what it counts from.
_PRESENTS = datetime(2004, 12, 31, 20, 0, 0), datetime(2008, 12, 20, 21, 17, 11)
_NUMERIC_DATE = re.compile(r"\d+[/.-]\d+[/.-]\d+")
_FRENCH_TIME = re.compile(r"\b(\d\d?) ?h ?(\d\d)\b")
_MINUTES = re.compile(r"(?<![^\s,])\d\d?:([0-5]\d)(?::([0-5]\d))?(?![\d:.])")
_YEAR = re.compile(r"\d{4}")


def read_date(value: object, order: Order | None, now: Callable[[], datetime]) -> tuple[datetime, bool]:
    """The moment, and whether it was counted from `now()`."""
    try:
        return parse_date(value, order), False
    except RejectedRecord as rejection:
        if isinstance(rejection, AmbiguousDate) or not isinstance(value, str) or len(value) > LONGEST_DATE:
            raise
    text = without_date_words(value)
    if _NUMERIC_DATE.search(text) or not any(map(str.isalpha, text)):
        return parse_date(text, order), False
    first, second = _readings(text)
    if first and second:
        if first == second:
            return first.replace(tzinfo=UTC), False
        # A text that states a year, and still depends on the present, is no whole date.
        with suppress(ValueError, OverflowError):
            if not _YEAR.search(text):
                return _counted_from(now(), first, second), True
    raise bad_date()


def without_date_words(text: str) -> str:
    """`25/03/2026 18:30` for `Publié le 25/03/2026 à 18h30`."""
    words = _FRENCH_TIME.sub(r"\1:\2", text).split()
    # The `a` of `il y a` and of `a day ago` stands before no time, as that of `a las 18:30` does.
    return " ".join(
        word
        for word, after in zip(words, [*words[1:], ""], strict=False)
        if plain_name(word) not in listed("words", "date_words") or (word == "a" and not after.startswith("la"))
    )


def _counted_from(now: datetime, first: datetime, second: datetime) -> datetime:
    before = _PRESENTS[0] - first
    if first.time() != second.time():  # 2 hours ago
        return now - before
    if first.date() - _PRESENTS[0].date() == second.date() - _PRESENTS[1].date():  # yesterday 18:30
        return datetime.combine(now.date() - (_PRESENTS[0].date() - first.date()), first.time(), UTC)
    if (first.month, first.day) == (second.month, second.day):  # 25 March. A day's grace allows for the site's zone.
        is_ahead = (first.month, first.day - 1) > (now.month, now.day)
        return first.replace(year=now.year - is_ahead, tzinfo=UTC)
    raise ValueError


def _readings(text: str) -> list[datetime | None]:
    """dateparser takes a millisecond, so it reads each hour of the clock once, and the minutes are added."""
    if clock := _MINUTES.search(text):
        first, second = _parsed(f"{text[: clock.start(1)]}00{text[clock.end() :]}")
        if first and second and first.time() == second.time() and first.year < MAXYEAR:
            past = timedelta(minutes=int(clock[1]), seconds=int(clock[2] or 0))
            return [first + past, second + past]
    return _parsed(text)


@lru_cache(maxsize=16_384)
def _parsed(text: str) -> list[datetime | None]:
    try:
        return [parser.get_date_data(text).date_obj for parser in _parsers()]
    except (ValueError, ArithmeticError):
        return [None, None]


@cache
def _parsers() -> list[Any]:
    from dateparser.date import DateDataParser

    settings = {
        "PARSERS": ["relative-time", "absolute-time"],
        "PREFER_DATES_FROM": "past",
        "REQUIRE_PARTS": ["day", "month"],
        "TIMEZONE": "UTC",
        "TO_TIMEZONE": "UTC",
        "RETURN_AS_TIMEZONE_AWARE": False,
    }
    # Its memory of which language read the last date would make one reading depend on another.
    return [
        DateDataParser(list(languages()), try_previous_locales=False, settings=settings | {"RELATIVE_BASE": present})
        for present in _PRESENTS
    ]
