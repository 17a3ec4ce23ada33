"""A cluster's verdict: what it is, what has changed since, and where it goes when the cluster splits."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Self

import msgspec

from adwatch.schemas.alert import Level
from adwatch.stream.linking.cluster import Cluster
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.records import StoredAd
from adwatch.stream.linking.store import IN_LIST, Store, listed

Verdict = Literal["of_interest", "not_of_interest", "spam"]
VERDICTS: dict[Verdict, str] = {"of_interest": "Of interest", "not_of_interest": "Not of interest", "spam": "Spam"}


class Seen(msgspec.Struct, array_like=True):
    """What the analyst had before them."""

    level: Level | None
    ads: int
    names: set[str]
    cities: set[str]

    @classmethod
    def of(cls, cluster: Cluster) -> Self:
        names = {name for person in cluster.people for name in person}
        return cls(cluster.level, cluster.summary.ads, names, set(cluster.summary.cities))


_decode_seen = msgspec.msgpack.Decoder(Seen).decode


class Standing(NamedTuple):
    """A cluster's verdict. It `holds` until a material change, and the other fields say what is new since."""

    verdict: Verdict
    holds: bool
    analyst: str
    made_at: float
    former_level: Level | None
    new_people: list[str]
    new_cities: list[str]
    more_ads: int


def standings_of(store: Store, clusters: Sequence[Cluster]) -> dict[int, Standing]:
    """The verdicts of those clusters that have one, by cluster number."""
    query = f"""
        SELECT cluster, verdict, holds, analyst, made_at, seen
        FROM standings JOIN decisions ON number = decision WHERE cluster {IN_LIST}"""
    by_number = {cluster.number: cluster for cluster in clusters}
    standings = {}
    for number, verdict, holds, analyst, made_at, packed in store.db.execute(query, (listed(by_number),)):
        cluster, seen = by_number[number], _decode_seen(packed)
        people = [person[0] for person in cluster.people if seen.names.isdisjoint(person)]
        cities = [city.name for place, city in cluster.summary.cities.items() if place not in seen.cities]
        more_ads = max(cluster.summary.ads - seen.ads, 0)
        standings[number] = Standing(verdict, bool(holds), analyst, made_at, seen.level, people, cities, more_ads)
    return standings


def record(store: Store, decision: int, cluster: Cluster, verdict: Verdict, raised_by: str) -> None:
    query = "UPDATE verdicts SET replaced_by = ? WHERE cluster = ? AND replaced_by IS NULL"
    store.db.execute(query, (decision, cluster.number))
    _insert(store, decision, cluster, verdict, raised_by, None, msgspec.msgpack.encode(Seen.of(cluster)))


def _insert(store: Store, decision: int, cluster: Cluster, *rest: object) -> None:
    row = (decision, cluster.summary.oldest, cluster.number, *rest)
    store.db.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def withdraw(store: Store, decision: int) -> None:
    """Takes a verdict back, so that the one before it stands again."""
    successor = store.value("SELECT replaced_by FROM verdicts WHERE decision = ?", decision)
    store.db.execute("UPDATE verdicts SET replaced_by = ? WHERE replaced_by = ?", (successor, decision))
    store.db.execute("DELETE FROM verdicts WHERE decision = ?", (decision,))


class Lifted(NamedTuple):
    decision: int
    verdict: Verdict
    held: bool
    raised_by: str
    replaced_by: int | None
    seen: bytes


def lift(store: Store, numbers: Collection[int]) -> dict[int, list[Lifted]]:
    """Takes the verdicts off clusters that are about to lose ads, for `hand_on` to put back."""
    query = f"""
        SELECT cluster, decision, verdict, coalesce(clusters.raised_by, '') IN ('', verdicts.raised_by),
            verdicts.raised_by, replaced_by, seen
        FROM verdicts LEFT JOIN clusters ON number = cluster WHERE cluster {IN_LIST}"""
    lifted: dict[int, list[Lifted]] = {}
    for number, *fields in store.db.execute(query, (listed(numbers),)):
        lifted.setdefault(number, []).append(Lifted(*fields))
    store.db.execute(f"DELETE FROM verdicts WHERE cluster {IN_LIST}", (listed(lifted),))
    return lifted


def hand_on(store: Store, verdicts: Sequence[Lifted], heirs: Sequence[Cluster]) -> None:
    """Gives a former cluster's verdicts to its parts. Losing ads is no news, so a verdict that held still does."""
    for decision, verdict, held, raised_by, replaced_by, seen in verdicts:
        for heir in heirs:
            _insert(store, decision, heir, verdict, heir.raised_by if held else raised_by, replaced_by, seen)


def forget(clusters: Clusters, gone: Sequence[StoredAd]) -> None:
    """Makes verdicts forget the names and cities that only removed ads gave their clusters."""
    names = {name for ad in gone for name in ad.findings.advertised}
    cities = {ad.city.casefold() for ad in gone if ad.city}
    for row, number, packed in clusters.store.db.execute("SELECT rowid, cluster, seen FROM verdicts").fetchall():
        seen = _decode_seen(packed)
        if names.isdisjoint(seen.names) and cities.isdisjoint(seen.cities):
            continue
        summary = clusters.get(number).summary
        kept = Seen(seen.level, seen.ads, seen.names & summary.names.keys(), seen.cities & summary.cities.keys())
        if kept != seen:
            clusters.store.db.execute(
                "UPDATE verdicts SET seen = ? WHERE rowid = ?", (msgspec.msgpack.encode(kept), row)
            )
