"""Masks the contacts in an analyst's note, and keeps the figures that notes are full of."""

import re
from collections.abc import Iterator

from adwatch.models.masking.finder import find_contacts
from adwatch.models.masking.spans import Span
from adwatch.models.masking.text import replace_spans, without_surrogates
from adwatch.stream.desk.tokens import LABEL
from adwatch.stream.store.store import Store

_DAY, _MONTH, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:20\d\d|\d\d)"
_DAY_AND_MONTH = rf"(?:{_DAY}[/.-]{_MONTH}|{_MONTH}[/.-]{_DAY})"
_DATE = rf"(?:20\d\d[/.-]{_DAY_AND_MONTH}|{_DAY_AND_MONTH}(?:[/.-]{_YEAR})?)(?![/.-]?\d)"
_DATES = re.compile(rf"(?<![\d/.+-]){_DATE}(?:\.?(?:[\s,;&–-]|and|or|to){{1,6}}{_DATE})*")
_REFERENCE = re.compile(
    r"\b(?:case|report|file|ref|reference|incident|ticket|docket|warrant)(?:\W{1,3}(?:no|nr|number|id))?\W{1,3}"
    r"[a-z]{0,4}-?\d\w*(?:[/-]\w+){0,2}",
    re.IGNORECASE,
)


def mask_note(note: str, store: Store, region: str) -> str:
    """Dates, a contact's label, a case's number, and the id or address of a stored ad or cluster are no contacts."""
    note = without_surrogates(note)
    contacts = find_contacts(note, region)
    return replace_spans(note, [span for span in contacts if not _is_harmless(span, note, store)])


def _is_harmless(span: Span, note: str, store: Store) -> bool:
    kept = [*_DATES.finditer(note), *LABEL.finditer(note), *_stored(span, note, store)]
    # A number that can be dialled as it stands is masked, whatever it is called.
    if span.kind == "phone" and not span.value.startswith("+"):
        kept += _REFERENCE.finditer(note)
    return any(found.start() <= span.start and span.end <= found.end() for found in kept)


def _stored(span: Span, note: str, store: Store) -> Iterator[re.Match[str]]:
    for found in re.finditer(r"\w(?:[^\s,;()]*[\w/])?", note):
        if found.start() <= span.start < found.end():
            word, lists = found[0], store.lists
            if (
                store.clusters.resolve(word)
                or lists.with_ids([word], 1)
                or ("/" in word and lists.with_address(word, 1))
            ):
                yield found
