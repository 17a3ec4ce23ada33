"""Copies a state folder's databases, and puts a copy in the place of another."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.store import word_index
from adwatch.stream.store.database import STORE_FILE, Database, make_private_folder


class Remains(NamedTuple):
    """What can still be read of a store that is about to be replaced."""

    key: str | None
    tombstones: list[str]


def back_up(state: Path, target: Path) -> None:
    """Writes a consistent copy of each database into a new folder, which then works as a state folder.

    The indexes for words and vectors are left out, since both are made again from the store.
    """
    if target.exists() and any(target.iterdir()):
        raise AdwatchError(f"{target} is not empty. Give a new folder for the backup")
    make_private_folder(target)
    # The store comes last, so that a copy that was cut short is never taken for a backup.
    for source in sorted(state.glob("*.sqlite"), key=lambda path: path.name == STORE_FILE):
        if source.name != word_index.FILE:
            _copy(source, target / source.name)


def _copy(source: Path, target: Path) -> None:
    unfinished = target.with_name(f"{target.name}.part")
    unfinished.touch(0o600)
    try:
        with closing(Database(source)) as db:
            db.execute("VACUUM INTO ?", (str(unfinished),))
    except sqlite3.Error as error:
        raise AdwatchError(f"{source} can't be copied to {target.parent}: {error}") from error
    with unfinished.open("rb") as file:
        os.fsync(file.fileno())
    # Copied by hand over a killed worker's folder, this blanks the journal that would corrupt the file.
    target.with_name(f"{target.name}-wal").touch(0o600)
    unfinished.rename(target)


def check_unused(state: Path) -> None:
    """A process that has the store open would go on with the old file."""
    for path in state.glob("*.sqlite"):
        try:
            with closing(Database(path)) as db:
                db.executescript("PRAGMA busy_timeout = 1000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise AdwatchError(
                    f"{state} is in use. Stop the analyst's page and every other command first"
                ) from None


def remains_of(state: Path, with_tombstones: bool) -> Remains | None:
    """In any format. None where the store is missing or too damaged."""
    with suppress(sqlite3.DatabaseError):
        if (state / STORE_FILE).exists():
            with closing(Database(state / STORE_FILE)) as db:
                return Remains(
                    db.setting("key"), db.values("SELECT version FROM tombstones") if with_tombstones else []
                )
    return None


def move_into_place(draft: Path, state: Path) -> None:
    """No database of either may be open. Each journal goes before its file, and the store moves last."""
    for path in [*state.glob(f"{word_index.FILE}*"), *state.glob("index-*.faiss")]:
        path.unlink()
    for path in sorted([*draft.glob("*.sqlite"), *draft.glob("*.faiss")], key=lambda path: path.name == STORE_FILE):
        for journal in state.glob(f"{path.name}-*"):
            journal.unlink()
        path.replace(state / path.name)
