import json
import re
from pathlib import Path

import jsonschema
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.schemas.alert import Alert
from adwatch.schemas.dead_letter import CAUSES
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.schemas.messages import MESSAGES, decode_message, json_schema, schema_file

DECODER = msgspec.json.Decoder(Alert)


@pytest.mark.parametrize("name", MESSAGES)
def test_each_schema_file_is_valid_and_matches_the_code(name):
    written = json.loads(schema_file(name).read_text())
    jsonschema.Draft202012Validator.check_schema(written)
    assert written == json.loads(json.dumps(json_schema(name))), "run `python -m adwatch.schemas.messages`"


@pytest.mark.parametrize(
    ("ad", "valid"), [({"title": "Tea"}, True), ({"id": "7", "text": ""}, False), ({"text": "x" * 20_001}, False)]
)
def test_the_schema_of_an_ad_asks_for_some_text_within_the_limit(ad, valid):
    assert jsonschema.Draft202012Validator(json_schema("ad")).is_valid(ad) == valid


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "null"),
        (b"415-555-0187", "bad_json"),
        (b"[" * 100_000, "bad_json"),
        (b'{"level": "415-555-0187"}', "wrong_type"),
        (b'{"schema": "415-555-0187"}', "wrong_type"),
    ],
    ids=range(5),
)
def test_a_bad_message_is_rejected_without_being_quoted(value, cause):
    with pytest.raises(RejectedRecord) as caught:
        decode_message(value, DECODER)
    assert caught.value.cause == cause
    assert "0187" not in str(caught.value)


def test_a_newer_schema_is_a_failure_and_not_a_rejection():
    with pytest.raises(AdwatchError, match="newer schema") as caught:
        decode_message(b'{"schema": 2, "shape": "unknown"}', DECODER)
    assert not isinstance(caught.value, RejectedRecord)


@given(st.binary())
def test_any_bytes_are_rejected_and_raise_nothing_else(value):
    with pytest.raises(RejectedRecord):
        decode_message(value, DECODER)


def test_every_cause_of_a_dead_letter_is_declared_and_in_the_docs():
    root = Path(__file__).parents[2]
    source = "".join(
        path.read_text()
        for files in ("schemas/*.py", "stream/halving.py", "stream/kafka/*.py", "stream/records/*.py")
        for path in root.glob(files)
    )
    assert set(re.findall(r'RejectedRecord\(\s*"(\w+)"', source)) == set(CAUSES)
    page = (root / "docs/messages.md").read_text()
    assert [cause for cause in CAUSES if f"`{cause}`" not in page] == []
