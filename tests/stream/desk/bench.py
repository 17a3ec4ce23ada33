"""A real store and linker. Names and priorities are given with each ad, so that no test hangs on a model's reading."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.decisions import Analyst
from adwatch.stream.desk.erasure import erase
from adwatch.stream.desk.retention import expire
from adwatch.stream.desk.search import Search
from adwatch.stream.desk.watches import Watches
from adwatch.stream.linker import Linker
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.lists import Filters
from adwatch.stream.store.scrub import scrub_fully
from adwatch.stream.store.store import Store

KEY = Key(os.environ["ADWATCH_KEY"])
MASKER = Masker(KEY)
ONE, TWO, THREE = "212-555-0101", "212-555-0102", "212-555-0103"
TEMPLATE = (
    "is 27 and new by the harbour, with a quiet upstairs flat, lavender tea on the stove, parking behind the old"
    " printworks and a strict rule against haggling, lateness or muddy boots on the stairs"
)


def ad(id, names="", phone=None, text=None, day=0, priority=0.1, under_18=False, **fields):
    """Its default text is too short to link by wording."""
    fields = {"city": "Reno, NV", "posted_at": datetime(2026, 3, 1, tzinfo=UTC) + timedelta(day)} | fields
    masked = MASKER.mask(Ad(id=id, text=text or f"{names} {id}", phone=phone, **fields))
    kept = {
        name: value for name, value in msgspec.structs.asdict(masked).items() if name in EnrichedAd.__struct_fields__
    }
    found = {"names": names.split(), "advertised": names.lower().split(), "under_18": under_18}
    return EnrichedAd(**kept | found, priority=priority, reasons=["Offers several people"] * (priority > 0.5))


def trio(prefix="a", phone=ONE, names="Mia Zoe Ivy", **fields):
    return [ad(f"{prefix}{at}", name, phone, day=at, **fields) for at, name in enumerate(names.split(), 1)]


class Bench:
    def __init__(self, state):
        self.state = state
        self.start()

    def start(self):
        self.store = Store(self.state, create=True)
        self.store.check_key(KEY.fingerprint)
        self.store.db.execute("PRAGMA synchronous = OFF")
        self.linker = Linker(self.store)
        self.audit = AuditLog(self.state)
        self.analyst = Analyst("ana", self.store, self.audit)
        self.watches = Watches("ana", self.store, self.audit, MASKER)

    def stop(self):
        self.audit.close()
        self.store.close()

    def restart(self):
        self.stop()
        self.start()

    def link(self, *ads, sent=True):
        alerts = self.linker.link(ads)
        if sent:
            self.store.outbox.mark_sent(alerts)
        return alerts

    def number(self, id):
        return self.store.db.value("SELECT max(number) FROM ads WHERE id = ?", id)

    def cluster(self, id):
        return Clusters(self.store).of_ad(self.number(id))

    def expire(self, keep_days):
        return expire(self.store, self.audit, "operator", keep_days)

    def groups(self):
        """Each cluster as its ads' ids, with spaces between."""
        rows = self.store.db.values("SELECT group_concat(DISTINCT id) FROM ads GROUP BY cluster")
        return sorted(" ".join(sorted(row.split(","))) for row in rows)

    def queue(self, **filters):
        """Each listed cluster as the id of its oldest ad."""
        clusters = map(Clusters(self.store).get, self.store.lists.alerted(Filters(**filters), 50, 0))
        return [self.store.ads.get(cluster.summary.oldest).id for cluster in clusters]

    def find(self, value, *ways):
        found = Search(self.store, MASKER, value).any_way(ways or ("contact", "id", "name", "words", "similar"))
        ids = dict(self.store.db.execute("SELECT number, id FROM ads"))
        return {hits.way: [ids[number] for number in hits.ads] for hits in found}

    def erase(self, value, by=None):
        erased = erase(self.store, self.audit, "operator", Search(self.store, MASKER, value), by)
        scrub_fully(self.store, rewrite=True)
        return erased

    def age(self, days, *ids):
        for id in ids:
            self.store.db.execute("UPDATE ads SET arrived_at = arrived_at - ? WHERE id = ?", (days * 86_400, id))

    def add_hub(self):
        """Three strangers who share a phone that has been set aside. Returns its token."""
        self.link(ad("h1", "Mia", THREE))
        [token] = [identifier.token for identifier in MASKER.identify(THREE) if identifier.type == "phone"]
        self.store.db.execute("UPDATE identifiers SET status = 'hub', posters = 60 WHERE token = ?", (token,))
        self.link(ad("h2", "Zoe", THREE), ad("h3", "Ivy", THREE))
        return token


@pytest.fixture
def bench(tmp_path):
    made = Bench(tmp_path / "state")
    yield made
    made.stop()


def files_holding(folder, *needles):
    """Read by another process, since closing a file would drop this one's SQLite locks on it."""
    patterns = [part for needle in needles for part in ("-e", needle)]
    found = subprocess.run(["grep", "-rlaiF", *patterns, folder], capture_output=True, text=True)
    assert found.returncode in (0, 1), found.stderr
    return sorted(map(os.path.basename, found.stdout.split()))


def leave_scrap(store, text):
    """Puts the text into unused space of the store's file, as SQLite now and then does when it moves a row."""
    store.db.execute("PRAGMA secure_delete = OFF")
    store.set("scrap", text * 2000)
    store.db.checkpoint(empty=True)
    store.db.execute("DELETE FROM meta WHERE name = 'scrap'")
    store.db.execute("PRAGMA secure_delete = ON")
