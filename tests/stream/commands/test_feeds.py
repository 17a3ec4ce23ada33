import json
import os
import pty
import select
import subprocess
import sys
from contextlib import suppress

ADS = '{"id": 1, "text": "Room, 702-555-0143"}\n{"text": "702-555-0144\n{"id": 3, "text": "Sofa"}\n'


def test_rejected_records_give_status_3_after_the_rest_are_done(adwatch):
    done = adwatch("enrich", "-", stdin=ADS, status=3)
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["1", "3"]
    assert "standard input, line 2: not valid JSON" in done.stderr
    assert "1 record was rejected" in done.stderr
    assert "555" not in done.stderr


def test_an_unreadable_file_gives_status_1_and_one_line(adwatch, tmp_path):
    done = adwatch("enrich", tmp_path, status=1)
    assert (done.stdout, done.stderr) == ("", f"adwatch: {tmp_path}: Is a directory\n")


def test_a_terminal_shows_progress_while_piped_results_stay_clean(tmp_path):
    path = tmp_path / "ads.csv"
    path.write_text("text,date\nRoom,03/04/2026\n")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "adwatch", "enrich", path, "--date-order", "day-first"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as run:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        assert json.loads(run.stdout.read())["posted_at"] == "2026-04-03T00:00:00Z"
    assert run.returncode == 0
    assert b"1 ad" in shown
    assert b"100%" in shown


def test_a_dropped_text_stops_a_run_before_any_work_from_a_file_or_a_pipe(adwatch, tmp_path):
    ads = '{"title": "Table", "spiel": "Oak table with six chairs, call 312-555-0143", "price": 40}\n'
    (path := tmp_path / "ads.jsonl").write_text(ads)
    for source in path, "-":
        done = adwatch("enrich", source, stdin=ads, status=1)
        assert not done.stdout
        assert "--field text=spiel" in done.stderr
    done = adwatch("enrich", path, "--field", "text=spiel")
    assert json.loads(done.stdout)["text"] == "Oak table with six chairs, call [PHONE]"
    assert "took text from spiel, title. Dropped price" in done.stderr
    assert "no such column" in adwatch("enrich", path, "--field", "text=speil", status=1).stderr


def test_inspect_shows_the_columns_and_masked_ads_even_where_a_run_would_stop(adwatch, tmp_path):
    path = tmp_path / "ads.csv"
    path.write_bytes("Descripción;precio;reach\nSofá, 312-555-0143;40;pat@example.com\n".encode("cp1252"))
    done = adwatch("inspect", path, "--encoding", "cp1252")
    shown = json.loads(done.stdout)
    assert (shown["fields"], shown["dropped"]) == ({"text": ["Descripción"]}, ["precio", "reach"])
    assert shown["ads"][0]["text"] == "Sofá, [PHONE]"
    assert "--field email=reach" in done.stderr


def test_an_ad_from_a_pipe_that_stays_open_is_printed():
    command = [sys.executable, "-u", "-m", "adwatch", "enrich", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        for number in "12":
            run.stdin.write(json.dumps({"id": number, "text": "Sofa"}).encode() + b"\n")
            assert select.select([run.stdout], [], [], 60)[0]
            assert json.loads(run.stdout.readline())["id"] == number
    assert run.returncode == 0
