"""The command that opens sealed originals."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from adwatch.stream.commands.feeds import SOME_REJECTED
from adwatch.stream.commands.groups import app
from adwatch.stream.commands.options import Region, State


@app.command()
def reveal(
    cluster_id: Annotated[str, typer.Argument(metavar="CLUSTER_ID", help="A cluster's id, or one of its ads'.")],
    state: State,
    identity: Annotated[
        Path, typer.Option(metavar="FILE", help="The age private key that ADWATCH_SEAL_TO belongs to.")
    ],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. The audit log keeps it.")],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="A new file, which only you can read.")
    ] = None,
    region: Region = "US",
) -> None:
    """Print a cluster's original records, contacts and all, as JSON Lines. It is audited."""
    import msgspec

    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_message

    with Monitor(state, region=region, create=False) as monitor:
        originals, unsealed, unopened = monitor.reveal(cluster_id, identity, reason)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with os.fdopen(os.open(output, flags, 0o600), "wb") if output else nullcontext(sys.stdout.buffer) as file:
        file.write(msgspec.json.Encoder().encode_lines(originals))
    if unsealed:
        print_message(f"ads that came while nothing was sealed, and have no original: {unsealed:,}")
    if unopened:
        print_message(f"originals that were sealed to another key, or are damaged: {unopened:,}")
        raise typer.Exit(SOME_REJECTED)
