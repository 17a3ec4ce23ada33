"""Finds everything to mask in a text. Each finder runs only if its gate opens."""

import re
from collections.abc import Sequence
from itertools import repeat

from adwatch.models.masking import ages, bare_handles, dates, handles, phones
from adwatch.models.masking.addresses import find_addresses
from adwatch.models.masking.gates import Gates
from adwatch.models.masking.reading import place, read
from adwatch.models.masking.spacing import close_up
from adwatch.models.masking.spans import CONTACT_KINDS, Pattern, Span
from adwatch.schemas.enriched import PLACEHOLDER

# A vendor has a "hotline" or "driver support" too, so those words alone mark nothing.
_HELP_LINE = Pattern(r"""
    \b(?<!\bmy\ )
    (?: report(?:ing)?\ (?:[a-z]+\ ){0,3}(?:abuse|trafficking|ads?|post|listing|scams?|fraud|concerns?|exploitation|it)
      | (?:trafficking|abuse|national|safety|support|crisis|site|victims?)\ (?:hot\ ?)?line
      | help\ ?(?:line|desk|cent(?:er|re)) | tip\ ?line | support\ team | (?:site|tech(?:nical)?|user|contact)\ support
      | customer\ (?:service|support|care) | moderators? | (?<![a-z]\ )support(?=\W*\Z) )\b
    (?: (?!\b(?:me|my|mine)\b) [^.!?\n] ){0,40} \W* \Z
    | \b (?:posted|powered|hosted|listed)\ (?:by|via|with|on|through) \W* \Z""")


def find_spans(text: str, region: str) -> list[Span]:
    """What to mask, in order and with no overlaps."""
    return find_all_spans([text], region)[0]


def find_all_spans(texts: Sequence[str], region: str) -> list[list[Span]]:
    """`find_spans` of each text. Taking one step at a time over many texts keeps its data in the CPU's caches."""
    plain = [read(PLACEHOLDER.sub(_blank, text)) for text in texts]
    gates = list(map(Gates, plain))
    return list(map(_find, texts, plain, gates, repeat(region)))


def _blank(placeholder: re.Match[str]) -> str:
    return "□" * len(placeholder[0])


def _find(text: str, plain: str, gates: Gates, region: str) -> list[Span]:
    spans = _contacts(plain, gates, region)
    if gates.spaced_letters():
        spans = _spaced_out(plain, spans, region)
    if gates.digits:
        spans += _numbers(plain, gates)
    if not spans:
        return spans
    spans = [
        span._replace(public=True) if span.value and _HELP_LINE.before(plain, span.start, 80) else span
        for span in _without_overlaps(spans, len(plain))
    ]
    return spans if plain == text else place(spans, text)


def find_contacts(text: str, region: str) -> list[Span]:
    return [span for span in find_spans(text, region) if span.kind in CONTACT_KINDS]


def _contacts(text: str, gates: Gates, region: str) -> list[Span]:
    """The surer kinds first."""
    spans = find_addresses(text) if gates.addresses() else []
    if gates.handles():
        spans += handles.find_handles(text)
    if "@" in text:
        spans += bare_handles.find_signed_handles(text)
    if gates.labelled_handles():
        spans += bare_handles.find_labelled_handles(text)
    if gates.cashtags():
        spans += bare_handles.find_cashtags(text)
    if gates.sure_names():
        spans += bare_handles.find_sure_names(text)
    if gates.two_digits:
        if gates.phones():
            numbers = phones.find_phones(text, region)
            spans = _without_numbers(spans, numbers) + numbers
        if gates.figures and gates.vanity_numbers():
            spans += phones.find_vanity_numbers(text, region)
    return spans


def _without_numbers(spans: list[Span], numbers: list[Span]) -> list[Span]:
    """Drops the handles that are a phone number or a part of one, as in "telegram 7O2-555-O143"."""
    dialled = {position for number in numbers if number.value for position in range(number.start, number.end)}
    return [span for span in spans if span.kind != "handle" or not dialled.issuperset(range(span.start, span.end))]


def _spaced_out(text: str, spans: list[Span], region: str) -> list[Span]:
    """Adds the contacts that show once spaced letters are closed up, before any that are only a part of them."""
    closed, origins = close_up(text)
    if not closed:
        return spans
    known = {span.value for span in spans}
    more = [
        span._replace(start=origins[span.start], end=origins[span.end - 1] + 1, disguised=span.kind == "phone")
        for span in _contacts(closed, Gates(closed), region)
        if span.value and span.value not in known
    ]
    whole = [span for span in spans if span.kind == "phone" and span.value]
    return whole + more + spans


def _numbers(text: str, gates: Gates) -> list[Span]:
    """Post ids, dates and ages."""
    spans: list[Span] = []
    if gates.post_ids():
        spans += dates.find_post_ids(text)
    if gates.named_dates():
        spans += dates.find_named_dates(text)
    if gates.ages_in_years():
        spans += ages.find_ages_in_years(text)
    if gates.two_digits:
        if gates.numeric_dates():
            spans += dates.find_numeric_dates(text)
        if gates.stated_ages():
            spans += ages.find_stated_ages(text)
        if gates.figures and gates.ages_short_of_18():
            spans += ages.find_ages_short_of_18(text)
        if gates.ages_with_sex():
            spans += ages.find_ages_with_sex(text)
        if gates.figures and gates.ages_after_names():
            spans += ages.find_ages_after_names(text)
        if gates.ages_after_given_names():
            spans += ages.find_ages_after_given_names(text)
    return spans


def _without_overlaps(spans: list[Span], length: int) -> list[Span]:
    """Keeps the earlier of two that overlap. What a later contact has beyond it is masked too, but links nothing."""
    taken = bytearray(length)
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
