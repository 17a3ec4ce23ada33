"""A cluster, as the store keeps it."""

from collections.abc import Iterable
from typing import Any, Self

import msgspec

from adwatch.schemas.alert import ClusterKind, Level, Person
from adwatch.stream.linking.kinds import describe, priority_of
from adwatch.stream.linking.people import Spellings
from adwatch.stream.linking.records import StoredAd
from adwatch.stream.linking.store import Store
from adwatch.stream.linking.summary import Summary


class Cluster(msgspec.Struct, omit_defaults=True):
    """`level` and `alerted` are the level and the people of its latest alert, and `revision` counts its alerts.

    A lone ad that never alerted has no id yet.
    """

    number: int
    summary: Summary
    id: str = ""
    people: list[Spellings] = []
    weakest_link: float = 1.0
    level: Level | None = None
    alerted: list[Spellings] = []
    revision: int = 0
    # The id of its latest alert that was no withdrawal, while it has a level. A verdict holds until this changes.
    raised_by: str = ""
    # Alerted ids that it has taken over since its latest alert.
    merged_from: list[str] = []
    # Whether the change in hand has joined two alerted clusters.
    merging: bool = False

    @classmethod
    def of(cls, number: int, ads: Iterable[StoredAd]) -> Self:
        summary, texts = Summary(), set()
        for ad in ads:
            summary.add(ad, repost=ad.text in texts)
            texts.add(ad.text)
        return cls(number, summary)

    def persons(self) -> list[Person]:
        uses = self.summary.names
        return [Person(names[0], names[1:], sum(uses[name].ads for name in names)) for names in self.people]

    def cities(self) -> list[str]:
        return [city.name for city in sorted(self.summary.cities.values(), key=lambda city: -city.ads)]

    def assess(self) -> tuple[ClusterKind, str, float]:
        """Its kind, the reason for that, and its priority."""
        kind, reason = describe(self.summary, self.people)
        return kind, reason, priority_of(self.summary, self.people, kind, self.weakest_link)

    def row(self) -> tuple[Any, ...]:
        kind, _, priority = self.assess()
        seen, state = self.summary.seen, msgspec.msgpack.encode(self)
        head = (self.number, self.id, self.level, self.raised_by)
        return (*head, priority, kind, self.summary.ads, seen.first, seen.last, state)


decode_cluster = msgspec.msgpack.Decoder(Cluster).decode


def load_cluster(store: Store, number: int) -> Cluster:
    state = store.value("SELECT state FROM clusters WHERE number = ?", number)
    return decode_cluster(state) if state else Cluster.of(number, store.stored_ads("cluster = ?", number))


def resolve_cluster(store: Store, cluster_id: str) -> int | None:
    """The number of the cluster that has this id, or that took it over in a merge."""
    successor = store.value("SELECT successor FROM former_ids WHERE id = ?", cluster_id)
    return store.value("SELECT number FROM clusters WHERE id = ?", successor or cluster_id)
