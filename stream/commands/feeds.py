"""How every command reads its files: progress on a terminal, bad records on standard error, exit status 3."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from adwatch.schemas.dates import Order

if TYPE_CHECKING:
    from adwatch.stream.files.feed import Feed
    from adwatch.stream.files.pictures import Pictures

SOME_REJECTED = 3

DateOrder = Annotated[
    Order | None,
    typer.Option(
        "--date-order",
        envvar="ADWATCH_DATE_ORDER",
        case_sensitive=False,
        help="How to read a date such as 03/04/2026, where no other date in the file shows it.",
    ),
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field",
        envvar="ADWATCH_FIELD",
        metavar="NAME=COLUMN",
        help="Read a field from this column, or from a path such as location.city. NAME= reads it from none.",
    ),
]
Encoding = Annotated[
    str,
    typer.Option("--encoding", envvar="ADWATCH_ENCODING", metavar="NAME", help="The text's encoding, such as cp1252."),
]
Images = Annotated[
    Path | None,
    typer.Option(
        "--images", envvar="ADWATCH_IMAGES", metavar="DIR", help="The folder of the files that ads list in `images`."
    ),
]
KindOfHashes = Annotated[
    Literal["phash", "pdq"] | None,
    typer.Option("--hash-kind", envvar="ADWATCH_HASH_KIND", help="What `image_hashes` are, so that near ones match."),
]


def chosen_columns(fields: Sequence[str] | None) -> list[tuple[str, str]]:
    """Each `--field` as a field and its column."""
    if not all("=" in field for field in fields or ()):
        raise typer.BadParameter("write it as NAME=COLUMN, such as text=posting_body", param_hint="--field")
    return [(name, column) for name, _, column in (field.partition("=") for field in fields or ())]


@contextmanager
def open_feed(
    files: Sequence[Path],
    date_order: Order | None = None,
    fields: Sequence[str] | None = None,
    encoding: str = "utf-8",
    pictures: "Pictures | None" = None,
) -> Iterator["Feed"]:
    """Do all of a command's work inside this: leaving it ends the command if any record was rejected,
    or lost a field that an option would have read."""
    from adwatch.stream.files.feed import Feed
    from adwatch.stream.output import print_message, show_progress

    feed = Feed(
        files,
        date_order,
        print_message,
        fields=chosen_columns(fields),
        encoding=encoding,
        note=print_message,
        pictures=pictures,
    )
    progress = show_progress(lambda: (feed.bytes_read, f"{feed.accepted:,} ads"), feed.total_bytes)
    with progress if sys.stderr.isatty() else nullcontext():
        yield feed
    if feed.rejected:
        print_message(f"{feed.rejected:,} {'record was' if feed.rejected == 1 else 'records were'} rejected")
    if feed.rejected or feed.incomplete:
        raise typer.Exit(SOME_REJECTED)
