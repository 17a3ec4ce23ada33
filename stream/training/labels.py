"""Where the priority model's labels come from: a file's `label` field, analysts' verdicts, and the labelling sheet."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import MaskedAd, Masker
from adwatch.models.risk.examples import Example
from adwatch.models.risk.indicators import DISGUISED_PHONE_REASON
from adwatch.models.risk.scorer import Priority
from adwatch.schemas.enriched import EnrichedAd, MaskedText
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.files.feed import Feed
from adwatch.stream.spreadsheet import unguarded, write_csv
from adwatch.stream.upgrade import open_store

SHEET_COLUMNS = ("id", "label", "title", "text", "priority", "reasons")

_LABELS = {"1": 1, "1.0": 1, "true": 1, "yes": 1, "0": 0, "0.0": 0, "false": 0, "no": 0}
# Spreadsheets round longer numbers, unless they are marked as text.
_EXACT_DIGITS = 11


def examples_in_store(state: Path) -> Iterator[Example]:
    """Every ad, labelled by its cluster's latest verdict."""
    with open_store(state) as store, store.snapshot():
        for ad, label in store.labelled_ads():
            yield Example(ad.title, ad.text, label, ad.disguised_phone, ad.id, _contacts(ad))


def examples_in_feed(feed: Feed, region: str) -> Iterator[Example]:
    # The tokens only group ads within this run, so no lasting key is needed.
    masker = Masker(Key.random(), region)
    for raw, fields in feed.labelled("label", "reasons"):
        written = fields["label"]
        label = None if written is None else _LABELS.get(str(written).strip().lower())
        if label is None and written is not None:
            feed.reject(RejectedRecord("wrong_type", "label must be 1, 0, or empty for an unlabelled ad"))
            continue
        ad = masker.mask(raw)
        title, text = (MaskedText(unguarded(part)) for part in (ad.title, ad.text))
        # A sheet's masked text no longer shows that a number was disguised. Its reasons always do, since training
        # never lets that weight fall to zero.
        disguised = ad.disguised_phone or DISGUISED_PHONE_REASON in str(fields["reasons"])
        yield Example(title, text, label, disguised, ad.id, _contacts(ad))


def _contacts(ad: MaskedAd | EnrichedAd) -> tuple[str, ...]:
    return tuple(identifier.token for identifier in ad.identifiers if not identifier.public)


def write_sheet(path: Path, picked: Iterable[tuple[Example, Priority]]) -> None:
    """A new CSV file of masked ads that only its owner can read, with the mark that tells Excel it is UTF-8."""
    rows = (
        (_as_text(ad.id), None, ad.title, ad.text, round(score, 3), "; ".join(reasons))
        for ad, (score, reasons) in picked
    )
    with open(
        path, "x", encoding="utf-8-sig", newline="", opener=lambda name, flags: os.open(name, flags, 0o600)
    ) as file:
        write_csv(file, SHEET_COLUMNS, rows)


def _as_text(id: str) -> str:
    return f"'{id}" if id.isdigit() and len(id) > _EXACT_DIGITS else id
