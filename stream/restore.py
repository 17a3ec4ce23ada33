"""Puts a backup in the place of a store, without bringing back what has been erased since."""

import shutil
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.desk.erasure import ids_of
from adwatch.stream.desk.removal import remove_ads
from adwatch.stream.store.audit import AuditLog, operator
from adwatch.stream.store.backup import back_up, check_unused, move_into_place, remains_of
from adwatch.stream.store.database import linking_lock, make_private_folder
from adwatch.stream.store.scrub import scrub_fully
from adwatch.stream.store.store import Store
from adwatch.stream.upgrade import open_store

DRAFT = "restoring"


class Restored(NamedTuple):
    """`knows_erasures` is false where the state folder no longer told of all that was erased since the backup."""

    ads: int
    erased_again: int
    knows_erasures: bool


def restore(backup: Path, state: Path) -> Restored:
    """The state folder changes only once the copy is ready. If it is cut short, it can be run again."""
    if not Store.exists(backup):
        raise AdwatchError(f"{backup} holds no backup. Give a folder that `adwatch backup` wrote")
    if state.exists() and state.samefile(backup):
        raise AdwatchError("the backup and the state folder are the same")
    make_private_folder(state)
    draft = state / DRAFT
    with linking_lock(state):
        check_unused(state)
        shutil.rmtree(draft, ignore_errors=True)
        try:
            back_up(backup, draft)
            restored = _prepare(draft, state)
            check_unused(state)
            move_into_place(draft, state)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return restored


def _prepare(draft: Path, state: Path) -> Restored:
    with open_store(draft) as store, closing(AuditLog(draft)) as audit:
        backed_up_at = audit.latest()
        log_tells_all = audit.add_from(state) and not audit.erasures_without_digests(backed_up_at)
        # The store's tombstones are a second choice, since they would repeat a mistaken expiry too.
        remains = remains_of(state, with_tombstones=not log_tells_all)
        if remains and remains.key not in (None, store.setting("key")):
            raise AdwatchError(f"the store in {state} has another key than the backup. Restore into another folder")
        digests = audit.erased() + (remains.tombstones if remains else [])
        with store.transaction():
            ads = store.ads.all_versions(store.ads.versions(digests).values())
            # Those that came after the backup will come again from Kafka.
            store.ads.bury(digests)
            remove_ads(store, ads)
        scrub_fully(store, rewrite=bool(ads))
        audit.record(operator(), "restore", ads=len(ids_of(ads)))
        return Restored(store.ads.count(), len(ids_of(ads)), log_tells_all or remains is not None)
