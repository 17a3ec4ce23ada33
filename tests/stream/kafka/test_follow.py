import threading
from pathlib import Path

import pytest

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.follow import check_followable, follow_lines


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "feed.jsonl").write_bytes(b"first\n")
    return path


@pytest.fixture
def lines(path):
    lines = follow_lines(path)
    assert next(lines) == b"first\n"
    yield lines
    lines.close()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_half_a_line_waits_for_the_rest(path, lines):
    append(path, b"sec")
    threading.Timer(0.3, append, (path, b"ond\n")).start()
    assert next(lines) == b"second\n"


def test_a_rotated_file_is_read_to_its_end_and_then_its_successor(path, lines):
    append(path.rename(path.with_suffix(".old")), b"last")
    path.write_bytes(b"new\n")
    assert [next(lines), next(lines)] == [b"last", b"new\n"]


@pytest.mark.parametrize("content", [b"new\n", b"a longer start\n"])
def test_a_file_that_is_written_afresh_is_read_from_its_start(path, lines, content):
    threading.Timer(0.3, path.write_bytes, (content,)).start()
    assert next(lines) == content


def test_a_line_over_the_limit_is_cut_and_the_next_is_whole(path, lines):
    append(path, b"x" * 10 * MAX_RECORD_BYTES + b"\nnext\n")
    assert MAX_RECORD_BYTES < len(next(lines)) < 3 * MAX_RECORD_BYTES
    assert next(lines) == b"next\n"


@pytest.mark.parametrize("name", ["feed.CSV", "feed.jsonl.gz", "feed.xlsx"])
def test_only_json_lines_can_be_followed(name):
    with pytest.raises(AdwatchError, match="plain JSON Lines only"):
        check_followable(Path(name))
