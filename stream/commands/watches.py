"""The commands that keep watches."""

from typing import Annotated, Literal

import typer

from adwatch.stream.commands.desk import UNECHOED, Words, read_words
from adwatch.stream.commands.groups import watch
from adwatch.stream.commands.options import Region, State

By = Annotated[
    Literal["contact", "name", "phrase"] | None, typer.Option(help="What the value is. By default its form tells.")
]
COLUMNS = ["id", "kind", "label", "ads", "last_match", "analyst", "note"]


@watch.command("add", context_settings=UNECHOED)
def add_watch(
    value: Words,
    state: State,
    by: By = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why it is watched.")] = "",
    region: Region = "US",
) -> None:
    """Alert on each new ad that has a contact, a name or a phrase. A contact is stored as its token only."""
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_rows

    with Monitor(state, region=region) as monitor:
        print_rows([monitor.watch(read_words(value), by, note)], COLUMNS)


@watch.command("list")
def list_watches(state: State) -> None:
    """Print the watches, the newest first."""
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_rows

    with Monitor(state, create=False) as monitor:
        print_rows(monitor.watches(), COLUMNS)


@watch.command("remove", context_settings=UNECHOED)
def remove_watch(value: Words, state: State, by: By = None, region: Region = "US") -> None:
    """End a watch, given its id or its value."""
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_rows

    with Monitor(state, region=region, create=False) as monitor:
        print_rows([monitor.unwatch(read_words(value), by)], COLUMNS)
