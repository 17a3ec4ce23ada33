import json
import os
import pty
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
