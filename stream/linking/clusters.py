"""Joins clusters inside one transaction, and alerts on each material change."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count

import msgspec

from adwatch.schemas.alert import Alert, Change, Level
from adwatch.stream.linking.alerts import build_alert
from adwatch.stream.linking.cluster import Cluster, load_cluster
from adwatch.stream.linking.people import count_people, level_of, may_change_people
from adwatch.stream.linking.records import StoredAd, StoredLink
from adwatch.stream.linking.store import Store

RANKS: dict[Level | None, int] = {None: 0, "notice": 1, "lead": 2, "urgent": 3}
ID_CHARACTERS = 12


class Clusters:
    """The clusters that a transaction touches. Ads move in the store at once; `save` writes the clusters' own rows."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.alerts: list[Alert] = []
        self._loaded: dict[int, Cluster] = {}
        self._changed: dict[int, Cluster] = {}
        # Clusters whose people may have changed since they were counted.
        self._uncounted: set[int] = set()
        # Ids that have passed to a cluster whose row may not be saved yet.
        self._inherited: set[str] = set()

    def number_of(self, ad: int) -> int:
        return self.store.value("SELECT cluster FROM ads WHERE number = ?", ad)

    def get(self, number: int) -> Cluster:
        if number not in self._loaded:
            self._loaded[number] = load_cluster(self.store, number)
            if not self._loaded[number].id:
                self._uncounted.add(number)
        return self._loaded[number]

    def counted(self, number: int) -> Cluster:
        """As `get`, with its people counted even if it is a lone ad. It writes nothing."""
        cluster = self.get(number)
        if number in self._uncounted:
            self._count(cluster)
        return cluster

    def put(self, cluster: Cluster) -> Cluster:
        """Takes in a cluster that was made afresh from its ads."""
        self._loaded[cluster.number] = cluster
        self._uncounted.add(cluster.number)
        return cluster

    def drop(self, cluster: Cluster) -> None:
        self._loaded.pop(cluster.number, None)
        self._changed.pop(cluster.number, None)
        self._uncounted.discard(cluster.number)
        if cluster.id:
            self.store.db.execute("DELETE FROM clusters WHERE number = ?", (cluster.number,))

    def attach(self, ad: StoredAd, cluster: Cluster | None, link: StoredLink) -> Cluster:
        """Stores a new ad's link and follows it. `cluster` is the ad's so far, or None while it is alone."""
        self.store.add_links([link])
        other = self.get(self.number_of(link.other))
        if cluster is None:
            self._move([ad], other, link.strength)
            return other
        return cluster if other is cluster else self._merge(cluster, other, link.strength)

    def replace(self, ad: int) -> None:
        """Marks a version of an ad as replaced by an edit."""
        self.get(self.number_of(ad)).summary.ads -= 1
        self.store.db.execute("UPDATE ads SET current = 0 WHERE number = ?", (ad,))

    def _merge(self, one: Cluster, other: Cluster, strength: float) -> Cluster:
        """Merges two clusters and returns the result, or `one` as it was if an analyst has separated them."""
        if self.separated(one.number, other.number):
            return one
        small, large = sorted((one, other), key=lambda cluster: (cluster.summary.versions, cluster.number))
        self.inherit(large, [one, other])
        self.drop(small)
        ads = self.store.stored_ads("cluster = ? ORDER BY number", small.number)
        self._move(ads, large, min(strength, small.weakest_link))
        self._uncounted.add(large.number)
        return large

    def inherit(self, heir: Cluster, sources: Sequence[Cluster]) -> None:
        """Gives a cluster the id of the oldest of `sources`, and all that they have alerted."""
        named = sorted((source for source in sources if source.id), key=lambda source: source.summary.oldest)
        if not named:
            return
        kept, given_up = named[0].id, [source.id for source in named[1:]]
        merged_from = [former for source in named for former in source.merged_from]
        merged_from += [source.id for source in named[1:] if source.level]
        heir.merging = sum(bool(source.level) + source.merging for source in named) > 1
        heir.alerted = [person for source in named for person in source.alerted]
        heir.level = max((source.level for source in named), key=RANKS.__getitem__)
        heir.revision = max(source.revision for source in named)
        heir.raised_by = next((source.raised_by for source in named if source.level), "")
        heir.id, heir.merged_from = kept, merged_from
        self._inherited.add(kept)
        self._inherited.difference_update(given_up)
        for former in given_up:
            self.store.db.execute("UPDATE former_ids SET successor = ? WHERE successor = ?", (kept, former))
            self.store.db.execute("INSERT OR REPLACE INTO former_ids VALUES (?, ?)", (former, kept))

    def _move(self, ads: Sequence[StoredAd], cluster: Cluster, strength: float) -> None:
        summary = cluster.summary
        for ad in ads:
            repost = self.store.value("SELECT 1 FROM ads WHERE cluster = ? AND text = ?", cluster.number, ad.text)
            pairs = len(summary.together)
            summary.add(ad, repost=bool(repost))
            self.store.db.execute("UPDATE ads SET cluster = ? WHERE number = ?", (cluster.number, ad.number))
            if not repost and may_change_people(summary, ad.findings.advertised, len(summary.together) > pairs):
                self._uncounted.add(cluster.number)
        if not cluster.level:
            cluster.weakest_link = min(cluster.weakest_link, strength)

    def settle(self, cluster: Cluster) -> None:
        """Finishes a change to a cluster, with an alert if the change is material."""
        merged, cluster.merging = cluster.merging, False
        recounted = cluster.number in self._uncounted
        if recounted:
            self._count(cluster)
        level = level_of(cluster.summary, len(cluster.people))
        if not cluster.id and (level or cluster.revision or cluster.summary.versions > 1):
            cluster.id = self._new_id(cluster)
        if cluster.id:
            self._changed[cluster.number] = cluster
        if RANKS[level] < RANKS[cluster.level]:
            self.alert(cluster, level, "withdrawn")
        elif level and not cluster.level:
            self.alert(cluster, level, "new")
        elif level and merged:
            self.alert(cluster, level, "merged")
        elif level and (level != cluster.level or (recounted and _has_new_person(cluster))):
            self.alert(cluster, level, "person")

    def alert(self, cluster: Cluster, level: Level | None, change: Change) -> None:
        cluster.revision += 1
        cluster.level, cluster.alerted = level, cluster.people if level else []
        alert = build_alert(self.store, cluster, change)
        cluster.merged_from = []
        if change != "withdrawn" or not level:
            cluster.raised_by = alert.alert_id if level else ""
        self.alerts.append(alert)
        self.store.db.execute(
            "INSERT INTO outbox (alert_id, alert) VALUES (?, ?)", (alert.alert_id, msgspec.json.encode(alert))
        )

    def save(self) -> None:
        rows = [cluster.row() for cluster in self._changed.values()]
        self.store.db.executemany("INSERT OR REPLACE INTO clusters VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._changed.clear()

    def _count(self, cluster: Cluster) -> None:
        self._uncounted.discard(cluster.number)
        same = [
            (name, same_as)
            for name, same_as, ad in self._same_names
            if name in cluster.summary.names and self.number_of(ad) == cluster.number
        ]
        alerted = {name for person in cluster.alerted for name in person}
        cluster.people = count_people(cluster.summary, alerted, self._no_names, same)

    def _new_id(self, cluster: Cluster) -> str:
        """An id from the oldest ad: the same feed gives the same ids, and a part that splits off gets its own back."""
        first = cluster.summary.oldest_version[:ID_CHARACTERS]
        for attempt in count():
            id = f"{first}.{attempt}" if attempt else first
            if id not in self._inherited and not self.store.value("SELECT 1 FROM clusters WHERE id = ?", id):
                break
        self.store.db.execute("DELETE FROM former_ids WHERE id = ?", (id,))
        return id

    def separated(self, one: int, other: int) -> bool:
        query = """
            SELECT 1 FROM separations CROSS JOIN ads a ON a.number = ad CROSS JOIN ads b ON b.number = other
            WHERE (a.cluster = ?1 AND b.cluster = ?2) OR (a.cluster = ?2 AND b.cluster = ?1)"""
        return bool(self.store.value(query, one, other))

    @cached_property
    def _no_names(self) -> set[str]:
        return set(self.store.values("SELECT name FROM name_rules WHERE same_as IS NULL"))

    @cached_property
    def _same_names(self) -> list[tuple[str, str, int]]:
        return self.store.db.execute("SELECT name, same_as, ad FROM name_rules WHERE same_as IS NOT NULL").fetchall()


def _has_new_person(cluster: Cluster) -> bool:
    alerted = {name for person in cluster.alerted for name in person}
    return len(cluster.people) > len(cluster.alerted) or any(alerted.isdisjoint(person) for person in cluster.people)
