"""An ad's record as it was read, with all its columns, on its way to being sealed."""

import json
from contextlib import suppress
from hashlib import sha256
from typing import Any

import msgspec

from adwatch.schemas.ad import Ad
from adwatch.stream.records.decoding import Record

# Sealed and in base64, so much fits into a Kafka message beside the largest enriched ad.
MAX_ORIGINAL_BYTES = 400 * 1024
# `ingest` sends the ad as it has read it, and the original in this header.
ORIGINAL_HEADER = "adwatch-original"

_encode = msgspec.json.Encoder(enc_hook=str).encode


class AdWithOriginal(Ad, frozen=True, omit_defaults=True, gc=False):
    """`original` is JSON. It is no field of the ad, so a mapping or a data frame of the ad lacks it."""

    original: bytes = b""

    def keys(self) -> list[str]:
        return list(Ad.__struct_fields__)


class RecordOfAd(dict[str, Any]):
    """An ad as a record again, which remembers the record that it was first read from."""

    original: bytes


def with_original(ad: Ad, record: Record, header: bytes | None = None) -> AdWithOriginal:
    """A message's `header` stands for its record, unless it is no record itself."""
    if header and len(header) <= MAX_ORIGINAL_BYTES:
        with suppress(ValueError, RecursionError):
            record = first if isinstance(first := json.loads(header), dict) else record
    return AdWithOriginal(**msgspec.structs.asdict(ad), original=original_of(record))


def original_of(record: Record) -> bytes:
    """Past the limit, as with a column of photos, the largest values give way to their sizes and digests."""
    if isinstance(record, RecordOfAd):
        return record.original
    if (excess := len(whole := _as_json(record)) - MAX_ORIGINAL_BYTES) <= 0:
        return whole
    kept = dict(record)
    for key, value in sorted(((key, _as_json(value)) for key, value in record.items()), key=lambda pair: -len(pair[1])):
        kept[key] = _left_out(value)
        if (excess := excess - len(value) + len(_as_json(kept[key]))) <= 0:
            return _as_json(kept)
    return _as_json({"": _left_out(whole)})


def _left_out(value: bytes) -> str:
    return f"[too large to seal: {len(value)} bytes of JSON with SHA-256 {sha256(value).hexdigest()}]"


def _as_json(value: object) -> bytes:
    try:
        return _encode(value)
    except UnicodeEncodeError:
        # Half of an emoji can only be written as an escape. JSON has no NaN.
        plain = json.loads(json.dumps(value, default=str), parse_constant=lambda name: None)
        return json.dumps(plain, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
