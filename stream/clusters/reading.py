"""Reads clusters from the store, for one transaction or snapshot."""

from functools import cached_property

from adwatch.models.links.judge import Judge
from adwatch.stream.clusters.cluster import Cluster, decode_cluster
from adwatch.stream.clusters.people import Corrections, count_people
from adwatch.stream.clusters.summary import Summary
from adwatch.stream.store.models import judge_of
from adwatch.stream.store.store import Store

# Decoding a cluster of a thousand names costs as much as linking twenty ads. One of this size has about seventy.
LARGE_BYTES = 16_384
KEPT_LARGE = 100


class LargeClusters:
    """The large clusters that one writer saved last, so that it need not decode them for each batch."""

    def __init__(self) -> None:
        self._saved: dict[int, tuple[bytes, Cluster]] = {}

    def keep(self, state: bytes, cluster: Cluster) -> None:
        """The caller must change the cluster no further."""
        if len(state) >= LARGE_BYTES:
            self._saved[cluster.number] = state, cluster
            if len(self._saved) > KEPT_LARGE:
                del self._saved[next(iter(self._saved))]

    def take(self, number: int, state: bytes) -> Cluster | None:
        """None unless the store still has the state that it was saved with."""
        saved, cluster = self._saved.pop(number, (None, None))
        return cluster if saved == state else None


class Clusters:
    def __init__(self, store: Store, judge: Judge | None = None, large: LargeClusters | None = None) -> None:
        self.store, self._large = store, large or LargeClusters()
        self.judge = judge or judge_of(store)
        self.loaded: dict[int, Cluster] = {}

    def get(self, number: int) -> Cluster:
        self.loaded[number] = cluster = self.read(number)
        return cluster

    def read(self, number: int) -> Cluster:
        """Unlike `get`, it adds nothing to `loaded`, so a pass over all clusters takes no memory."""
        if number in self.loaded:
            return self.loaded[number]
        if state := self.store.clusters.state(number):
            return self._large.take(number, state) or decode_cluster(state)
        return self.count(Cluster(number, Summary.of_all(self.store.ads.in_clusters([number]))))

    def of_ad(self, ad: int) -> Cluster | None:
        number = self.store.ads.cluster_of(ad)
        return self.get(number) if number else None

    def count(self, cluster: Cluster) -> Cluster:
        cluster.headcount = count_people(cluster.summary, self.corrections(cluster), self.judge)
        return cluster

    def corrections(self, cluster: Cluster) -> Corrections:
        same = [(one.subject or "", one.other or "") for one in cluster.decisions if one.kind == "same_person"]
        return Corrections(self.no_names, same, self.hubs)

    def forget_corrections(self) -> None:
        """Has them read again."""
        for name in ("no_names", "hubs"):
            self.__dict__.pop(name, None)

    @cached_property
    def no_names(self) -> set[str]:
        return {decision.subject or "" for decision in self.store.decisions.of_kind("no_name")}

    @cached_property
    def hubs(self) -> set[str]:
        return self.store.identifiers.hubs()
