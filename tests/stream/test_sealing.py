import csv
import json
import time
from hashlib import sha256

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyrage.x25519 import Identity

import adwatch as library
from adwatch.stream.records.originals import MAX_ORIGINAL_BYTES, original_of
from tests.stream.desk.bench import ONE, files_holding

RECORDS = [
    {"id": "a", "description": f"I'm Odile, café by the docks. Call {ONE}", "colour": "ochre", "views": "007"},
    {"id": "b", "description": f"Wren here, on {ONE} or wren@example.com", "colour": "teal", "views": ""},
]
RAW = (ONE, "2125550101", "wren@example", "ochre")


def new_identity(path):
    identity = Identity.generate()
    path.write_text(f"# public key: {identity.to_public()}\r\n{identity}\r\n")
    return str(identity.to_public())


@pytest.fixture
def identity(tmp_path, monkeypatch):
    monkeypatch.setenv("ADWATCH_SEAL_TO", new_identity(tmp_path / "identity"))
    return tmp_path / "identity"


@pytest.fixture
def feed(tmp_path):
    with (tmp_path / "ads.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, RECORDS[0])
        writer.writeheader()
        writer.writerows(RECORDS)
    return tmp_path / "ads.csv"


@pytest.fixture
def monitor(tmp_path, identity):
    with library.Monitor(tmp_path / "state") as opened:
        yield opened


def records_in(monitor, identity, id="a"):
    return [msgspec.json.decode(one.record) for one in monitor.reveal(id, identity, "a test").originals]


def test_a_scan_seals_each_whole_record_and_only_its_key_reveals_them(adwatch, feed, identity, tmp_path):
    state = ("--state", tmp_path / "state")
    adwatch("scan", feed, *state)
    cluster = json.loads(adwatch("clusters", *state).stdout)["cluster_id"]
    new_identity(other := tmp_path / "other")
    refused = adwatch("reveal", cluster, *state, "--identity", other, "--reason", "curious", status=1)
    assert (refused.stdout, "sealed to another key" in refused.stderr) == ("", True)
    out = tmp_path / "originals.jsonl"
    adwatch("reveal", cluster, *state, "--identity", identity, "--reason", f"case 2026-004512, on {ONE}", "-o", out)
    lines = out.read_bytes().splitlines()
    assert [json.loads(line)["record"] for line in lines] == RECORDS and out.stat().st_mode & 0o777 == 0o600
    assert all(json.loads(line)["sha256"] == sha256(line.partition(b'"record":')[2][:-1]).hexdigest() for line in lines)
    events = map(json.loads, adwatch("audit", *state).stdout.splitlines())
    assert [(one["action"], one["what"], one["cluster_id"], one["ads"]) for one in events] == [
        ("reveal_refused", "curious", cluster, 0),
        ("reveal", "case 2026-004512, on [PHONE]", cluster, 2),
    ]
    assert files_holding(state[1], *RAW) == []


@pytest.mark.parametrize("source", ["mappings", "a file"])
def test_the_library_seals_whole_records(monitor, identity, feed, source):
    monitor.process(RECORDS if source == "mappings" else library.read(feed))
    assert records_in(monitor, identity) == RECORDS
    assert [dict(ad).keys() for ad in library.read(feed)] == [dict(library.Ad()).keys()] * 2


def test_nothing_is_kept_without_the_variable_until_the_ads_come_again_with_it(monitor, identity, monkeypatch):
    monitor.close()
    with monkeypatch.context() as patch, library.Monitor(monitor.store.folder) as unsealing:
        patch.delenv("ADWATCH_SEAL_TO")
        unsealing.process(RECORDS)
        with pytest.raises(library.AdwatchError, match="no sealed originals"):
            records_in(unsealing, identity)
    with library.Monitor(monitor.store.folder) as sealing:
        sealing.process(RECORDS[:1])
        assert (records_in(sealing, identity), sealing.reveal("a", identity, "a test").unsealed) == (RECORDS[:1], 1)


def test_erasure_and_expiry_remove_originals(monitor, identity):
    monitor.process(RECORDS)
    monitor.erase("a", "id")
    monitor.process(RECORDS)
    assert records_in(monitor, identity, "b") == RECORDS[1:]
    assert files_holding(monitor.store.folder, "age-encryption.org")
    time.sleep(0.01)
    monitor.expire(0)
    assert files_holding(monitor.store.folder, "age-encryption.org") == []


def test_a_reveal_needs_a_reason_and_a_file_of_keys(monitor, identity, feed):
    monitor.process(RECORDS)
    with pytest.raises(library.AdwatchError, match="give a reason"):
        monitor.reveal("a", identity, " ")
    with pytest.raises(library.AdwatchError, match="not a file of age private keys"):
        monitor.reveal("a", feed, "a test")


def test_a_private_key_in_the_variable_is_refused_unquoted(adwatch, feed, tmp_path):
    secret = str(Identity.generate())
    done = adwatch("scan", feed, "--state", tmp_path / "state", env={"ADWATCH_SEAL_TO": secret}, status=1)
    assert "must be an age public key" in done.stderr and secret not in done.stderr


def test_only_the_columns_that_are_too_large_are_left_out():
    kept = json.loads(original := original_of(RECORDS[0] | {"photo": b"x" * 2_000_000}))
    assert len(original) <= MAX_ORIGINAL_BYTES and "too large to seal" in kept.pop("photo") and kept == RECORDS[0]


@given(st.dictionaries(st.text(), st.text() | st.just("half \ud83d") | st.integers() | st.lists(st.text()) | st.none()))
def test_an_original_reads_back_as_its_record(record):
    assert json.loads(original_of(record)) == record
