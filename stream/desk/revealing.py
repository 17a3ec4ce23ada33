"""Opens one cluster's sealed originals, and records who did and why."""

from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from adwatch.schemas.errors import AdwatchError
from adwatch.schemas.row import Row
from adwatch.stream.desk.decisions import cluster_called, masked_note
from adwatch.stream.sealing import Opener
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.records import as_time
from adwatch.stream.store.store import Store


class Original(msgspec.Struct, Row):
    """One version of an ad, contacts and all. `record` is JSON, and `sha256` the digest of those bytes."""

    ad_id: str
    arrived_at: datetime | None
    sha256: str
    record: msgspec.Raw

    def __repr__(self) -> str:
        return f"Original(ad_id={self.ad_id!r}, …)"


class Revealed(NamedTuple):
    """`unsealed` counts the ads that have no original, and `unopened` the originals that the key does not open."""

    originals: list[Original]
    unsealed: int
    unopened: int


def reveal(store: Store, audit: AuditLog, operator: str, id: str, identity: Path, reason: str, region: str) -> Revealed:
    """`id` is a cluster's, or that of one of its ads."""
    if not (reason := masked_note(reason, store, region)):
        raise AdwatchError("give a reason, which the audit log keeps")
    opener, originals, unsealed, unopened = Opener(identity), [], 0, 0
    with store.snapshot():
        if (cluster := cluster_called(store, id)) is None:
            raise AdwatchError("no cluster or ad has that id")
        label = store.clusters.label_of(cluster)
        for ad in store.sealed.in_cluster(cluster):
            if ad.sealed is None:
                unsealed += 1
            elif (record := opener.open(ad.sealed)) is None:
                unopened += 1
            else:
                originals.append(
                    Original(ad.id, as_time(ad.arrived_at), sha256(record).hexdigest(), msgspec.Raw(record))
                )
    audit.record(operator, "reveal" if originals else "reveal_refused", reason, cluster_id=label, ads=len(originals))
    if not originals:
        raise AdwatchError(
            f"the key in {identity} does not open this cluster's originals. They were sealed to another key"
            if unopened
            else "this cluster has no sealed originals. They are kept for ads that arrive while ADWATCH_SEAL_TO is set"
        )
    return Revealed(originals, unsealed, unopened)
