"""Finds everything to mask in a text. Each finder starts from its own clues, so most of a text costs it nothing."""

import re

from adwatch.models.masking.addresses import canonical_form, find_addresses
from adwatch.models.masking.ages import find_ages
from adwatch.models.masking.bare_handles import find_bare_handles
from adwatch.models.masking.dates import find_dates, find_post_ids
from adwatch.models.masking.handles import find_handles
from adwatch.models.masking.help_lines import is_help_line
from adwatch.models.masking.phones import find_phones
from adwatch.models.masking.reading import IDEOGRAPH, place, read
from adwatch.models.masking.spacing import close_up
from adwatch.models.masking.spans import CONTACT_KINDS, Span
from adwatch.schemas.enriched import PLACEHOLDER


def find_spans(text: str, country: str) -> list[Span]:
    """What to mask, in order and with no overlaps. A placeholder that the text already has is never a part of it."""
    plain, placeholders = _read(text)
    spans = _spaced_out(plain, _contacts(plain, country), country)
    spans = _in_order(spans, [*find_post_ids(plain), *find_dates(plain), *find_ages(plain)])
    if not spans:
        return spans
    spans = [
        span._replace(public=True) if span.value and is_help_line(plain, span.start) else span
        for span in _without_overlaps(spans, placeholders, len(plain))
    ]
    if plain == text and IDEOGRAPH not in [span.value for span in spans]:
        return spans
    return [
        span._replace(value=canonical_form(text[span.start : span.end], span.kind)) if IDEOGRAPH in span.value else span
        for span in place(spans, text)
    ]


def find_contacts(text: str, country: str) -> list[Span]:
    return [span for span in find_spans(text, country) if span.kind in CONTACT_KINDS]


def _read(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text as it reads, with a word that means nothing in each placeholder, and where those stand."""
    plain = read(text)
    placeholders = [found.span() for found in PLACEHOLDER.finditer(plain)] if "[" in plain else []
    if placeholders:
        plain = PLACEHOLDER.sub(lambda found: "!a".ljust(len(found[0]), "!"), plain)
    return plain, placeholders


def _contacts(text: str, country: str) -> list[Span]:
    """The surer kinds first."""
    spans = [*find_addresses(text), *find_handles(text), *find_bare_handles(text)]
    numbers = find_phones(text, country)
    return _without_numbers(spans, numbers) + numbers if numbers else spans


def _in_order(contacts: list[Span], figures: list[Span]) -> list[Span]:
    """A contact wins over a date or an age, but digits that only might be a phone number take no age with them."""
    ages = [span for span in figures if span.under_18]
    if not ages:
        return contacts + figures
    sure = [span for span in contacts if span.kind != "phone" or span.value.startswith("+")]
    return sure + ages + [span for span in contacts if span not in sure] + figures


def _without_numbers(spans: list[Span], numbers: list[Span]) -> list[Span]:
    """Drops the handles that are a phone number or a part of one, as in "telegram 7O2-555-O143"."""
    dialled = {position for number in numbers if number.value for position in range(number.start, number.end)}
    return [span for span in spans if span.kind != "handle" or not dialled.issuperset(range(span.start, span.end))]


def _spaced_out(text: str, spans: list[Span], country: str) -> list[Span]:
    """Adds the contacts that show once spaced letters are closed up, before any that are only a part of them."""
    closed, origins = close_up(text)
    if not closed:
        return spans
    known = {span.value for span in spans}
    more = [
        span._replace(start=origins[span.start], end=origins[span.end - 1] + 1, disguised=span.kind == "phone")
        for span in _contacts(closed, country)
        if span.value and span.value not in known
    ]
    whole = [span for span in spans if span.kind == "phone" and span.value.startswith("+")]
    return whole + more + spans


def _without_overlaps(spans: list[Span], placeholders: list[tuple[int, int]], length: int) -> list[Span]:
    """Keeps the earlier of two that overlap. What a later contact has beyond it is masked too, but links nothing."""
    taken = bytearray(length)
    for start, end in placeholders:
        taken[start:end] = b"\1" * (end - start)
    kept = []
    for span in spans:
        if taken.find(1, span.start, span.end) < 0:
            free = [span]
        elif span.kind in CONTACT_KINDS:
            stretches = re.finditer(b"\0{4,}", taken[span.start : span.end])
            free = [Span(span.start + part.start(), span.start + part.end(), span.kind) for part in stretches]
        else:
            continue
        for part in free:
            taken[part.start : part.end] = b"\1" * (part.end - part.start)
        kept += free
    return sorted(kept)
