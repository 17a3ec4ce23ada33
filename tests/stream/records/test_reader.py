import json
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adwatch.schemas.ad import MAX_CHARACTERS, MAX_RECORD_BYTES, Ad
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.records.columns import FIELDS
from adwatch.stream.records.decoding import decode_record
from adwatch.stream.records.reader import RecordReader, as_record, parse_ad

NAMES = [*FIELDS, "Description", "location", "seller", "phones", "telegram", "geo", "date", "name", "data", "category"]
NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)


def decode_ad(data):
    return parse_ad(decode_record(data))


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        ({"Description": "a", "AD_ID": 7, "Date": "2026-01-01"}, {"id": "7", "posted_at": NEW_YEAR}),
        ({"body": "a", "Post ID": "x", "timestamp": 1767225600}, {"id": "x", "posted_at": NEW_YEAR}),
        ({"TEXT": "a", "Location": " Reno ", "site": "board"}, {"city": "Reno", "source": "board"}),
        ({"body": "b", "text": "a", "post_id": 2, "id": 1}, {"id": "1"}),
        ({"text": "", "body": "a", "id": None, "ad_id": 0}, {"id": "0"}),
        ({"text": "a", "poster_ip": "192.0.2.1", "extra": {"text": 5}}, {}),
        ({"text": "a", "id": 17.0, "phone": 7025550143.0}, {"id": "17", "phone": "7025550143"}),
        ({"text": "a", "id": "007", "city": "N/A", "date": "", "phone": float("nan")}, {"id": "007"}),
        ({"text": "a", "id": 2**70}, {"id": str(2**70)}),
        ({"text": "a", "email": ["a@example.com", None, "b@example.com"]}, {"email": "a@example.com, b@example.com"}),
        *(
            ({"text": "a", "image_hashes": hashes}, {"image_hashes": ("ab", "cd")})
            for hashes in (["ab", "cd"], "ab,cd", "ab; cd", "ab|cd", '["ab", "cd"]', "['ab', 'cd']", "{ab,cd}")
        ),
    ],
)
def test_fields_are_read_under_every_name_and_others_dropped(record, fields):
    assert parse_ad(record) == Ad(text="a", **fields)


def test_a_title_alone_is_an_ad():
    assert parse_ad({"title": "Sofa"}) == Ad(title="Sofa")


def test_text_is_the_same_from_any_system():
    assert parse_ad({"text": "Rene\u0301e\r\nhere\ud83d"}).text == "Renée\nhere\ufffd"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"id": "secret"}', "no_text"),
        (b'{"text": " \\n", "city": "secret"}', "no_text"),
        (b'{"text": true, "city": "secret"}', "wrong_type"),
        (b'{"text": "secret', "bad_json"),
        (b'{"secret": ' + b"[" * 100_000, "bad_json"),
        (b'["secret"]', "not_an_object"),
        (b'{"text": "secret\xff"}', "bad_encoding"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_record_is_rejected_by_cause_and_not_quoted(data, cause):
    with pytest.raises(RejectedRecord) as raised:
        decode_ad(data)
    assert raised.value.cause == cause
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("char", ["a", "🌹"])
def test_the_limit_on_characters_counts_title_and_text_together(char):
    text = char * (MAX_CHARACTERS - 1)
    assert parse_ad({"title": "a", "text": text}).text == text
    with pytest.raises(RejectedRecord, match="20,000 characters"):
        parse_ad({"title": "ab", "text": text})


def test_the_limit_on_bytes_counts_dropped_fields_too():
    padding = MAX_RECORD_BYTES - len(json.dumps({"text": "a", "other": ""}))
    assert decode_ad(json.dumps({"text": "a", "other": "x" * padding}).encode() + b"\r\n") == Ad(text="a")
    with pytest.raises(RejectedRecord, match="256 KiB"):
        decode_ad(json.dumps({"text": "a", "other": "x" * (padding + 1)}).encode())


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.text("019.eE+", max_size=8)
    | st.text("[]{}'b,:1 ", max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2) | st.sampled_from(NAMES), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(NAMES), values, max_size=3))
def test_any_record_is_rejected_or_gives_an_ad_that_crosses_kafka_unchanged(record):
    try:
        ad = decode_ad(json.dumps({"body": "a", **record}).encode())
    except RejectedRecord:
        return
    assert decode_ad(msgspec.json.encode(as_record(ad))) == ad


@pytest.mark.parametrize(
    ("extra", "field", "cause"),
    [
        ({"id": True}, "id", "wrong_type"),
        ({"date": "secret"}, "posted_at", "bad_date"),
        ({"date": "03/04/2026"}, "posted_at", "ambiguous_date"),
        ({"phone": "7.03E+09"}, "phone", "rounded_number"),
        ({"city": "secret" * 200}, "city", "too_long"),
        ({"lat": "secret", "lon": 2.5}, "latitude", "wrong_type"),
    ],
)
def test_an_unreadable_side_field_is_reported_and_the_ad_kept(extra, field, cause):
    unread, record = [], {"text": "a", **extra}
    reader = RecordReader(on_unread=lambda field, why: unread.append((field, why.cause, "secret" in str(why))))
    assert reader.read(record, reader.plan(tuple(record))) == Ad(text="a")
    assert unread == [(field, cause, False)]
