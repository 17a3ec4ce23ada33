import csv
import io
import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.stream.output import print_message, print_rows, printable
from adwatch.stream.spreadsheet import unguarded, write_csv


def test_a_pipe_gets_each_whole_row_as_a_line_of_json(capfd):
    print_rows([{"id": "a\nb", "score": np.float32(0.5)}, {"id": "c"}], columns=["id"])
    assert list(map(json.loads, capfd.readouterr().out.splitlines())) == [{"id": "a\nb", "score": 0.5}, {"id": "c"}]


def test_a_terminal_gets_a_table_in_which_ad_text_stays_text(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_rows(
        [{"text": "[red]a\x1b]0;title\x07 [PHONE] :smile: \\", "names": ["mia", "ava"], "other": "x1"}],
        ["text", "names"],
    )
    shown = capsys.readouterr().out
    assert "［red]a [PHONE] :smile: \\" in shown
    assert "mia, ava" in shown
    assert "x1" not in shown


@given(st.text())
def test_printable_text_has_no_controls(text):
    assert not any(char < " " or "\x7f" <= char <= "\x9f" for char in printable(text))


def test_a_message_is_one_line_on_standard_error(capsys):
    print_message("a\nb\x1b[2J")
    assert capsys.readouterr() == ("", "adwatch: a b\n")


def written(cell):
    file = io.StringIO(newline="")
    write_csv(file, ["cell"], [[cell]])
    return list(csv.reader(io.StringIO(file.getvalue(), newline="")))[1][0]


@pytest.mark.parametrize(
    ("cell", "safe"),
    [("=1+1", "'=1+1"), ("@a", "'@a"), (" -a", "' -a"), ("a;=b", "a;'=b"), ("\ta", "'\ta"), ("a-b", "a-b"), (-3, "-3")],
)
def test_no_cell_can_start_a_formula(cell, safe):
    assert written(cell) == safe


@given(st.text("a=+-@;,' \t\n\"", min_size=1))
def test_a_guarded_cell_reads_back(cell):
    assert unguarded(written(cell)) == cell


@pytest.mark.parametrize(
    "line", ["=a", "+SUM(A1)", "-SUM (A1)", "@SUM(1)", "-2+cmd|x", "+book!A1", "-" + "1+" * 300 + "f(1)"]
)
def test_no_formula_can_start_where_another_separator_would_start_a_cell(line):
    assert written(f"a;{line}") == f"a;'{line}"
    assert written(f"a\n{line}") == f"a\n'{line}"


def test_a_list_in_a_cell_stays_as_it_is():
    cell = "Rules:\n- no rush!\n- outcalls (hotels only)\n+ call [PHONE]; -20% on Monday"
    assert written(cell) == cell
