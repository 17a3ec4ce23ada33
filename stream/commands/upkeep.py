"""Commands that keep the store and its key safe."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from adwatch.stream.commands.groups import app
from adwatch.stream.commands.options import State


@app.command()
def backup(
    state: State, target: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new folder for the copy.")]
) -> None:
    """Copy the store while the link worker runs. The copy works as a state folder."""
    from adwatch.stream.output import print_message
    from adwatch.stream.store.audit import AuditLog, operator
    from adwatch.stream.store.backup import back_up
    from adwatch.stream.store.store import Store

    # In whatever format it has, so that a backup can come before an upgrade.
    with Store(state), closing(AuditLog(state)) as audit:
        audit.record(operator(), "backup")
        back_up(state, target)
    print_message(f"copied the store to {target}. The key is not in it, and needs a backup of its own")


@app.command()
def restore(
    state: State, source: Annotated[Path, typer.Argument(metavar="FOLDER", help="What `adwatch backup` wrote.")]
) -> None:
    """Replace the store with a backup, and repeat the erasures since. Stop the link worker and the page first."""
    from adwatch.stream.output import print_message, print_rows
    from adwatch.stream.restore import restore

    restored = restore(source, state)
    print_rows([{"ads": restored.ads, "erased_again": restored.erased_again}])
    if not restored.knows_erasures:
        print_message(f"{state} had no record of what was erased after this backup. Repeat any such erasure yourself")


@app.command()
def key() -> None:
    """Print the key, to back it up or to give it to workers. If there is none yet, it is made."""
    from adwatch.stream.keys import secret

    print(secret(create=True)[0])
