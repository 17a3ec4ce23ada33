import json
import os
import pty
import subprocess
import sys

import numpy as np
import pytest

from adwatch.stream import runner
from adwatch.stream.commands.pipeline import DEMO_FEED
from benchmarks.feeds import write_feed

DEMO = DEMO_FEED.read_text().splitlines(keepends=True)
RAW_CONTACTS = ["555-01", "555 01", "555.01", "6145550142", "frontdesk", "imogen.writes", "lakeside-stretch"]


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def leads(clusters):
    return sorted(sorted(person["name"] for person in c["people"]) for c in clusters if c["level"] == "lead")


@pytest.fixture(scope="module")
def scanned(adwatch, tmp_path_factory):
    state = tmp_path_factory.mktemp("scan") / "state"
    return state, adwatch("scan", DEMO_FEED, "--state", state), adwatch("clusters", "--state", state)


def test_scan_finds_the_two_groups_and_no_independent(scanned):
    assert leads(rows(scanned[2])) == [["marisol", "paloma", "yesenia"], ["noor", "renata", "talia"]]


def test_no_raw_contact_reaches_an_output_or_the_state_folder(adwatch, scanned):
    state, *outputs = scanned
    written = [done.stdout + done.stderr for done in (*outputs, adwatch("enrich", DEMO_FEED))]
    written += [path.read_bytes().decode("latin-1") for path in state.iterdir()]
    assert all(contact in "".join(DEMO) for contact in RAW_CONTACTS if not contact.isdigit())
    assert [contact for contact in RAW_CONTACTS for text in written if contact in text] == []


def test_scanning_in_two_halves_and_then_again_changes_nothing(adwatch, scanned, tmp_path):
    halves = [adwatch("scan", "-", "--state", tmp_path, stdin="".join(half)) for half in (DEMO[:13], DEMO[13:])]
    assert halves[0].stdout + halves[1].stdout == scanned[1].stdout
    assert adwatch("scan", DEMO_FEED, "--state", tmp_path).stdout == ""
    assert adwatch("clusters", "--state", tmp_path).stdout == scanned[2].stdout


def test_a_store_refuses_another_key(adwatch, scanned):
    other = {"ADWATCH_KEY": "another key, just as long as the first one"}
    assert "another key" in adwatch("scan", DEMO_FEED, "--state", scanned[0], env=other, status=1).stderr


def test_a_bad_record_is_reported_and_the_rest_are_scanned(adwatch, scanned):
    done = adwatch("scan", "-", stdin="".join([DEMO[0], "{broken\n", *DEMO[1:]]), status=3)
    assert "line 2" in done.stderr
    assert done.stdout == scanned[1].stdout


def test_embed_writes_one_unit_row_for_each_ad(adwatch, tmp_path):
    adwatch("embed", DEMO_FEED, "-o", tmp_path / "out.npy")
    vectors = np.load(tmp_path / "out.npy")
    assert (len(vectors), vectors.dtype) == (len(DEMO), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[3 - 1] @ vectors[25 - 1] == pytest.approx(1, abs=1e-5)


def test_a_large_file_is_spread_over_processes_with_the_same_result(adwatch, tmp_path):
    feed = write_feed(tmp_path / "feed.jsonl", 1500)
    with feed.open("a") as file:
        file.writelines([" " * 100_000 + "\n"] * (runner.PARALLEL_BYTES // 100_000))
    assert adwatch("enrich", feed).stdout == adwatch("enrich", "-", stdin=feed.read_text()).stdout != ""


def test_on_a_terminal_the_demo_reads_as_briefs(tmp_path):
    ours, theirs = pty.openpty()
    variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "COLUMNS": "120"}
    command = [sys.executable, "-m", "adwatch", "demo"]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=theirs, stderr=subprocess.PIPE, env=variables
    ) as demo:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while True:
                shown += terminal.read(4096)
        assert f"adwatch review --state {tmp_path}" in demo.stderr.read().decode()
    for words in (
        "LEAD",
        "Noor",
        "Dayton, OH",
        "2026-03-02 to 2026-03-08, 7 ads",
        "same phone",
        "copied text",
        "not a finding",
    ):
        assert words in shown.decode()


def test_the_city_that_a_poster_visits_is_no_second_person(adwatch):
    ad = {"title": "Celeste and Phoenix", "text": "Celeste and Phoenix, this week only."}
    ads = "".join(json.dumps(ad | {"city": city}) + "\n" for city in ("Reno, NV", "Phoenix, AZ"))
    assert [row["advertised"] for row in rows(adwatch("enrich", "-", stdin=ads))] == [
        ["celeste", "phoenix"],
        ["celeste"],
    ]


def test_a_damaged_store_gets_a_plain_error(adwatch, scanned, tmp_path):
    whole = (scanned[0] / "store.sqlite").read_bytes()
    (tmp_path / "store.sqlite").write_bytes(whole.replace(b"\x0d\x00\x00\x00", b"\x77\x00\x00\x00"))
    assert adwatch("clusters", "--state", tmp_path, status=1).stderr.startswith("adwatch: a database in the state")


def test_short_ads_by_strangers_in_a_new_store_raise_nothing(adwatch):
    texts = [
        "I'm Jade, 31, independent and discreet. Text 702-555-0199",
        "I'm Ava, 33, museum companion downtown. Call 614-555-0188",
        "I'm Rosa, 26, visiting until Friday. 212-555-0101",
        "Hi, it's Mia, 27. Dinner dates only. Text 303-555-0142",
        "Hi, it's Zoe, 40. Weekend travel. Text 404-555-0143",
    ]
    assert adwatch("scan", "-", stdin="".join(json.dumps({"text": text}) + "\n" for text in texts)).stdout == ""
