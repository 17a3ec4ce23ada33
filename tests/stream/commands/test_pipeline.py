import json
import os
import pty
import select
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from adwatch.stream import runner
from adwatch.stream.commands.pipeline import DEMO_FEED
from adwatch.stream.desk.decisions import Analyst
from adwatch.stream.monitor import Monitor
from benchmarks.deployment import wait_for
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


def read_terminal(descriptor):
    shown = b""
    with pytest.raises(OSError), os.fdopen(descriptor, "rb", buffering=0) as terminal:
        while True:
            shown += terminal.read(4096)
    return shown.decode()


def test_on_a_terminal_the_demo_reads_as_briefs(tmp_path):
    ours, theirs = pty.openpty()
    variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "COLUMNS": "120"}
    command = [sys.executable, "-m", "adwatch", "demo"]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=theirs, stderr=subprocess.PIPE, env=variables
    ) as demo:
        os.close(theirs)
        shown = read_terminal(ours)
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
        assert words in shown


def test_the_city_that_a_poster_visits_is_no_second_person(adwatch):
    ad = {"title": "Celeste and Phoenix", "text": "Celeste and Phoenix are in town, incall and outcall."}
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


def test_only_the_alerts_that_a_reader_took_count_as_sent(adwatch, tmp_path):
    scan = f"{sys.executable} -m adwatch scan {DEMO_FEED} --state {tmp_path}"
    first = subprocess.run(f"{scan} | head -1", shell=True, capture_output=True, text=True).stdout
    rest, whole = (rows(adwatch("scan", DEMO_FEED, *state)) for state in (("--state", tmp_path), ()))
    assert [alert["alert_id"] for alert in (json.loads(first), *rest)] == [alert["alert_id"] for alert in whole]


def test_an_open_pipe_alerts_at_once_and_keeps_its_ads_after_an_interrupt(adwatch, tmp_path):
    command = [sys.executable, "-m", "adwatch", "scan", "-", "--state", tmp_path]
    heeds_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=heeds_interrupts) as scan:
        scan.stdin.write(DEMO_FEED.read_bytes())
        scan.stdin.flush()
        assert json.loads(scan.stdout.readline())["level"] == "notice"
        scan.send_signal(signal.SIGINT)
        scan.stdout.read()
    assert rows(adwatch("lookup", "demo-28", "--state", tmp_path))


def test_an_open_pipe_alerts_on_a_terminal_too():
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, "-m", "adwatch", "scan", "-"], stdin=subprocess.PIPE, stdout=theirs) as scan:
        os.close(theirs)
        scan.stdin.write(DEMO_FEED.read_bytes())
        scan.stdin.flush()
        shown_while_open = select.select([ours], [], [], 60)[0]
        scan.stdin.close()
        assert "LEAD" in read_terminal(ours) and shown_while_open


def test_a_scan_on_a_terminal_shows_what_an_analyst_raised_meanwhile(tmp_path):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "adwatch", "scan", "-", "--state", tmp_path]
    with Monitor(tmp_path) as monitor, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=theirs) as scan:
        os.close(theirs)
        scan.stdin.write((DEMO[1] + DEMO[6]).encode())
        scan.stdin.flush()
        wait_for(lambda: monitor.store.ads.count() == 2, "the ads")
        Analyst("ana", monitor.store, monitor.audit).merge(1, 2)
        scan.stdin.close()
        assert "Imogen" in read_terminal(ours)
        assert (scan.wait(), monitor.store.outbox.unsent()) == (0, [])
