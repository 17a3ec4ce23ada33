"""Writes tables in which no cell can run as a formula, and no id turns into a number."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO

_BLANKS = r"""[ '"\x00-\x08\xa0\u200b\u3000\ufeff]*"""
_FORMULA = rf"(?={_BLANKS}[=+\-@＝＋－＠]|'*[\t\r\n])"
# A spreadsheet that expects another separator starts a new cell after a semicolon, a tab or a line break. There a dash
# is most often a bullet, and can do harm only with a function, a program or another file after it.
_INNER_START = r"[;\t\r\n]"
_HARMLESS_LINE = r"(?:[^(|!\r\n]|!(?![\w$'])|(?<= )\((?=[a-z ]+\))){0,400}+(?:[\r\n]|\Z)"
_INNER_FORMULA = rf"(?={_BLANKS}(?:[=＝]|[+\-@＋－＠](?!{_HARMLESS_LINE})))"
_STARTS_FORMULA, _BEFORE_FORMULA = re.compile(_FORMULA), re.compile(_INNER_START + _INNER_FORMULA)
_GUARD = re.compile(rf"^'{_FORMULA}|(?<={_INNER_START})'{_INNER_FORMULA}")
# What a spreadsheet would read as a number or a date, and write back otherwise.
_CHANGED = re.compile(r"0\d+|\d{12,}|\d+(?:[eE]\d+|(?:[.,:/-]\d+){1,2})")


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Text that could start a formula gets an apostrophe before it. Open `file` with `newline=""`."""
    writer = csv.writer(file)
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)


def write_workbook(file: IO[bytes], sheets: Mapping[str, Iterable[Iterable[str | float | None]]]) -> None:
    """A workbook's cells have types, so its text needs no apostrophes."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def typed(value: str | float | None) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
        cell.data_type = "s"
        return cell

    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(map(typed, row)))
    book.save(file)


def as_text(id: object) -> object:
    """An id for a CSV file: with an apostrophe before it if a spreadsheet would change it, as it would 007123."""
    return f"'{id}" if isinstance(id, str) and _CHANGED.fullmatch(id) else id


def unguarded(text: str) -> str:
    """A cell that `write_csv` wrote, as it was before."""
    return _GUARD.sub("", text)


def _guarded(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell)
    return "'" * bool(_STARTS_FORMULA.match(text)) + _BEFORE_FORMULA.sub(_with_apostrophe, text)


def _with_apostrophe(found: re.Match[str]) -> str:
    return found[0] + "'"
