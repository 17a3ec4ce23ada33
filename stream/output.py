"""Results go to standard output, as a table or as JSON Lines. Messages and progress go to standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import msgspec

Printed = Mapping[str, Any] | msgspec.Struct

# A table is laid out in memory, so a long result is printed as several.
TABLE_ROWS = 200

_ESCAPE_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b\]|\x9d)[^\x07\x1b\x9c\x9d]*(?:\x07|\x1b\\|\x9c)"
)
_LINE_BREAK = re.compile(r"[\t-\r\x85\u2028\u2029]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP_BRACKET = re.compile(r"\[(?=[a-z#/@])")


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal or rich would act on.

    A bracket that would open a rich tag becomes a full-width one, which is safe whether or not markup is on.
    """
    return _MARKUP_BRACKET.sub("［", _without_controls(text))


def print_message(message: str) -> None:
    print(f"adwatch: {_without_controls(message)}", file=sys.stderr, flush=True)


def print_rows(rows: Iterable[Printed], columns: Sequence[str] | None = None) -> None:
    """On a terminal, a table of `columns` (all by default). In a pipe, each whole row as a line of JSON."""
    if sys.stdout.isatty():
        plain = (msgspec.to_builtins(row, enc_hook=_from_numpy) for row in rows)
        while page := list(islice(plain, TABLE_ROWS)):
            _print_table(page, columns or list(dict.fromkeys(key for row in page for key in row)))
        return
    encode, write = msgspec.json.Encoder(enc_hook=_from_numpy).encode, sys.stdout.buffer.write
    sys.stdout.flush()
    for row in rows:
        write(encode(row) + b"\n")
    sys.stdout.flush()


@contextmanager
def show_progress(measure: Callable[[], tuple[int, str]], total: int | None) -> Iterator[None]:
    """A bar on standard error, below whatever else is printed. `measure` gives the amount done and a caption."""
    from rich.console import Console
    from rich.live import Live
    from rich.progress import Progress

    progress = Progress(console=Console(stderr=True))
    task = progress.add_task("", total=total)

    def render() -> Progress:
        done, caption = measure()
        progress.update(task, completed=done, description=caption)
        return progress

    # Redirecting a piped standard output would send the results to the terminal.
    with Live(get_renderable=render, console=progress.console, transient=True, redirect_stdout=sys.stdout.isatty()):
        yield


def _without_controls(text: str) -> str:
    return _CONTROL.sub("", _LINE_BREAK.sub(" ", _ESCAPE_SEQUENCE.sub("", text)))


def _from_numpy(value: Any) -> Any:
    return value.tolist()


def _print_table(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD)
    for column in columns:
        table.add_column(printable(column.replace("_", " ")), overflow="fold")
    for row in rows:
        table.add_row(*(printable(_cell(row.get(column))) for column in columns))
    Console(emoji=False, highlight=False).print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, Mapping):
        return " ".join(f"{key}={_cell(item)}" for key, item in value.items())
    return "" if value is None else str(value)
